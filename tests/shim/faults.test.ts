// Each fault: the held push does not happen, nothing is left behind, and the person is told.
import fs from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { KEYS, openAgent, openTerminal } from '../support/terminal.ts';
import { warmWorld } from '../support/warm-world.ts';
import { createWorld, users } from '../support/world.ts';
import { AWAIT_TEST, ends, instances, isRunning, lineIn, PUSH, prepareWait, reaches, signalAgent } from './support.ts';

// Ignores hangups, and has a helper that has left its session. Both try the push for a minute.
const INSISTENT = `
trap '' HUP
insist() { while ((SECONDS < 60)); do ${PUSH}; read -rt 0.1 <> "$WORLD/idle"; done 2> /dev/null; }
export -f insist
setsid bash -c 'echo $$ > helper; insist' &
echo $PPID > gate; echo $$ > agent
insist`;

async function heldWorld(user) {
  const world = await warmWorld(user);
  await prepareWait(world);
  await world.person.hold(PUSH);
  return world;
}

async function insisting(user, state) {
  const world = await heldWorld(user);
  world.write('agent.sh', INSISTENT);
  const script = `stty -g > before; sh -c 'echo $$ > shim; exec agency-hold run -- bash agent.sh'; echo "code $?"; read _`;
  const terminal = openTerminal(world, ['sh', '-c', `${script}; stty -g > after`]);
  const pids = {};
  for (const name of ['shim', 'gate', 'agent', 'helper']) pids[name] = Number(await lineIn(world, name));
  if (state === 'paused') {
    await world.person.pause();
    await terminal.shows('paused the work');
  }
  async function expectAllEnded() {
    for (const pid of Object.values(pids)) await ends(pid);
    await reaches(world, 'ended');
    expect(await world.pushed()).toBe(false);
  }
  async function expectSettingsRestored() {
    terminal.type('\n');
    expect(await lineIn(world, 'after')).toBe(await lineIn(world, 'before'));
  }
  return { world, terminal, pids, expectAllEnded, expectSettingsRestored };
}

describe.each(['running', 'paused'])('while %s', (state) => {
  test.each(users)('a killed gate takes the tree with it, as $name', async (user) => {
    const { terminal, pids, expectAllEnded, expectSettingsRestored } = await insisting(user, state);
    process.kill(pids.gate, 'SIGKILL');
    await expect.poll(terminal.history).toMatch(/the gate was killed by SIGKILL, so the agent was ended.*code 1/s);
    await expectAllEnded();
    await expectSettingsRestored();
  });

  test('a killed shim takes the tree with it', async () => {
    const { world, pids, expectAllEnded, expectSettingsRestored } = await insisting(undefined, state);
    process.kill(pids.shim, 'SIGKILL');
    await expectAllEnded();
    await expectSettingsRestored();
    expect(await instances(world)).toMatchObject([{ endedBy: 'fault', fault: expect.any(String) }]);
  });

  test('a closed terminal leaves nothing running or frozen', async () => {
    const { world, terminal, expectAllEnded } = await insisting(undefined, state);
    terminal.close();
    await expectAllEnded();
    const moves = (await world.person.status()).waiting.flatMap(({ move }) => move?.kind ?? []);
    expect(moves).toEqual(state === 'paused' ? ['pause'] : []);
  });
});

test('the gate and the daemon killed together still leave nothing', async () => {
  const { world, terminal, pids, expectAllEnded } = await insisting(undefined, 'running');
  process.kill(world.daemonPid(), 'SIGKILL');
  process.kill(pids.gate, 'SIGKILL');
  await expect.poll(terminal.history).toMatch(/the gate was killed.*code 1/s);
  await expectAllEnded();
});

function hang(world) {
  const pid = world.daemonPid();
  process.kill(pid, 'SIGSTOP');
  onTestFinished(() => void (isRunning(pid) && process.kill(pid, 'SIGKILL')));
}

test.each([
  ['killed', (world) => process.kill(world.daemonPid(), 'SIGKILL'), /the daemon went away and was started again/],
  ['hung', hang, /the daemon does not answer, so it is being replaced/],
])('a %s daemon is replaced, and the hold holds', async (_how, breakDaemon, told) => {
  const world = await heldWorld();
  const agent = world.startAgent(`echo > ready; ${AWAIT_TEST}; ${PUSH}; echo > tried; read; ${PUSH}`, [], {
    keepStdin: true,
  });
  await lineIn(world, 'ready');
  const first = world.daemonPid();
  breakDaemon(world);
  signalAgent(world);
  await lineIn(world, 'tried');
  expect(await world.pushed()).toBe(false);
  await expect.poll(() => agent.output.stderr).toMatch(told);
  await ends(first);
  await expect.poll(() => agent.output.stderr).toContain('was started again');
  await world.person.release();
  agent.child.stdin.end('\n');
  expect((await agent.done).code).toBe(0);
  expect(await world.pushed()).toBe(true);
});

test('a pause outlives the daemon, and the prompt still resumes it', async () => {
  const world = await warmWorld();
  const terminal = openAgent(world, 'agency-hold pause; echo > after');
  await terminal.shows('paused the work');
  process.kill(world.daemonPid(), 'SIGKILL');
  await terminal.shows('was started again');
  expect(world.read('after')).toBeUndefined();
  await terminal.answer('c');
  expect(await terminal.done).toEqual({ code: 0 });
  expect(world.read('after')).toBe('\n');
});

test('Ctrl-C ends a paused agent while the daemon hangs', async () => {
  const world = await createWorld();
  const terminal = openAgent(world, 'echo $$ > agent; agency-hold pause; echo > after');
  await terminal.shows('paused the work');
  hang(world);
  terminal.type(KEYS.ctrlC);
  await ends(await lineIn(world, 'agent'));
  expect(await terminal.done).toEqual({ signal: 2 });
  expect(world.read('after')).toBeUndefined();
});

test('without its gate, run starts nothing and names the weaker way', async () => {
  const world = await warmWorld();
  fs.rmSync(`${world.ownPackage()}/gate-${process.arch}`);
  const { code, stderr } = await world.agent('echo > started');
  expect({ code, stderr }).toEqual({ code: 77, stderr: expect.stringMatching(/^agency-hold: .*--enforce text.*\n$/) });
  expect(world.read('started')).toBeUndefined();
});

test('a transcript that cannot grow is reported, and the agent goes on', async () => {
  const world = await createWorld();
  await world.cli('daemon', 'start');
  const script = `ulimit -f 20; exec agency-hold run -- sh -c 'seq 20000; exit 3'`;
  const terminal = openTerminal(world, ['sh', '-c', script]);
  expect(await terminal.done).toEqual({ code: 3 });
  expect(terminal.bytes().toString()).toContain('the transcript is no longer recorded');
  expect(terminal.history()).toContain('20000');
});
