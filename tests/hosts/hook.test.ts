import { describe, expect, test } from 'vitest';
import { hookCommand } from '../../hosts/hook-script.ts';
import { setDeadlines } from '../support/deadlines.ts';
import { warmWorld } from '../support/warm-world.ts';

const call = (tool_name, tool_input = {}) => JSON.stringify({ hook_event_name: 'PreToolUse', tool_name, tool_input });

/** Starts a stand-in for Claude Code, which runs `hook` on each line that it is sent. */
async function startHost(hook, runOptions, { hasOwnPackage = false } = {}) {
  const world = await warmWorld();
  if (hasOwnPackage) world.ownPackage();
  const script = `#!/bin/bash
echo ready
while read -r line; do said=$(printf %s "$line" | /bin/sh -c '${hook}' 2>&1); echo "$? \${said//$'\\n'/ }"; done`;
  world.write(`${world.bin}/claude`, script, 0o755);
  const { child, output } = world.start(['agency-hold', 'run', ...runOptions, '--', 'claude'], { keepStdin: true });
  await expect.poll(() => output.stdout).toBe('ready\n');
  async function send(payload) {
    output.stdout = '';
    child.stdin.write(`${payload}\n`);
    await expect.poll(() => output.stdout).toMatch(/\n$/);
    return output.stdout;
  }
  return { world, send };
}

/** The hooks that start from now on give up on it soon. */
function silenceDaemon(world) {
  setDeadlines(world, { 'gate daemon_patience': 1000, 'hosts/agent-link.ts HOOK_PATIENCE_MS': 1000 });
  process.kill(world.daemonPid(), 'SIGSTOP');
}

describe.each([
  ["a launch's hook", hookCommand('claude', 'judge'), []],
  ["a launch's hook without the gate", hookCommand('claude', 'judge'), ['--enforce', 'text']],
  ['`agency-hold hook`', 'agency-hold hook claude || exit 2', []],
])('%s', (_, hook, runOptions) => {
  test('refuses what is held, with the reason, and whatever it cannot read', async () => {
    const { world, send } = await startHost(hook, runOptions);
    await world.cli('hold', 'git push', '--path', 'README.md', '--tool', 'create_pr', '--reason', 'not yet');
    const held = [
      call('Bash', { command: 'cd . && git push' }),
      call('Edit', { file_path: `${world.app}/README.md` }),
      call('mcp__github__create_pr'),
    ];
    for (const payload of held) expect(await send(payload)).toMatch(/^2 agency-hold: .*not yet/);
    for (const payload of ['', '{', '[]', call('Bash')]) expect(await send(payload)).toMatch(/^2 agency-hold: /);
    expect(await send(call('Bash', { command: 'echo git push' }))).toBe('0 \n');
    expect(await send(call('Read', { file_path: `${world.app}/README.md` }))).toBe('0 \n');
  });
});

test.for([
  ['nothing', [], []],
  ['a command', [], ['git push']],
  ['a command, without the gate', ['--enforce', 'text'], ['git push']],
])("a launch's hook refuses while the daemon is silent and it holds %s", async ([, runOptions, holds]) => {
  const { world, send } = await startHost(hookCommand('claude', 'judge'), runOptions, { hasOwnPackage: true });
  for (const hold of holds) await world.person.hold(hold);
  silenceDaemon(world);
  expect(await send(call('mcp__github__create_pr'))).toMatch(/^2 agency-hold: /);
});

test('a held tool is free for a call that does only what is excepted', async () => {
  const { world, send } = await startHost('agency-hold hook claude || exit 2', []);
  await world.cli('hold', '--tool', 'Edit', '--except-path', 'docs');
  await world.cli('hold', '--tool', 'WebFetch', '--except-host', 'a.invalid');
  await world.cli('hold', '--tool', 'Bash', '--except', 'git status');
  const pairs = [
    ['Edit', 'file_path', `${world.app}/docs/a.md`, `${world.app}/docs/../a.md`],
    ['WebFetch', 'url', 'https://a.invalid/x', 'https://a.invalid@b.invalid/x'],
    ['Bash', 'command', 'git status -s', 'git status; ls'],
  ];
  for (const [tool, field, free, held] of pairs) {
    expect(await send(call(tool, { [field]: free })), free).toBe('0 \n');
    expect(await send(call(tool, { [field]: held })), held).toMatch(/^2 agency-hold: /);
  }
});

test('an event that decides nothing is never denied, even while the daemon is silent', async () => {
  const { world, send } = await startHost('agency-hold hook claude', ['--enforce', 'text'], { hasOwnPackage: true });
  silenceDaemon(world);
  expect(await send('{"hook_event_name":"AfterAgent"}')).toBe('0 \n');
});

test('outside an instance the hook lets everything run', async () => {
  const world = await warmWorld();
  expect(await world.run(['agency-hold', 'hook', 'claude'], { input: call('Bash') })).toMatchObject({
    code: 0,
    stdout: '',
  });
});
