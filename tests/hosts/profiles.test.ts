import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hookCommand } from '../../hosts/hook-script.ts';
import { hostProfile } from '../../hosts/profiles.ts';

const quote = (text) => `'${text.replaceAll("'", `'"'"'`)}'`;
const bash = (text) => ['/bin/bash', '-c', text];
const claudeLine = (text, input = ' < /dev/null') =>
  `source /s.sh || true && eval ${quote(text)}${input} && pwd -P >| /tmp/cwd`;

// The shapes of the hosts' wrappers. The real-host suite checks them against the programs.
const WRAPPERS = [
  ['pi', bash],
  ['opencode', bash],
  ['claude', (text) => bash(claudeLine(text))],
  ['claude', (text) => bash(claudeLine(text, ''))],
  [
    'claude',
    (text) => [
      '/bin/sh',
      '-c',
      'eval "$1"',
      'sh',
      `bwrap -- bash -c ${quote(`relay &\nbash -c ${quote(claudeLine(text))}`)}`,
    ],
  ],
  ['codex', (text) => bash(`__CODEX_SNAPSHOT_X=1\n\nexec '/bin/bash' -c ${quote(text)}`)],
  [
    'gemini',
    (text) => bash(`shopt -u dotglob; _bgpids_file=/t\n(\n  trap 'jobs' EXIT\n${text}\n)\n__code=$?\nexit $__code`),
  ],
];
const PIECES = [
  "'",
  '"',
  '\\',
  '\n',
  ' ',
  '$x',
  'eval ',
  ' && pwd -P >| x',
  "\nexec 'sh' -c ",
  '\n)\n',
  '< /dev/null',
  'é',
  '#',
];

test.each(WRAPPERS)("%s's wrapper gives back what the model wrote (%#)", (host, wrap) => {
  const texts = fc.array(fc.constantFrom(...PIECES), { maxLength: 12 }).map((pieces) => `echo ${pieces.join('')}`);
  const holds = (text) =>
    void expect(hostProfile(host).shellPurpose(wrap(text), '/', true)).toEqual({ role: 'command', text });
  fc.assert(fc.property(texts, holds), { seed: 6, numRuns: 300 });
});

test.each([
  ['claude', ['/bin/sh', '-c', 'prettier --write .'], false, 'service'],
  ['claude', bash('a wrapper of a later release'), false, 'command'],
  ['codex', bash('notify-send done'), false, 'service'],
  ['codex', bash('notify-send done'), true, 'command'],
  ['codex', ['/bin/bash', '-lc', 'make'], false, 'command'],
  ['codex', ['/bin/bash', '-lc', hookCommand('codex', 'judge')], false, 'service'],
  ['codex', ['/bin/bash'], true, 'command'],
])('under %s, %j (through a helper: %s) is a %s', (host, argv, viaHelper, role) => {
  expect(hostProfile(host).shellPurpose(argv, '/', viaHelper).role).toBe(role);
});

test.each([
  ['claude -p go', undefined],
  ['claude --resume', undefined],
  ['claude -r abc -c', { id: 'abc' }],
  ['npx @anthropic-ai/claude-code --continue', 'latest'],
  ['codex resume --last go', 'latest'],
  ['codex -c a=1 exec resume abc go', { id: 'abc' }],
  ['codex fork abc', { id: 'abc' }],
  ['codex exec go', undefined],
  ['gemini -r -p go', 'latest'],
  ['gemini --resume 2', undefined],
  ['opencode run -s ses_1 go', { id: 'ses_1' }],
  ['pi -c', 'latest'],
  ['pi --fork /s/2026-01-01T00_abc.jsonl', { id: 'abc' }],
])('`%s` continues %j', (line, continued) => {
  const host = /claude|codex|gemini|opencode|pi/.exec(line)[0];
  expect(hostProfile(host).continues(line.split(' '))).toEqual(continued);
});

describe('housekeeping', () => {
  const isHousekeeping = (host, line) =>
    hostProfile(host).isHousekeeping(`/usr/bin/${line.split(' ')[0]}`, line.split(' '), host === 'opencode');

  test.each([
    ['claude', 'git -c core.fsmonitor= --no-optional-locks status --short'],
    ['codex', 'git -c safe.bareRepository=explicit config --null --get-regexp ^remote'],
    ['opencode', 'git --git-dir /h/opencode/snapshot/a --work-tree /p add --all'],
    ['opencode', 'git symbolic-ref --quiet --short HEAD'],
  ])('of %s includes `%s`', (host, line) => expect(isHousekeeping(host, line)).toBe(true));

  test.each([
    'git push origin main',
    'git -c status push',
    'git add --all',
    'git config user.name x',
    'git remote add a b',
    'git --git-dir /h/opencode/snapshot/a --work-tree /p checkout abc -- file',
    'rm -rf build',
    'rg secret',
  ])('never includes `%s`, which an MCP server might run', (line) => {
    for (const [host] of WRAPPERS) expect(isHousekeeping(host, line), host).toBe(false);
  });
});

describe('a tool call', () => {
  const read = (host, tool_name, tool_input = {}, more = {}) =>
    hostProfile(host).readToolCall({ tool_name, tool_input, cwd: '/p', ...more });
  const write = (path) => ({ path, operation: 'write' });
  const PATCH = '*** Begin Patch\n*** Update File: a\n*** Move to: b\n+x\n*** Delete File: c\n*** End Patch';
  const PATCHED = [{ path: 'a', operation: 'delete' }, write('b'), { path: 'c', operation: 'delete' }];

  test.each([
    ['pi', 'edit', { path: '@a' }, { changes: [write('@a'), write('a')] }],
    ['pi', 'read', { path: 'a' }, { changes: [] }],
    ['claude', 'NotebookEdit', { notebook_path: '/a' }, { changes: [write('/a')] }],
    ['claude', 'mcp__hold__pause', {}, { isMove: true }],
    ['claude', 'mcp__hold__release', {}, { isMove: false }],
    ['codex', 'apply_patch', { command: PATCH }, { changes: PATCHED, command: undefined }],
    ['opencode', 'apply_patch', { patchText: PATCH }, { changes: PATCHED }],
    ['opencode', 'patch', { patchText: PATCH }, { changes: PATCHED }],
    ['opencode', 'shell', { command: 'ls', workdir: 'sub' }, { command: 'ls', cwd: '/p/sub' }],
    ['opencode', 'bash', { command: 'ls', workdir: 'sub' }, { command: 'ls', cwd: '/p/sub' }],
    ['gemini', 'run_shell_command', { command: 'ls', dir_path: '/q' }, { command: 'ls', cwd: '/q' }],
  ])('of %s, %s %j, is read', (host, name, input, expected) => {
    expect(read(host, name, input)).toMatchObject(expected);
  });

  test("to an MCP server answers to every host's spelling", () => {
    const mcp_context = { server_name: 'github', tool_name: 'create_pr' };
    const calls = [
      read('claude', 'mcp__github__create_pr'),
      read('opencode', 'github_create_pr'),
      read('gemini', 'mcp_github_create_pr', {}, { mcp_context }),
    ];
    for (const { names } of calls)
      expect(names).toEqual(expect.arrayContaining([...calls.map((call) => call.names[0]), 'create_pr']));
  });

  test('that is malformed is an error', () => {
    expect(() => read('claude', undefined)).toThrow('names no tool');
    expect(() => read('claude', 'Bash', { command: 1 })).toThrow('no `command`');
  });
});
