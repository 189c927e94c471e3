import { spawn } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { readProcess } from '../../platform/processes.ts';
import { createRig, execOf, NO_LINGERING, printed, processesIn, stateOf, users } from './rig.ts';

const logSize = (rig) => fs.statSync(join(rig.app, 'log'), { throwIfNoEntry: false })?.size ?? 0;

async function expectGrowth(rig) {
  const size = logSize(rig);
  await expect.poll(() => logSize(rig), { interval: 2 }).toBeGreaterThan(size);
}

async function expectNoGrowth(rig) {
  const size = logSize(rig);
  await delay(30);
  expect(logSize(rig)).toBe(size);
}

describe.each(users)('freezing, as $name', (user) => {
  test.each([
    ['a double fork in a new session that ignores signals', '(setsid nohup restless stay &) &>/dev/null'],
    ['a fork loop', 'restless fork &'],
    ['a process that keeps changing its pid', 'restless hop &'],
    ['threads beside one that waits for its vfork child', 'restless vfork &'],
    ['threads whose leader has exited', 'restless headless &'],
    ['threads beside one that waits for a verdict', 'restless exec &'],
    ['an unbroken burst of file calls', 'for ((i = 0; i < 5000000; i++)); do echo >>log; done &'],
    ['a loop of execs', 'for ((i = 0; i < 50000; i++)); do /bin/echo >>log; done &'],
  ])('stops, continues and ends %s', async (_, line) => {
    const rig = createRig(user);
    rig.compile('restless');
    const gate = rig.start(`${line}\nread`, { policy: ['exec=alone', 'name=true'], judge: () => undefined });
    for (let round = 0; round < 4; round++) {
      await expectGrowth(rig);
      const frozen = processesIn(await gate.request('freeze'));
      await expectNoGrowth(rig);
      expect(frozen.length).toBeGreaterThan(1);
      expect(frozen.filter(({ state }) => state !== 'T')).toEqual([]);
      await gate.request('thaw');
    }
    await expectGrowth(rig);
    gate.send('end');
    expect(await gate.done).toMatchObject({ ending: 'signaled 9' });
    await expectNoGrowth(rig);
    expect(gate.lines.filter((each) => each.startsWith('stopped'))).toEqual([]);
  });

  test("leaves a job-control shell's job running, and a stopped process stopped", async () => {
    const rig = createRig(user);
    rig.compile('restless');
    const gate = rig.start('sleep 60 & kill -STOP $!; echo $!; set -m; restless stay; echo suspended');
    await expectGrowth(rig);
    await expect.poll(() => stateOf(gate.output.stdout.trim())).toBe('T');
    for (let round = 0; round < 30; round++) {
      await gate.request('freeze');
      await gate.request('thaw');
    }
    await expectGrowth(rig);
    expect(gate.output).toEqual({ stdout: expect.stringMatching(/^\d+\n$/), stderr: '' });
    expect(stateOf(gate.output.stdout.trim())).toBe('T');
  });

  test('lists a hundred processes, and kills just the named ones', async () => {
    const gate = createRig(user, NO_LINGERING).start(
      'for i in {1..100}; do sleep 60 & done; echo ready; read; echo resumed',
    );
    await printed(gate, 'ready');
    const [shell, ...rest] = processesIn(await gate.request('freeze')).sort(
      (a, b) => (b.parent === gate.child.pid) - (a.parent === gate.child.pid),
    );
    expect(rest).toHaveLength(100);
    const left = processesIn(await gate.request('kill', ...rest.slice(1).map(({ id }) => id)));
    expect(new Set(left)).toEqual(new Set([shell, rest[0]]));
    await gate.request('thaw');
    gate.child.stdin.end('\n');
    expect(await gate.done).toMatchObject({ ending: 'exited 0', stdout: 'ready\nresumed\n' });
  });

  test('kills neither a later owner of a pid nor a process outside the tree', async () => {
    const rig = createRig(user);
    const stranger = spawn('sleep', ['60'], rig.ids);
    onTestFinished(() => stranger.kill());
    const gate = rig.start('echo ready; read');
    await printed(gate, 'ready');
    const [[, pid, start]] = gate.framesOf('started');
    const listed = [`${pid}:${start - 1}`, `${stranger.pid}:${readProcess(stranger.pid).start}`, 'x', `${pid}`, ':'];
    expect(processesIn(await gate.request('kill', ...listed)).map(({ id }) => id)).toEqual([`${pid}:${start}`]);
    expect(stateOf(stranger.pid)).toMatch(/[RS]/);
  });

  test('keeps a call that is allowed while frozen from running, and asks again afterwards', async () => {
    const rig = createRig(user);
    const policy = ['exec=alone', `path=${rig.app}`];
    const gate = rig.start(': >made', { policy, judge: () => undefined });
    await expect.poll(() => gate.framesOf('file').length).toBe(1);
    const [question] = gate.framesOf('file');
    await gate.request('freeze');
    gate.send('allow', question[1]);
    await gate.request('scan');
    expect(rig.has('made')).toBe(false);
    await gate.request('thaw');
    await expect.poll(() => gate.framesOf('file').length).toBe(2);
    gate.send('allow', gate.framesOf('file')[1][1]);
    await gate.done;
    expect(rig.has('made')).toBe(true);
  });

  test('binds every later exec once a policy is acknowledged', async () => {
    const gate = createRig(user).start('for ((i = 0; i < 50000; i++)); do /bin/true $i; done');
    await expect.poll(() => gate.framesOf('ran').length).toBeGreaterThan(3);
    await gate.request('policy', 'exec=ask');
    await expect.poll(() => gate.framesOf('exec').length).toBeGreaterThan(3);
    const order = gate.frames.slice(3).map(([type]) => type);
    expect(order.join(' ')).toMatch(/^(ran )+ack( exec)+$/);
    expect(execOf(gate.framesOf('exec')[0]).argv[1]).toBe(String(gate.framesOf('ran').length));
  });
});
