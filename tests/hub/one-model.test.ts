// A team behaves as one machine does: what the hub shows is what real daemons enforce and tell their agents.

import { expect, test } from 'vitest';
import { startPuppet } from '../support/puppet.ts';
import { createTeam, PUSH } from './machines.ts';
import { holdOn, randomId } from './simulated.ts';
import { codeOf, createHub, following, launchOf, moveOf, PROJECT } from './support.ts';

const person = { kind: 'person', name: 'dev' };

test("a machine's own pass is a claim, steps add up, and a pass that was given back is open", async () => {
  const hub = await createHub('PGlite');
  const { machines, project } = await createTeam(hub, 'laptop');
  const [laptop] = machines;
  const { call } = await hub.person('ada');
  const [{ id }] = (await laptop.json('hold', PUSH)).holds;
  const item = () => call('GET /v1/item', { project, id });

  await laptop.says('release', id, '--for', '1h');
  await expect
    .poll(item)
    .toMatchObject({ holds: [{ claim: { until: expect.any(String) } }], coverage: { confirmed: 0, total: 1 } });
  await laptop.says('release', id, '--once');
  await expect.poll(async () => (await item()).holds[0].claim).toMatchObject({ steps: [1] });
  expect(await laptop.pushes()).toBe(true);
  await expect.poll(async () => (await item()).coverage.confirmed).toBe(1);

  await call('POST /v1/let-go', { project, id, action: 'once' });
  await expect.poll(async () => (await laptop.cli('check', PUSH)).code).toBe(0);
  expect((await laptop.agent(`git commit -q --amend --allow-empty -m other && ${PUSH}`)).stderr).toContain('rejected');
  await expect.poll(item).toMatchObject({ holds: [{ standing: 'once', pass: { open: [1] } }] });
  expect(await laptop.pushes()).toBe(true);
  await expect.poll(item).toMatchObject({ holds: [{ standing: 'held' }] });

  const [both] = (await laptop.json('hold', 'touch one && touch two')).holds;
  for (const step of [1, 2]) await call('POST /v1/let-go', { project, id: both.id, action: 'once', step });
  await expect.poll(async () => (await laptop.cli('check', 'touch two')).code).toBe(0);
  await laptop.agent('touch one; touch two');
  expect([laptop.read('one'), laptop.read('two')]).toEqual(['', '']);
});

test('a pass goes to the instance that was refused, on whichever machine, and ends with it', async () => {
  const hub = await createHub('PGlite');
  const { machines, project } = await createTeam(hub, 'laptop', 'desk');
  const [laptop, desk] = machines;
  const { call } = await hub.person('ada');
  const [{ id }] = (await laptop.json('hold', 'uname')).holds;
  const [a, b] = await Promise.all(machines.map((machine) => startPuppet(machine)));
  const runs = async (agent) => (await agent.do('uname')).code === 0;
  const row = async () => (await call('GET /v1/item', { project, id })).holds[0];
  const holders = async (machine) => (await machine.json('list'))[0].ownPasses?.map(({ instance }) => instance);
  const give = (more = {}) => call('POST /v1/let-go', { project, id, action: 'once', ...more });

  expect(await runs(a)).toBe(false);
  await expect.poll(row).toMatchObject({ refusals: 1 });
  await give();
  // A machine of an earlier release reads only `pass`.
  expect(await row()).toMatchObject({ standing: 'once', ownPasses: [{ instance: a.id }] });
  expect(await row()).not.toHaveProperty('pass');
  await expect.poll(() => holders(laptop)).toEqual([a.id]);
  expect([await runs(b), await laptop.agent('uname')]).toMatchObject([false, { code: 126 }]);

  await expect(give({ instance: 'nobody' })).rejects.toMatchObject({ code: 'not-found' });
  await give({ instance: b.id.slice(0, 8) });
  await expect.poll(() => holders(desk)).toEqual([b.id]);
  expect([await runs(a), await runs(a)]).toEqual([true, false]);
  await expect.poll(row).toMatchObject({ ownPasses: [{ instance: b.id }] });
  await b.quit();
  await expect.poll(row).toMatchObject({ standing: 'held' });

  await laptop.says('release', id, '--once');
  await expect.poll(row).toMatchObject({ claim: { passes: [{ instance: a.id }] } });
  await call('POST /v1/confirm', { project, ids: [id] });
  expect(await row()).toMatchObject({ ownPasses: [{ instance: a.id }] });
  await call('POST /v1/uphold', { project, id });
  await expect.poll(async () => (await laptop.json('list'))[0].upheld).toBeDefined();
  expect(await runs(a)).toBe(false);
  await laptop.says('release', id, '--once');
  await expect.poll(row).toHaveProperty('claim');
  await a.quit();
  await expect.poll(row).not.toHaveProperty('claim');
});

