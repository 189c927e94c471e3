import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { claudeRules } from '../../hosts/deny-rules/claude.ts';
import { codexRules } from '../../hosts/deny-rules/codex.ts';
import { geminiRules } from '../../hosts/deny-rules/gemini.ts';
import { opencodeRules } from '../../hosts/deny-rules/opencode.ts';

/** Each rule as its hold's name with its exceptions, or as the file and why it is not taken over. */
function rulesOf(read, files, moved = {}) {
  const top = fs.mkdtempSync(join(tmpdir(), 'ah-rules-'));
  onTestFinished(() => fs.rmSync(top, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(top, name)), { recursive: true });
    fs.writeFileSync(join(top, name), content.constructor === Object ? JSON.stringify(content) : content);
  }
  const env = Object.fromEntries(Object.entries({ HOME: 'home', ...moved }).map(([key, to]) => [key, join(top, to)]));
  return read(join(top, 'app'), env).map(({ file, hold, rule, problem }) =>
    hold
      ? [hold.value.replace(top, '/TOP'), ...(hold.except ?? []).map(({ value }) => value)].join(' but ')
      : `${relative(top, file)}${rule ? ` ${rule}` : ''}: ${problem}`,
  );
}

const SAVED = {
  plainly: (text) => text,
  'with a BOM and CRLF': (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`,
  'as UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
};

it.each(Object.keys(SAVED))("reads each host's file that is saved %s, with comments", (how) => {
  const read = (reader, name, text) => rulesOf(reader, { [name]: SAVED[how](text) });
  expect(
    read(claudeRules, 'app/.claude/settings.json', '// ours\n{"permissions": {\n"deny": ["Bash(su:*)",], /* x */}}'),
  ).toEqual(['Bash(su:*)']);
  expect(
    read(
      codexRules,
      'app/.codex/rules/a.rules',
      "# it's\nprefix_rule(\n pattern=['su'], # )\n decision='forbidden',\n)",
    ),
  ).toEqual(["prefix_rule(pattern=['su'])"]);
  expect(
    read(geminiRules, 'app/.gemini/policies/a.toml', '# ours\n[[rule]]\ncommandPrefix = "su"\ndecision = "deny"\n'),
  ).toEqual(['run_shell_command(su)']);
  expect(read(opencodeRules, 'app/opencode.jsonc', '{\n// ours\n"permission": {"read": {"*.env": "deny",}}}')).toEqual([
    'Read(**/*.env)',
  ]);
});

it("takes only Claude Code's deny rules, and anchors the user's at their folder", () => {
  const files = {
    'app/.claude/settings.json': { permissions: { deny: ['Edit(/a)'], ask: ['Bash(b)'], allow: ['Bash(c)'] } },
    'app/.claude/settings.local.json': '{"env": {"KEY": hunter2}}',
    'moved/settings.json': { permissions: { deny: ['Read(/d)', 'Read(//e)', 7] } },
  };
  expect(rulesOf(claudeRules, files, { CLAUDE_CONFIG_DIR: 'moved' })).toEqual([
    'Edit(/a)',
    'app/.claude/settings.local.json: it is not a valid JSON object; mend it',
    'Read(//TOP/moved/d)',
    'Read(//e)',
    'moved/settings.json: permissions.deny has an entry that is not text',
  ]);
});

it("takes what Codex forbids, in rules files and in the default profile, and names what it can't", () => {
  const rules = `prefix_rule(pattern = ["ls"])
    prefix_rule(pattern = ["gh"], decision = "prompt")
    prefix_rule(justification = "allow (never)", pattern = ["git", ["push", "pull"]], decision = "forbidden")
    prefix_rule(pattern = [TOOL], decision = "forbidden")`;
  const config = `default_permissions = "mine"
    [permissions.mine.filesystem.":workspace_roots"]
    "." = "write"
    "**/*.env" = "deny"
    [permissions.other.filesystem]
    "/srv" = "deny"`;
  expect(rulesOf(codexRules, { 'home/.codex/rules/default.rules': rules, 'app/.codex/config.toml': config })).toEqual([
    'prefix_rule(pattern=["git", ["push", "pull"]])',
    'home/.codex/rules/default.rules prefix_rule(pattern=[TOOL]): it is computed, and the file is not run',
    'Read(/**/*.env)',
    'Edit(/**/*.env)',
  ]);
});

it("follows a Codex profile's `extends`, where the nearer entry counts", () => {
  const user = `[permissions.base]
    extends = "mine"
    filesystem = { "~/.aws" = "deny", "/srv" = "deny", ":tmpdir" = "deny" }
    network.domains = { "**.prod.test" = "deny", "a.test" = "deny" }`;
  const own = `default_permissions = "mine"
    [permissions.mine]
    extends = "base"
    filesystem = { "/srv" = "read" }
    network.domains = { "a.test" = "allow" }`;
  expect(rulesOf(codexRules, { 'home/.codex/config.toml': user, 'app/.codex/config.toml': own })).toEqual([
    'Read(~/.aws)',
    'Edit(~/.aws)',
    expect.stringMatching(/:tmpdir.*only Codex knows/),
    'prod.test',
    '*.prod.test',
  ]);
});

it("keeps what a higher rule of Gemini's allows", () => {
  const policy = `rule = [
    { commandPrefix = ["git", "su"], decision = "deny", priority = 10 },
    { commandPrefix = "git status", decision = "allow", priority = 20 },
    { commandPrefix = "git log", decision = "allow", priority = 5 },
    { commandPrefix = "git push", decision = "allow", priority = 30, modes = ["yolo"] },
    { toolName = "run_shell_command", decision = "deny", priority = 1, modes = [] },
    { toolName = "*", decision = "deny", priority = 40, toolAnnotations = { destructiveHint = true } },
    { toolName = "write_file", decision = "deny", modes = ["plan"] },
  ]`;
  const files = {
    'home/.gemini/policies/a.toml': policy,
    'app/.gemini/settings.json': { tools: { exclude: ['glob'] } },
  };
  expect(rulesOf(geminiRules, files)).toEqual([
    'glob',
    'run_shell_command(git) but git status',
    'run_shell_command(su)',
    expect.stringMatching(/"run_shell_command".*refuses all but/),
    expect.stringMatching(/annotations/),
    expect.stringMatching(/"write_file".*only in some modes/),
  ]);
});

it("lets opencode's last match decide, across files and in both versions", () => {
  const files = {
    'home/.config/opencode/opencode.json': {
      permission: { bash: { '*': 'ask', 'git *': 'deny', 'su *': 'deny', 'ls *': 'allow' }, webfetch: 'deny' },
    },
    'app/opencode.json': {
      permissions: [
        { action: 'shell', resource: 'git log *', effect: 'allow' },
        { action: 'shell', resource: 'su *', effect: 'ask' },
        { action: 'read', resource: '*.env*', effect: 'deny' },
        { action: 'read', resource: '*.env.example', effect: 'allow' },
      ],
    },
  };
  expect(rulesOf(opencodeRules, files)).toEqual([
    '{"bash":{"git *":"deny","git log *":"allow"}}',
    'webfetch',
    'Read(**/*.env*) but **/*.env.example',
  ]);
});

it("lists Claude Code's `Read(!NAME)` with the rules that it narrows", () => {
  const deny = ['Read(*.env)', 'Bash(su:*)', 'Read(!sample.env)', 'Read(*.pem)'];
  expect(rulesOf(claudeRules, { 'app/.claude/settings.json': { permissions: { deny } } })).toEqual([
    'Read(*.env), Read(!sample.env)',
    'Bash(su:*)',
    'Read(*.pem)',
  ]);
});
