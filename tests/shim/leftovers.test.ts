import { describe, expect, test } from 'vitest';
import { KEYS, openTerminal } from '../support/terminal.ts';
import { warmWorld } from '../support/warm-world.ts';
import { users } from '../support/world.ts';

const WAITING = 'waiting for what it left running';
const ENDED = /ended 1 process that the agent left running:\s+\d+ sleep 300/;
/** Longer than an idle process gets. */
const LONG_S = 7;

describe.each(users)('what the agent left running, as $name', (user) => {
  test.each([[[]], [['--enforce', 'text']]])('finishes before `run %s` exits', async (options) => {
    const world = await warmWorld(user);
    const script = 'seq 1000 > >(sleep 1; wc -l > result); (sleep 1; echo late > note) & exit 3';
    const { code, stderr } = await world.cli('run', ...options, '--', 'bash', '-c', script);
    expect([code, world.read('result'), world.read('note')]).toEqual([3, '1000\n', 'late\n']);
    expect(stderr).not.toContain('ended');
  });

  test('still meets the holds', async () => {
    const world = await warmWorld(user);
    await world.cli('hold', '--path', 'kept');
    const { stderr } = await world.agent('(sleep 0.7; touch free; touch $(echo ke)pt) &');
    expect([world.read('free'), world.read('kept')]).toEqual(['', undefined]);
    expect(stderr).toContain('because it is held');
  });
});

describe('what the agent left running', () => {
  test.each([
    ['has output left to pass on', `echo done > >(sleep ${LONG_S}; cat > result)`],
    ['is busy', `(while ((SECONDS <= ${LONG_S})); do :; done; echo done > result) &`],
  ])('gets longer while it %s, and the person is told of the wait', async (_, script) => {
    const world = await warmWorld();
    const { code, stderr } = await world.agent(script);
    expect([code, world.read('result')]).toEqual([0, 'done\n']);
    expect(stderr).toContain(WAITING);
  });

  test('is ended and listed when it only waits', async () => {
    const { code, stderr } = await (await warmWorld()).agent('sleep 300 &');
    expect([code, stderr]).toEqual([0, expect.stringMatching(ENDED)]);
  });

  // Without the person, this one would get half a minute.
  const DRAINING = ['agency-hold', 'run', '--', 'bash', '-c', 'echo > >(trap "" INT HUP; exec sleep 300)'];

  test('is ended and listed at Ctrl-C', async () => {
    const terminal = openTerminal(await warmWorld(), DRAINING, { columns: 120 });
    await terminal.shows(WAITING);
    terminal.type(KEYS.ctrlC);
    await terminal.shows(ENDED);
    expect(await terminal.done).toEqual({ code: 0 });
  });

  test('is ended and listed when `run` gets SIGTERM', async () => {
    const { child, output } = (await warmWorld()).start(DRAINING);
    await expect.poll(() => output.stderr).toContain(WAITING);
    child.kill('SIGTERM');
    await expect.poll(() => output.stderr).toMatch(ENDED);
  });
});
