import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { KEYS, openAgent, openShell, openTerminal } from '../support/terminal.ts';
import { warmWorld } from '../support/warm-world.ts';
import { createWorld } from '../support/world.ts';
import { instances, lineIn, PUSH } from './support.ts';

const EVERY_MODE = String.raw`\e[?1049h\e[?25l\e[?1002h\e[?2004h\e[?1h\e[?1004h\e[31m`;

describe('at a terminal', () => {
  test('the agent has a terminal with the same settings, size and variables', async () => {
    const world = await warmWorld();
    world.write('probe', 'stty -g; stty size; echo $TERM $TMUX $COLUMNS; echo ok > /dev/tty && test -t 2 && echo tty');
    const script = 'stty erase ^H iutf8 -ixon; sh probe; agency-hold run -- sh probe; stty -g';
    const env = { TMUX: 'kept', COLUMNS: '99' };
    const terminal = openTerminal(world, ['sh', '-c', script], { columns: 120, rows: 30, env });
    await terminal.done;
    const lines = terminal.history().split('\n');
    expect(lines.slice(1, 5)).toEqual(['30 120', 'xterm-256color kept 99', 'ok', 'tty']);
    expect(lines[5]).toMatch(/^agency-hold: \S+: the gate checks commands, files and connections; no holds; .*init/);
    expect(lines.slice(6)).toEqual([...lines.slice(0, 5), lines[0]]);
  });

  test('Ctrl-Z gives the shell back, and fg goes on', async () => {
    const world = await warmWorld();
    const shell = await openShell(world);
    shell.type(`agency-hold run -- sh -c 'echo re""ady; read line; echo "got $line"; exit 3'\r`);
    await shell.shows('ready');
    shell.type(KEYS.ctrlZ);
    await shell.shows(/Stopped.*\$$/s);
    shell.type('fg; echo "code $?"\r');
    await shell.shows(/code \$\?"\nagency-hold run/);
    shell.type('more\r');
    await shell.shows(/got more\ncode 3/);
  });
});

describe('at a terminal', () => {
  test('every byte of keys and of a long paste reaches a raw program', async () => {
    const world = await warmWorld();
    const keys = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));
    const typed = Buffer.concat([keys, Buffer.from(`\x1b[200~${'é line\r'.repeat(20_000)}\x1b[201~`)]);
    const terminal = openAgent(world, `stty raw -echo -iexten; echo ready; head -c ${typed.length} > typed`);
    await terminal.shows('ready');
    terminal.type(typed);
    expect(await terminal.done).toEqual({ code: 0 });
    expect(fs.readFileSync(`${world.app}/typed`).equals(typed)).toBe(true);
  });

  test('output arrives whole, with its colours and bytes that are not UTF-8', async () => {
    const world = await warmWorld();
    const output = Buffer.concat([
      Buffer.from('\x1b[38;2;1;2;3mx\x1b[0m\xff\xfe\n', 'latin1'),
      Buffer.alloc(300_000, 'é'),
    ]);
    world.write('output', output);
    const terminal = openAgent(world, 'stty -opost; exec cat output');
    await terminal.done;
    expect(terminal.bytes().subarray(-output.length).equals(output)).toBe(true);
  });

  test('what is typed ahead of the launch reaches the agent', async () => {
    const world = await warmWorld();
    const terminal = openAgent(world, 'read line; echo "got $line"');
    terminal.type('early\r');
    await terminal.shows('got early');
  });

  test('a resize reaches the agent and the transcript, which is asciicast v2', async () => {
    const world = await warmWorld();
    const terminal = openAgent(world, `trap 'stty size; exit' WINCH; echo réady; while :; do read -t 0.1; done`);
    await terminal.shows('réady');
    terminal.resize(100, 40);
    await terminal.done;
    const [{ id }] = await instances(world);
    const { transcript } = await world.person.show(id);
    const [header, ...events] = world
      .read(transcript)
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    expect(header).toMatchObject({ version: 2, width: 80, height: 24 });
    expect(events.map(([, , data]) => data).join('')).toBe('réady\r\n100x4040 100\r\n');
    expect(events.map(([time]) => time)).toEqual(events.map(([time]) => time).sort((a, b) => a - b));
    expect(events.filter(([, kind]) => kind === 'r')).toHaveLength(1);
    expect(fs.statSync(transcript).mode & 0o777).toBe(0o600);
  });

  test('--no-transcript records nothing', async () => {
    const world = await createWorld();
    await openAgent(world, 'printf "%s%s" pri vate', ['--no-transcript']).done;
    expect((await world.sh('grep -rl private "$AGENCY_HOLD_HOME"')).stdout).toBe('');
    await openAgent(world, 'printf "%s%s" pri vate').done;
    expect((await world.sh('grep -rl private "$AGENCY_HOLD_HOME"')).stdout).toMatch(/\.cast\n$/);
  });

  test('Ctrl-C is for the agent to handle, and ends one that does not', async () => {
    const world = await warmWorld();
    const terminal = openAgent(world, `trap 'echo caught; trap - INT; exec cat' INT; echo ready; read`);
    await terminal.shows('ready');
    terminal.type(KEYS.ctrlC);
    await terminal.shows('caught');
    terminal.type(KEYS.ctrlC);
    expect(await terminal.done).toEqual({ signal: 2 });
  });

  test.each([
    ['exits', 'exit 5', 5],
    ['is killed', 'kill -KILL $$', 137],
    ['archives', 'agency-hold archive', 75],
  ])('modes are restored when a full-screen agent %s', async (_how, ending, code) => {
    const world = await warmWorld();
    world.write('agent', `stty raw -echo; printf '${EVERY_MODE}'; ${ending}`);
    const script = 'stty -g > before; agency-hold run -- bash agent; code=$?; stty -g > after; exit $code';
    const terminal = openTerminal(world, ['sh', '-c', script]);
    const modes = { ...terminal.emulator.modes };
    expect(await terminal.done).toEqual({ code });
    expect(world.read('after')).toBe(world.read('before'));
    expect(terminal.emulator.modes).toEqual(modes);
    expect(terminal.isAlternate()).toBe(false);
    expect(terminal.bytes().includes('\x1b[?25h')).toBe(true);
  });

  test('modes are restored when the shim itself crashes', async () => {
    const world = await warmWorld();
    const bug = world.write('bug.cjs', "process.on('SIGURG', () => { throw new Error('a bug'); });");
    const agent = ['bash', '-c', `printf '${EVERY_MODE}ready'; read`];
    const terminal = openTerminal(world, ['node', '--require', bug, world.cliPath, 'run', '--', ...agent]);
    const modes = { ...terminal.emulator.modes };
    await terminal.shows('ready');
    process.kill(terminal.pid, 'SIGURG');
    expect(await terminal.done).toEqual({ code: 1 });
    expect(terminal.emulator.modes).toEqual(modes);
    expect(terminal.screen()).toContain('a bug');
  });

  test('a redirected stream stays redirected', async () => {
    const world = await warmWorld();
    // Outside the project, so that no summary of changed files follows.
    const script = `agency-hold run -- sh -c 'echo out; echo err >&2' 2> ../err; agency-hold run -- echo piped | cat > ../out`;
    const terminal = openTerminal(world, ['sh', '-c', script]);
    await terminal.done;
    expect(terminal.history()).toBe('out');
    expect(world.read('../err')).toMatch(/\nerr\n$/);
    expect(world.read('../out')).toBe('piped\n');
  });

  test('a background job runs without stopping for the terminal', async () => {
    const world = await warmWorld();
    const shell = await openShell(world);
    shell.type(`agency-hold run -- sh -c 'exit 4' & wait $!; echo "code $?"\r`);
    await shell.shows('code 4');
  });

  test('a terminal that is not read makes the agent wait, and loses nothing', async () => {
    const world = await warmWorld();
    const terminal = openAgent(world, `echo ready; read; echo > begun; head -c 5000000 /dev/zero; echo > written`);
    await terminal.shows('ready');
    terminal.pause();
    terminal.type('\r');
    await lineIn(world, 'begun');
    // The shim still does its part while its terminal is stuck.
    expect((await world.cli('hold', PUSH)).code).toBe(0);
    expect(world.read('written')).toBeUndefined();
    terminal.resume();
    await terminal.done;
    expect(terminal.bytes().filter((byte) => byte === 0)).toHaveLength(5_000_000);
  });
});
