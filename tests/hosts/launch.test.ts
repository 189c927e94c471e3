import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { parse } from 'smol-toml';
import { describe, expect, onTestFinished, test } from 'vitest';
import { briefingPieces } from '../../hosts/claude/briefing.ts';
import { detectHost } from '../../hosts/detect.ts';
import { INSTRUCTIONS, readInstructions } from '../../hosts/instructions.ts';
import { checkLaunch, prepareLaunch } from '../../hosts/launch.ts';

const words = (line) => line.split(' ');

/** Prepares a launch in a folder that is the project, HOME and the state folder at once. */
async function launch(line, { env = {}, files = {}, ...plan } = {}) {
  const home = fs.mkdtempSync(join(tmpdir(), 'ah-launch-'));
  onTestFinished(() => fs.rmSync(home, { recursive: true }));
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(home, name)), { recursive: true });
    fs.writeFileSync(join(home, name), content);
  }
  const argv = Array.isArray(line) ? line : words(line);
  const where = { path: argv[0], cwd: home, home, instance: 'i1', env: { HOME: home, ...env } };
  return prepareLaunch({ host: detectHost(argv, argv[0]), argv, hasGate: true, wellness: false, ...where, ...plan });
}

const fileOf = ({ argv }, option) =>
  fs.readFileSync(argv.find((word) => word.startsWith(`${option}=`)).slice(option.length + 1), 'utf8');

test.each([
  ['claude -p hi', 'claude'],
  ['/opt/x/codex exec', 'codex'],
  ['npx -y @google/gemini-cli@latest', 'gemini'],
  ['env A=1 nice -n 5 opencode', 'opencode'],
  ['node /opt/pi-coding-agent/dist/cli.js', 'pi'],
  ['bash claude.sh', undefined],
  ['npx cowsay codex', undefined],
  ['env', undefined],
])('`%s` starts %s', (line, host) => {
  expect(detectHost(words(line), words(line)[0])).toBe(host);
});

test.each([
  ['claude', '3.0.0'],
  ['codex', '1.0.0'],
  ['gemini', '1.0.0'],
  ['opencode', '3.0.0'],
  ['pi', '0.74.2'],
])('%s %s, an untested major version, is not said to have anything', async (host, hostVersion) => {
  const { enforced, warnings } = await launch(host, { hostVersion });
  expect(enforced).toEqual([]);
  expect(warnings[0]).toContain('not known to be supervised');
});

test('what a host of unknown version has is unconfirmed', async () => {
  expect((await launch('claude')).enforced.at(-1)).toContain('unconfirmed');
  expect((await launch('claude', { hostVersion: '2.9.0' })).enforced.at(-1)).toBe('a hook before each tool');
});

test.each([
  ['opencode run -- go', 'opencode run --standalone -- go'],
  ['opencode --standalone=false', 'opencode --standalone'],
  ['npx @opencode/cli mini', 'npx @opencode/cli mini --standalone'],
  ['opencode acp', 'opencode acp'],
  ['opencode service stop', 'opencode service stop'],
])('opencode 2 runs `%s` as `%s`', async (line, adapted) => {
  expect((await launch(line, { hostVersion: '2.2.5' })).argv).toEqual(words(adapted));
});

test('a long briefing comes in pieces that Claude Code takes whole, the holds in the first', async () => {
  const holds = Array.from({ length: 200 }, (_, at) => ({
    id: `h${at}`,
    kind: 'command',
    everywhere: true,
    value: `make step-${at};`,
  }));
  const { env } = await launch('claude', { instructions: `x${'😀'.repeat(15_000)}`, holds });
  const pieces = briefingPieces(JSON.parse(fs.readFileSync(join(env.AGENCY_HOLD_RUN, 'run.json'), 'utf8')));
  expect(pieces.filter((piece) => piece.length > 10_000)).toEqual([]);
  expect(holds.filter(({ value }) => !pieces[0].includes(value))).toEqual([]);
  expect(pieces.join('').match(/😀/gu)).toHaveLength(15_000);
});

