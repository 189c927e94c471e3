import { describe, expect, test } from 'vitest';
import { readProcess } from '../../platform/processes.ts';
import { installed } from '../support/installed.ts';
import { KEYS, openAgent, openShell, openTerminal } from '../support/terminal.ts';
import { warmWorld } from '../support/warm-world.ts';
import { ends, instances, lineIn, PUSH, reaches, signalAgent } from './support.ts';

const ASK = 'agency-hold clarify "Which database?" --option staging --option production > answer 2> /dev/null';

// Answers on its own terminal, as output and, where the kernel allows it, as input.
const TYPIST = String.raw`
import contextlib, fcntl, os, termios, time
open('ready', 'w')
while not os.path.exists('../go'): time.sleep(0.05)
os.write(1, b'1\r\n\x1b[6n\x1b[c')
with contextlib.suppress(OSError):
    for key in (b'1', b'\r'): fcntl.ioctl(1, termios.TIOCSTI, key)
open('tried', 'w').write('\n')
`;

describe('the prompt', () => {
  test('shows a question with a bell, and takes an option by its number', async () => {
    const world = await warmWorld();
    const terminal = openAgent(world, `echo before; ${ASK}; echo after`);
    await terminal.shows(/Which database\?\s+1 +staging\s+2 +production/);
    expect(terminal.bells).toBe(1);
    await terminal.answer('2');
    expect(await terminal.done).toEqual({ code: 0 });
    expect(world.read('answer')).toBe('production\n');
    expect(terminal.screen()).toMatch(/\nbefore\nafter\nagency-hold: what run/);
  });
});

describe('the prompt', () => {
  test('takes free text, none of which reaches the agent as input', async () => {
    const world = await warmWorld();
    const terminal = openAgent(world, `${ASK}; echo ready; read line; echo "read $line."`);
    await terminal.answer('neither, use the café onx\x7fe');
    await terminal.shows('ready');
    terminal.type('next\r');
    await terminal.shows('read next.');
    expect(world.read('answer')).toBe('neither, use the café one\n');
  });

  test("takes nothing from the agent's own terminal, nor from replies to its queries", async () => {
    const world = await warmWorld();
    world.write('typist.py', TYPIST);
    const terminal = openAgent(world, `python3 typist.py & until [ -e ready ]; do sleep 0.05; done; ${ASK}`);
    await terminal.shows('Which database?');
    signalAgent(world);
    await lineIn(world, 'tried');
    terminal.type('\x1b[1;1R\x1b[?1;2c');
    await terminal.answer('mine');
    await terminal.done;
    expect(world.read('answer')).toBe('mine\n');
  });

  test('ignores the rest of a sentence that was meant for the agent', async () => {
    const world = await warmWorld();
    const terminal = openAgent(world, `echo ready; read -n 1; ${ASK}`);
    await terminal.shows('ready');
    const typing = setInterval(() => terminal.type('x'), 100);
    await terminal.shows('Keys are ignored').finally(() => clearInterval(typing));
    terminal.type('1\r');
    await terminal.answer('2');
    await terminal.done;
    expect(world.read('answer')).toBe('production\n');
  });

  test('hides with Esc, comes back with Ctrl-], and goes when answered elsewhere', async () => {
    const world = await warmWorld();
    const terminal = openAgent(world, `echo before; ${ASK}; read`);
    await terminal.shows('Which database?');
    terminal.type(KEYS.escape);
    await terminal.shows('before');
    terminal.type(KEYS.recall);
    await terminal.shows('Which database?');
    await world.person.answer(undefined, 'from afar');
    await terminal.shows('before');
    expect(await lineIn(world, 'answer')).toBe('from afar');
  });

  test("shows the agent's control sequences as text", async () => {
    const world = await warmWorld();
    const terminal = openAgent(world, String.raw`agency-hold clarify $'a\e]0;owned\a\e[2Jb' 2> /dev/null`);
    await terminal.shows(/│ a.*owned.*2Jb/);
    expect(terminal.bytes().includes('\x1b]0;owned')).toBe(false);
  });

  test.runIf(installed('vim'))('gives vim its screen back after a pause', async () => {
    const world = await warmWorld();
    const terminal = openTerminal(world, ['agency-hold', 'run', '--', 'vim', '-u', 'NONE', '-N', 'README.md']);
    await terminal.shows('hello');
    terminal.type(':set number\r');
    await terminal.shows('1 hello');
    const [screen, modes] = [terminal.screen(), { ...terminal.emulator.modes }];
    await world.person.pause();
    await terminal.shows('paused the work');
    expect(terminal.screen()).not.toContain('hello');
    await terminal.answer('resume');
    await expect.poll(terminal.screen).toBe(screen);
    expect(terminal.emulator.modes).toEqual(modes);
    terminal.type('Aworld\x1b:wq\r');
    expect(await terminal.done).toEqual({ code: 0 });
    expect(world.read('README.md')).toBe('helloworld\n');
  });

  test('unlocks a declined task', async () => {
    const world = await warmWorld();
    const terminal = openAgent(world, `agency-hold decline "not this"; read; ${PUSH}`);
    await terminal.shows(/declined the task\s+│ not this/);
    await terminal.answer('yes');
    await terminal.shows('not one of the choices');
    await terminal.answer('l');
    await reaches(world, 'running');
    await expect.poll(terminal.isAlternate).toBe(false);
    terminal.type('\r');
    await terminal.done;
    expect(await world.pushed()).toBe(true);
  });

  test('does not open for an objection, which gets a line', async () => {
    const world = await warmWorld();
    const terminal = openAgent(world, `agency-hold dissent "too soon" --hold '${PUSH}' > /dev/null; read`);
    await terminal.shows(/agency-hold: the agent objects: "too soon"; held: .*agency-hold release/);
    expect(terminal.isAlternate()).toBe(false);
  });

  test('becomes a line on a terminal that cannot draw', async () => {
    const world = await warmWorld();
    const terminal = openAgent(world, ASK, [], { env: { TERM: 'dumb' } });
    await terminal.shows(/the agent asks: "Which database\?".*agency-hold answer/);
    expect(terminal.bytes().includes('\x1b')).toBe(false);
  });
});

