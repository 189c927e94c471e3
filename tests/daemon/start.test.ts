import fs from 'node:fs';
import { describe, expect, test } from 'vitest';
import { allProcesses, readArgv } from '../../platform/processes.ts';
import { createWorld, users } from '../support/world.ts';

const daemonsOf = (home) =>
  allProcesses().filter(({ pid }) => readArgv(pid).at(-1) === home && readArgv(pid).join().includes('daemon.cjs'));

describe('the daemon', () => {
  test('is one when twenty start it at once, and loses none of their holds', async () => {
    const world = await createWorld();
    const results = await Promise.all(Array.from({ length: 20 }, (_, index) => world.cli('hold', `step-${index}`)));
    expect(results.map(({ code, stderr }) => `${code}${stderr}`)).toEqual(Array(20).fill('0'));
    await expect.poll(() => daemonsOf(world.state).length).toBe(1);
    expect(await world.json('list')).toHaveLength(20);
    expect((await world.cli('log', '--verify')).code).toBe(0);
  }, 120_000);

  test('judges under a limit on address space, in its own thread and in a worker', async () => {
    const world = await createWorld();
    world.write('long.sh', `git push\n${'# Long enough for a worker.\n'.repeat(5000)}`);
    const { stdout } = await world.sh(`ulimit -v 8000000; agency-hold hold 'git push' >/dev/null
      for what in '-- git push' '-- git status' '--file long.sh'; do agency-hold check $what >/dev/null; echo $?; done
      agency-hold hub serve --listen 127.0.0.1:0 2>&1`);
    expect(stdout).toMatch(/^1\n0\n1\nagency-hold: .*ulimit -v.*--disable-wasm-trap-handler.*\n$/);
  });

  test.each(users)('listens privately in a folder whose path is too long for a socket, as $name', async (user) => {
    const world = await createWorld(user);
    const env = { AGENCY_HOLD_HOME: `${world.root}/${'long folder name/'.repeat(20)}state` };
    await world.sh('agency-hold hold "git push"', { env });
    const modes = ['', '/daemon.sock', '/journal.jsonl'].map(
      (name) => fs.statSync(env.AGENCY_HOLD_HOME + name).mode & 0o777,
    );
    const { stderr } = await world.agent('git push; agency-hold dissent', [], { env });
    await world.sh('agency-hold daemon stop', { env });
    expect(modes).toEqual([0o700, 0o600, 0o600]);
    expect(stderr).toContain('because it is held');
    expect(await world.pushed()).toBe(false);
  });
});

test("the daemon keeps none of its starter's pipes open", async () => {
  const world = await createWorld();
  expect((await world.sh('{ agency-hold daemon start 7>&1 40>&1; } | cat')).code).toBe(0);
  expect(world.daemonPid()).toBeDefined();
});

test('the daemon exits when idle, but not while an instance lives', async () => {
  const world = await createWorld();
  const env = { AGENCY_HOLD_IDLE_MS: '700' };
  const { stdout } = await world.agent(
    'cat $AGENCY_HOLD_HOME/daemon.pid; sleep 2; cat $AGENCY_HOLD_HOME/daemon.pid',
    [],
    { env },
  );
  expect(stdout).toMatch(/^(\d+\n)\1$/);
  await expect.poll(() => daemonsOf(world.state)).toEqual([]);
});

test('a state folder that cannot be used gives one line, and no agent', async () => {
  const world = await createWorld();
  const env = { AGENCY_HOLD_HOME: `${world.app}/README.md/state` };
  const { code, stderr } = await world.agent('touch ran', [], { env });
  expect([code, world.read('ran')]).toEqual([1, undefined]);
  expect(stderr).toMatch(/^agency-hold: .*AGENCY_HOLD_HOME.*\n$/);
});

test('every command is listed, held or not, apart from the journal', async () => {
  const world = await createWorld();
  await world.agent('ls README.md');
  await world.cli('hold', 'git push');
  await world.agent('cat README.md; cat /dev/null; git push');
  const { stdout } = await world.cli('log', '--commands', '--json');
  const listed = stdout
    .trim()
    .split('\n')
    .map(JSON.parse)
    .map(({ command, refused }) => `${command}${refused ? ' refused' : ''}`);
  expect(listed).toEqual(['ls README.md', 'cat README.md', 'cat /dev/null', 'git push refused']);
  expect(world.read(`${world.state}/journal.jsonl`)).not.toContain('README.md');

  await world.cli('prune', '--older-than', '0s');
  expect((await world.cli('log', '--commands', '--json')).stdout).toBe('');
  expect((await world.cli('log', '--kind', 'launch', '--json')).stdout.trim().split('\n')).toHaveLength(2);
});
