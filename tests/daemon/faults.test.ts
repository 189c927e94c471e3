// Each fault must leave the held action undone, every confirmed record in place, and the person told.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { later } from '../../model/moment.ts';
import { holdStanding } from '../../model/pass.ts';
import { startPuppet } from '../support/puppet.ts';
import { createWorld } from '../support/world.ts';

async function holdingPush(prepare) {
  const world = await createWorld();
  await prepare?.(world);
  await world.person.hold('git push');
  return { world, agent: await startPuppet(world) };
}

async function expectStillHeld(world, agent) {
  expect((await agent.do('git push')).code).not.toBe(0);
  expect(await world.pushed()).toBe(false);
  expect((await world.person.list()).map(({ value }) => value)).toContain('git push');
}

async function expectReleasable(world, agent) {
  expect((await world.cli('release', (await world.person.list())[0].id)).code).toBe(0);
  await agent.do('git push');
  expect(await world.pushed()).toBe(true);
}

test('the daemon is killed again and again, while holds are placed and tried', async () => {
  const { world, agent } = await holdingPush();
  agent.do('until [ -e ../enough ]; do git push; done 2> /dev/null');
  const confirmed = [];
  for (const [round, delay] of [0, 150, 30, 400, 70, 250].entries()) {
    const placing = world.cli('hold', `step-${round}`);
    await sleep(delay);
    await expect.poll(world.daemonPid).toBeDefined();
    process.kill(world.daemonPid(), 'SIGKILL');
    if ((await placing).code === 0) confirmed.push(`step-${round}`);
  }
  world.write('../enough', '');
  await expect.poll(() => agent.output.stderr).toContain('the daemon went away');
  await expectStillHeld(world, agent);
  expect((await world.person.list()).map(({ value }) => value)).toEqual(expect.arrayContaining(confirmed));
  expect((await world.cli('log', '--verify')).code).toBe(0);
  await expectReleasable(world, agent);
});

test.each([
  ['socket', (world) => fs.rmSync(`${world.state}/daemon.sock`)],
  ['journal', (world) => fs.rmSync(`${world.state}/journal.jsonl`)],
  ['state folder', (world) => fs.rmSync(world.state, { recursive: true, maxRetries: 5 })],
])('a deleted %s is made again', async (_, remove) => {
  const { world, agent } = await holdingPush();
  const daemon = world.daemonPid();
  remove(world);
  await expectStillHeld(world, agent);
  await expect.poll(() => agent.output.stderr).toContain('was deleted');
  expect((await world.person.status()).daemon.pid).toBe(daemon);
  expect((await world.cli('log', '--verify')).code).toBe(0);
  await expectReleasable(world, agent);
});

test('with the state folder and the daemon both gone, the instance does not go on unheld', async () => {
  const { world, agent } = await holdingPush();
  const daemon = world.daemonPid();
  process.kill(daemon, 'SIGSTOP');
  fs.rmSync(world.state, { recursive: true });
  process.kill(daemon, 'SIGKILL');
  await expect.poll(() => agent.output.stderr).toContain('journal was deleted');
  expect((await agent.do('git push')).code).not.toBe(0);
  expect(await world.pushed()).toBe(false);
});

const canMount = spawnSync('unshare', ['--mount', 'true']).status === 0;

test.runIf(canMount)('on a full disk nothing is half-recorded, and all goes on once there is room', async () => {
  const { world, agent } = await holdingPush((each) => {
    fs.mkdirSync(each.state);
    execFileSync('mount', ['-t', 'tmpfs', '-o', `size=256k,mode=700,uid=${each.ids.uid}`, 'tmpfs', each.state]);
    onTestFinished(() => execFileSync('umount', ['--lazy', each.state]));
  });
  expect(() => fs.writeFileSync(`${world.state}/filler`, Buffer.alloc(1 << 20))).toThrow('ENOSPC');
  const long = 'x'.repeat(5000);
  const { code, stderr } = await agent.do(`agency-hold dissent ${long} --hold "npm publish"`);
  expect(code).toBe(1);
  expect(stderr).toMatch(/ENOSPC.*nothing was recorded/);
  await expect.poll(() => agent.output.stderr).toContain('ENOSPC');
  await expectStillHeld(world, agent);

  fs.rmSync(`${world.state}/filler`);
  expect(await world.person.list()).toHaveLength(1);
  await expectReleasable(world, agent);
  expect((await world.cli('log', '--verify')).code).toBe(0);
});