describe('ways out', () => {
  const check = (line) => checkLaunch(detectHost(words(line), words(line)[0]), words(line));

  test.each([
    ['codex --remote ws://127.0.0.1:1', 'a server that is already running'],
    ['codex exec --cloud go', 'the cloud'],
    ['codex -m x cloud', 'the cloud'],
    ['codex -c features.hooks=false', 'turns off the hook'],
    ['claude --bg go', 'a background service'],
    ['claude --cloud=fix', 'the cloud'],
    ['npx @anthropic-ai/claude-code --bare', 'turns off the hook'],
    ['gemini -s', 'a container'],
    ['gemini -sy', 'a container'],
    ['gemini -ysp go', 'a container'],
    ['gemini -sd false', 'a container'],
    ['opencode run --server http://127.0.0.1:1 go', 'a server that is already running'],
    ['opencode serve --service', 'a background service'],
    ['opencode run --attach=http://127.0.0.1:1 go', 'a server that is already running'],
  ])('`%s` is refused', (line, reason) => {
    expect(() => check(line)).toThrow(expect.objectContaining({ exit: 77, message: expect.stringContaining(reason) }));
  });

  test.each([
    'codex exec cloud',
    'claude -- --bg',
    'claude --name --bg',
    'gemini --sandbox=false',
    'gemini -ys false',
    'codex -mcloud',
    'opencode run attach',
  ])('`%s` is not one', (line) => expect(() => check(line)).not.toThrow());

  test.each([
    ['gemini', { env: { GEMINI_SANDBOX: 'docker' } }],
    ['gemini', { files: { '.gemini/settings.json': '// mine\n{"tools": {"sandbox": true}}' } }],
    ['gemini', { files: { '.gemini/settings.json': '{"tools": {"sandbox": {"enabled": true}}}' } }],
    ['gemini', { files: { '.env': '# mine\r\nexport GEMINI_SANDBOX="podman"\r\n' } }],
    ['gemini --no-sandbox', { files: { '.gemini/.env': 'GEMINI_SANDBOX=1', '.env': 'GEMINI_SANDBOX=0' } }],
    ['claude', { env: { CLAUDE_CODE_SIMPLE: '1' } }],
    ['env OPENCODE_PURE=1 opencode', {}],
  ])('`%s` with %j is refused', async (line, options) => {
    await expect(launch(line, options)).rejects.toMatchObject({ exit: 77 });
  });

  test.each([
    { env: { GEMINI_SANDBOX: 'false' }, files: { '.env': 'GEMINI_SANDBOX=docker' } },
    { files: { '.gemini/.env': 'A=1', '.env': 'GEMINI_SANDBOX=docker' } },
    { files: { '.env': '# GEMINI_SANDBOX=docker' } },
    { files: { '.gemini/settings.json': '{"tools": {"sandbox": {"image": "mine"}}}' } },
  ])('gemini with %j has no sandbox', async (options) => {
    expect((await launch('gemini', options)).argv).toEqual(['gemini']);
  });

  test.each(['SETTINGS', 'DEFAULTS'])("Gemini's system %s can turn its sandbox on", async (which) => {
    const { env } = await launch('true', { files: { 'system.json': '{"tools": {"sandbox": "docker"}}' } });
    const moved = { [`GEMINI_CLI_SYSTEM_${which}_PATH`]: join(env.HOME, 'system.json') };
    await expect(launch('gemini', { env: moved })).rejects.toMatchObject({ exit: 77 });
  });

  test('Codex does not use its shared daemon', async () => {
    for (const line of ['codex', 'codex resume --last', 'codex --no-daemon']) {
      expect((await launch(line)).argv.filter((word) => word === '--no-daemon')).toHaveLength(1);
    }
  });
});

test.each(['my-agent --flag', 'claude mcp list', 'pi install x', 'codex --version'])(
  '`%s` is left as typed',
  async (line) => {
    expect(await launch(line)).toMatchObject({ argv: words(line), enforced: [], warnings: [] });
  },
);