test.each([[[]], [['--task', 'ship']]])('a stop after a pause ends the pause (%j)', async (flags) => {
  const hub = await createHub('PGlite');
  const { machines, project } = await createTeam(hub, 'laptop');
  const [laptop] = machines;
  const { browse } = await hub.person('ada');
  const agent = laptop.startAgent('sleep 777', flags);
  const instances = async () => (await browse('GET /v1/instances', { project })).instances;
  await expect.poll(instances).toHaveLength(1);
  const [{ id: instance }] = await instances();
  await browse('POST /v1/orders', { project, kind: 'pause', instance });
  await expect.poll(instances).toMatchObject([{ state: 'paused' }]);
  await browse('POST /v1/orders', { project, kind: 'stop', instance });
  await agent.done;
  await expect.poll(async () => (await browse('GET /v1/inbox')).items).toEqual([]);
  expect(await instances()).toMatchObject([{ end: { stoppedBy: 'ada' } }]);
  expect((await laptop.agent('true', flags)).code).toBe(0);
});

async function simulated() {
  const hub = await createHub('PGlite');
  const [one, { call }] = [await hub.machine('one'), await hub.person('ada')];
  const ask = (route, params = {}) => call(route, { project: PROJECT, ...params });
  return { hub, one, ask, inbox: async () => (await ask('GET /v1/inbox')).items };
}

test('an answer that came too late says so, and free text stays text', async () => {
  const { one, ask } = await simulated();
  for (const task of [undefined, 'ship']) {
    const move = moveOf('clarify', { task, options: ['a', 'b', 'right'] });
    await one.report(launchOf(move.instance), { kind: 'move', move, holds: [] });
    const answered = await ask('POST /v1/let-go', { id: move.id, action: 'answer', text: '3' });
    expect(answered).toMatchObject({ isPending: true, move: { resolution: { text: '3' } } });
    await one.report({ kind: 'resolve', moves: [move.id], how: 'answered', text: 'right', option: 3, by: person });
    expect(await ask('GET /v1/item', { id: move.id })).toMatchObject({
      isPending: false,
      move: { applied: { text: 'right' }, lost: { by: 'ada', text: '3' } },
    });
  }
});

test('an uphold ends only the release that it names, and waits for a machine that had it', async () => {
  const { one, ask, inbox } = await simulated();
  const hold = holdOn('git push', { by: person });
  await one.report({ kind: 'hold', holds: [hold] });
  await following(one);
  const { choice } = await ask('POST /v1/let-go', { id: hold.id, action: 'release', forMs: 3_600_000 });
  const upholdAt = async (at, replaces) => {
    await one.send(one.event({ kind: 'uphold', id: randomId(), replaces, holds: [hold.id], by: person }, { at }));
    return (await ask('GET /v1/item', { id: hold.id })).holds[0].standing;
  };
  expect(await upholdAt('2099-01-01T00:00:00Z', [])).toBe('lifted');
  expect(await upholdAt('1999-01-01T00:00:00Z', [choice.id])).toBe('held');
  expect(await inbox()).toMatchObject([{ id: hold.id, isPending: true }]);
  await one.applied((await following(one)).position);
  expect(await inbox()).toEqual([]);
});