test('a journal that takes no more bytes refuses the release', async () => {
  const { world, agent } = await holdingPush();
  const limit = (bytes) =>
    execFileSync('prlimit', ['--pid', String(world.daemonPid()), `--fsize=${bytes}:`], world.ids);
  limit(fs.statSync(`${world.state}/journal.jsonl`).size + 10);
  expect((await world.cli('release')).stderr).toContain('nothing was recorded');
  await expectStillHeld(world, agent);
  expect((await world.person.status()).problems.join()).toContain('cannot be written');

  limit('unlimited');
  await expectReleasable(world, agent);
  expect((await world.cli('log', '--kind', 'refusal')).stdout).toContain('git push');
  expect((await world.cli('log', '--verify')).code).toBe(0);
});

test('a read-only state folder starts no agent, and says why', async () => {
  const world = await createWorld();
  await world.person.hold('git push');
  await world.cli('daemon', 'stop');
  await world.sh('chmod -R a-w $AGENCY_HOLD_HOME');
  const { code, stderr } = await world.agent('git push');
  const checked = await world.cli('check', '--', 'git push');
  await world.sh('chmod -R u+w $AGENCY_HOLD_HOME');
  expect([code, checked.code, await world.pushed()]).toEqual([1, 2, false]);
  expect(stderr).toMatch(/^agency-hold: .*EACCES.*writable.*\n$/);
  expect(await world.person.list()).toHaveLength(1);
});

test('no jump of the clock stretches a timed release', () => {
  const began = { at: '2030-01-01T12:00:00.000Z', boot: 'a', uptimeMs: 0 };
  const hold = { liftedUntil: later(began, 600_000) };
  expect(holdStanding(hold, later(began, 1000))).toBe('lifted');
  expect(holdStanding(hold, { ...began, at: '2020-01-01T00:00:00.000Z', uptimeMs: 600_001 })).toBe('held');
  expect(holdStanding(hold, { ...began, at: '2040-01-01T00:00:00.000Z' })).toBe('held');
  expect(holdStanding(hold, { ...began, boot: 'b' })).toBe('held');
});

test('a daemon whose clock jumps keeps its order, its waits and its holds', async () => {
  const world = await createWorld();
  const shift = world.write('../shift', '0');
  const preload = world.write(
    '../clock.cjs',
    `
    const Real = Date;
    const now = () => Real.now() + Number(require('node:fs').readFileSync(${JSON.stringify(shift)}, 'utf8'));
    globalThis.Date = class extends Real { constructor(...given) { super(...(given.length ? given : [now()])); } static now = now; };`,
  );
  world.start([
    'bash',
    '-c',
    'exec node -r "$0" "$1" "$2" 3> /dev/null',
    preload,
    world.cliPath.replace('agency-hold.cjs', 'daemon.cjs'),
    world.state,
  ]);
  await expect.poll(() => fs.existsSync(`${world.state}/daemon.sock`)).toBe(true);
  await world.person.hold('git push');
  const agent = await startPuppet(world);
  const asking = agent.do('agency-hold clarify');
  await agent.becomes('waiting');
  await world.cli('release', '--for', '2s');
  for (const days of [400, -400]) {
    world.write('../shift', String(days * 86_400_000));
    await expect.poll(async () => (await world.person.list())[0].state).toBe('held');
    expect((await agent.view()).state).toBe('waiting');
  }
  await world.person.answer(undefined, 'yes');
  expect((await asking).stdout).toBe('yes\n');
  await expectStillHeld(world, agent);
  expect((await world.cli('log', '--verify')).code).toBe(0);
});

test("arguments at the kernel's maximum are judged like any others", async () => {
  const { world, agent } = await holdingPush();
  const filler = 'w=$(printf "%0100000d" 0); many=$(for i in $(seq 18); do echo -c x.y$i=$w; done)';
  expect((await agent.do(`${filler}; git $many status`)).code).not.toBe(126);
  expect((await agent.do(`${filler}; git $many push`)).stderr).toMatch(/cannot be told whether it is held.*E2BIG/s);
  expect((await agent.do('/bin/true $(seq 120000)')).code).toBe(0);
  await expectStillHeld(world, agent);
});