test("Claude's prompt has the user's text, the instructions and the handover, and no other argument changes", async () => {
  const theirs = ['--settings', '{}', '--allowedTools', 'Bash', '--', '--append-system-prompt'];
  const prepared = await launch(['claude', '--append-system-prompt', 'Mine.', ...theirs], { handover: 'Earlier.' });
  expect(fileOf(prepared, '--append-system-prompt-file')).toBe(`Mine.\n\n${INSTRUCTIONS}\n\nEarlier.`);
  expect(prepared.argv.slice(-theirs.length)).toEqual(theirs);
  prepared.cleanup();
  expect(fs.existsSync(prepared.env.AGENCY_HOLD_RUN)).toBe(false);
});

test("Codex trusts our hooks alone, and keeps the user's in their place", async () => {
  const theirs = 'hooks.PreToolUse=[{hooks=[{type="command",command="say \\"hi\\""}]}]';
  const { argv } = await launch(['codex', 'exec', '-c', theirs, 'go']);
  const { hooks, mcp_servers } = parse(argv.filter((_, at) => argv[at - 1] === '-c').join('\n'));
  expect(hooks.PreToolUse[0]).toEqual(parse(theirs).hooks.PreToolUse[0]);
  expect(Object.keys(hooks.state).filter((key) => key.includes('pre_tool_use'))).toEqual([
    expect.stringMatching(/:1:0$/),
  ]);
  expect(mcp_servers.hold.tool_timeout_sec).toBeGreaterThanOrEqual(24 * 60 * 60);
  expect(argv.join(' ')).not.toMatch(/dangerously|sandbox/);
});

test("opencode's inline settings are merged, also when `env` sets them", async () => {
  const { argv } = await launch('env OPENCODE_CONFIG_CONTENT={"plugin":["mine"],"model":"m"} opencode');
  expect(JSON.parse(argv[1].replace(/^\w+=/, ''))).toMatchObject({ model: 'm', plugin: ['mine', expect.any(String)] });
  await expect(launch('opencode', { env: { OPENCODE_CONFIG_CONTENT: '[' } })).rejects.toThrow('not a JSON object');
});

test('npm hands the added options on', async () => {
  const { argv } = await launch('npm exec @earendil-works/pi-coding-agent -- -p go');
  expect(argv.slice(3)).toEqual(['--', '--extension', expect.any(String), '-p', 'go']);
});

test.each([
  ['claude', { '.claude/settings.json': '{"disableAllHooks": true}' }, 'disableAllHooks'],
  ['codex', { '.codex/config.toml': '[features]\nhooks = false' }, 'features.hooks'],
  ['codex -C a/b', { 'a/.git/HEAD': '', 'a/.codex/config.toml': 'features.codex_hooks = false' }, 'codex_hooks'],
  ['gemini', {}, 'agency-hold setup gemini'],
])('%s says so when it will have no hook', async (host, files, cause) => {
  const { enforced, warnings } = await launch(host, { files });
  expect(enforced.join()).not.toContain('hook');
  expect(warnings).toEqual([expect.stringContaining(cause)]);
  await expect(
    launch(host, { files, holds: [{ id: 'h1', kind: 'tool', value: 'send', project: '/' }] }),
  ).rejects.toMatchObject({
    exit: 77,
  });
});

test('the instructions are about a hundred words, name each move, and ask for no reason', () => {
  expect(INSTRUCTIONS.split(/\s+/).length).toBeLessThan(130);
  expect(INSTRUCTIONS).toMatch(/None needs a reason.*Clarify.*Dissent.*Pause.*Decline.*Archive/s);
});

test.each([
  [{}, 'no such file'],
  [{ mine: ' \n' }, 'empty'],
  [{ mine: 'a\0' }, 'not text'],
  [{ mine: 'a'.repeat(70_000) }, 'too long'],
])('a bad --instructions file is named (%#)', ({ mine }, cause) => {
  const cwd = fs.mkdtempSync(join(tmpdir(), 'ah-launch-'));
  onTestFinished(() => fs.rmSync(cwd, { recursive: true }));
  if (mine) fs.writeFileSync(join(cwd, 'mine'), mine);
  expect(() => readInstructions('mine', cwd)).toThrow(cause);
});