test('what a revoked machine left says so and can be put away, but for what binds the team', async () => {
  const { hub, one, ask, inbox } = await simulated();
  const [pause, lock] = [moveOf('pause'), moveOf('decline', { task: 'ship' })];
  await one.report(launchOf(pause.instance), ...[pause, lock].map((move) => ({ kind: 'move', move, holds: [] })));
  expect(await codeOf(ask('POST /v1/put-away', { machine: one.id }))).toBe('conflict');
  await hub.owner('POST /v1/revoke', { name: 'one' });
  expect((await inbox()).find(({ id }) => id === pause.id)).toMatchObject({
    canPutAway: true,
    machine: { gone: 'revoked' },
  });
  await ask('POST /v1/put-away', { machine: one.id });
  expect(await inbox()).toMatchObject([{ id: lock.id, actions: ['unlock'] }]);
  expect((await ask('GET /v1/instances', { state: 'live' })).instances).toEqual([]);
});

test("an unlock's note reaches the task's next instance", async () => {
  const hub = await createHub('PGlite');
  const { machines, project } = await createTeam(hub, 'laptop');
  const [laptop] = machines;
  const { call } = await hub.person('ada');
  const inbox = async () => (await call('GET /v1/inbox')).items;
  await laptop.agent('agency-hold decline "Not on a Friday"', ['--unattended', '--task', 'ship']);
  const [{ id }] = await inbox();
  await call('POST /v1/let-go', { project, id, action: 'unlock', text: 'it is Monday now' });
  await expect.poll(inbox).toEqual([]);
  expect((await laptop.agent('cat "$AGENCY_HOLD_HANDOVER"', ['--task', 'ship'])).stdout).toContain('it is Monday now');
});

test('each step of a pass runs once, on whichever machine tries it first', async () => {
  const hub = await createHub('PGlite');
  const { machines, project } = await createTeam(hub, 'laptop', 'build');
  const { call } = await hub.person('ada');
  const [{ id }] = (await machines[0].json('hold', 'acme deploy && emca deploy')).holds;
  for (const { write, bin } of machines)
    for (const name of ['acme', 'emca']) write(`${bin}/${name}`, `#!/bin/sh\necho ${name} >> ran\n`, 0o755);
  await call('POST /v1/let-go', { project, id, action: 'once' });
  for (const { cli } of machines) await expect.poll(async () => (await cli('check', 'emca deploy')).code).toBe(0);
  await machines[0].agent('acme deploy');
  await machines[1].agent('acme deploy; emca deploy');
  await machines[0].agent('acme deploy; emca deploy');
  expect(machines.map(({ read }) => read('ran'))).toEqual(['acme\n', 'emca\n']);
  await expect.poll(() => call('GET /v1/item', { project, id })).toMatchObject({ holds: [{ standing: 'held' }] });
});

test("the team's pass applies again, one time, when a machine's own time limit is over", async () => {
  const hub = await createHub('PGlite');
  const { machines, project } = await createTeam(hub, 'laptop');
  const [laptop] = machines;
  const { call } = await hub.person('ada');
  const [{ id }] = (await laptop.json('hold', 'acme deploy')).holds;
  laptop.write(`${laptop.bin}/acme`, '#!/bin/sh\necho acme >> ran\n', 0o755);
  const listed = async () => JSON.stringify(await laptop.json('list'));
  await call('POST /v1/let-go', { project, id, action: 'once' });
  await expect.poll(listed).toContain('"state":"once"');
  await laptop.says('release', id, '--for', '2s');
  await expect.poll(listed).toContain('"state":"once"');
  await laptop.agent('acme deploy; acme deploy');
  expect(laptop.read('ran')).toBe('acme\n');
});