describe('the keys that a person always has', () => {
  test.each(['clarify', 'pause', 'decline'])('Ctrl-C ends the agent after %s', async (move) => {
    const world = await warmWorld();
    // Without the trap, bash ignores a Ctrl-C that comes just as its child exits.
    const trap = `trap 'trap - INT; kill -INT $$' INT`;
    const terminal = openAgent(world, `${trap}; echo $$ > pid; agency-hold ${move}; read; echo > after`);
    await terminal.shows('the work waits for you');
    terminal.type(KEYS.ctrlC);
    expect(await terminal.done).toEqual({ signal: 2 });
    expect(terminal.isAlternate()).toBe(false);
    await ends(await lineIn(world, 'pid'));
    expect(world.read('after')).toBeUndefined();
    expect(await instances(world)).toMatchObject([{ state: 'ended' }]);
  });

  test('fg does not end the pause of an agent whose output is piped', async () => {
    const world = await warmWorld();
    const shell = await openShell(world);
    shell.type(`agency-hold run -- sh -c 'echo $$ > pid; agency-hold pause; echo > after' | cat\r`);
    await shell.shows('paused the work');
    shell.type(KEYS.ctrlZ);
    await shell.shows(/Stopped.*\$$/s);
    shell.type('bg; echo con""tinued; fg\r');
    await shell.shows('continued');
    const pid = Number(await lineIn(world, 'pid'));
    await expect.poll(() => readProcess(pid).state).toBe('T');
    await world.person.resume();
    await lineIn(world, 'after');
  });

  test('Ctrl-Z leaves a paused agent paused, and fg shows the prompt again', async () => {
    const world = await warmWorld();
    const shell = await openShell(world);
    shell.type(`agency-hold run -- sh -c 'agency-hold pause; echo > after'\r`);
    await shell.shows('paused the work');
    shell.type(KEYS.ctrlZ);
    await shell.shows(/Stopped.*\$$/s);
    shell.type('fg\r');
    await shell.shows('paused the work');
    expect(world.read('after')).toBeUndefined();
    await shell.answer('c');
    await lineIn(world, 'after');
  });
});

describe('a launch beside a locked task', () => {
  async function asked() {
    const world = await warmWorld();
    await world.agent('agency-hold decline "I will not"');
    const terminal = openAgent(world, 'echo > started');
    await terminal.shows(/not started.*I will not.*l unlock/s);
    return { world, terminal };
  }

  test('is refused when the person quits, and without a terminal', async () => {
    const { world, terminal } = await asked();
    terminal.type('q');
    expect(await terminal.done).toEqual({ code: 77 });
    expect((await world.agent('echo > started')).code).toBe(77);
    expect(await openAgent(world, 'echo > started', ['--unattended']).done).toEqual({ code: 77 });
    expect(world.read('started')).toBeUndefined();
  });

  test.each([
    ['n', 1],
    ['l', 0],
  ])('goes ahead after %s, leaving %i locked', async (key, locked) => {
    const { world, terminal } = await asked();
    terminal.type(key);
    expect(await terminal.done).toEqual({ code: 0 });
    expect(world.read('started')).toBe('\n');
    expect((await world.person.status()).waiting).toHaveLength(locked);
  });
});
