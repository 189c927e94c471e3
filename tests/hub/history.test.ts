// What a hub keeps, counts and lists once it has run for a long time.
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { createTeam, PUSH } from './machines.ts';
import { holdOn, randomId } from './simulated.ts';
import {
  codeOf,
  createHub,
  DATABASES,
  emptyDatabase,
  following,
  launchOf,
  moveOf,
  openHub,
  PROJECT as project,
} from './support.ts';

const ended = (instance) => ({ kind: 'end', instance, leftovers: [] });
const moved = (move) => ({ kind: 'move', move, holds: [] });

/** Sets the clock of the hub, which runs in this process, ahead. */
function skip(ms) {
  const then = Date.now() + ms;
  vi.useFakeTimers({ toFake: ['Date'], now: then, shouldAdvanceTime: true });
  onTestFinished(() => void vi.useRealTimers());
}

describe.each(DATABASES)('on %s', (database) => {
  it('prunes what is over, and neither revives a release nor gives a used pass again', async () => {
    const hub = await createHub(database);
    const [laptop, old] = [await hub.machine('laptop'), await hub.machine('old')];
    const { call } = await hub.person('ada', { role: 'admin' });
    const [open, released] = [holdOn('git push'), holdOn('npm publish')];
    const [live, over, locked] = [randomId(), randomId(), randomId()];
    const lock = moveOf('decline', { instance: locked, task: 'purge' });
    const placing = laptop.event({ kind: 'hold', holds: [released] });
    await laptop.send(placing);
    await laptop.report({ kind: 'hold', holds: [open] }, launchOf(live), launchOf(over), ended(over));
    await laptop.report(launchOf(locked, { task: 'purge' }), moved(lock), ended(locked));
    await call('POST /v1/let-go', { project, id: released.id, action: 'release' });
    const { pass } = (await call('POST /v1/let-go', { project, id: open.id, action: 'once' })).holds[0];
    const takes = async ({ address }) =>
      (await hub.as(address.token)('POST /v1/pass', { project, hold: open.id, pass: pass.id, attempt: 'a' })).granted;
    expect(await takes(laptop)).toBe(true);
    skip(120_000);
    const recent = randomId();
    await laptop.report(launchOf(recent), ended(recent));
    const inbox = await call('GET /v1/inbox', {});

    const neighbour = await hub.person('bob', { role: 'admin', projects: ['other'] });
    expect((await neighbour.call('POST /v1/prune', { olderThanMs: 0 })).projects).toEqual([]);
    expect(await codeOf(call('POST /v1/prune', { project: 'typo', olderThanMs: 0 }))).toBe('not-found');
    const { projects } = await call('POST /v1/prune', { olderThanMs: 60_000 });
    expect(projects).toContainEqual({ name: project, events: 4, instances: 1 });
    const history = async (more) => (await call('GET /v1/history', { project, after: 0, ...more })).entries;
    expect((await history({ item: open.id })).map(({ kind }) => kind)).toEqual(['hold', 'once', 'pass']);
    expect(await history({ item: released.id })).toEqual([]);
    const { instances } = await call('GET /v1/instances', {});
    expect(instances.map(({ id }) => id)).toEqual([recent, locked, live]);
    expect((await call('GET /v1/inbox', {})).items).toEqual(inbox.items);
    expect((await call('GET /v1/report', {})).unseen.join()).toMatch(/history of \S+ before .* was pruned/);

    expect((await laptop.send(placing)).isKeyShared).toBeUndefined();
    await old.report({ kind: 'hold', holds: [released] });
    expect((await following(old, { holds: [released.id] })).holds[released.id].released.by).toBe('ada');
    expect(await takes(old)).toBe(false);
    await hub.owner('POST /v1/prune', { project, olderThanMs: 0 });
    expect((await history({ kind: 'prune' })).map(({ who }) => who)).toEqual(['ada', "the hub's owner"]);
  });

  it('counts a runner only while it may be at work, and a laptop however long it is offline', async () => {
    const hub = await createHub(database);
    const laptop = await hub.machine('laptop');
    const runner = () => hub.machine('ci', { reusable: true });
    const [done, cut, idle] = [await runner(), await runner(), await runner()];
    const [hold, job, lost] = [holdOn('git push'), randomId(), randomId()];
    const question = moveOf('clarify', { instance: lost });
    await laptop.report({ kind: 'hold', holds: [hold] });
    await done.report(launchOf(job), ended(job));
    await cut.report(launchOf(lost), moved(question));
    const stream = await following(idle);
    const { browse } = await hub.person('ada');
    const counted = async () =>
      (await browse('GET /v1/coverage', { project, id: hold.id })).missing.map(({ id }) => id).sort();
    expect(await counted()).toEqual([laptop.id, cut.id, idle.id].sort());
    stream.stop();
    await expect.poll(counted).toEqual([laptop.id, cut.id].sort());

    skip(86_400_000);
    expect(await counted()).toEqual([laptop.id]);
    const item = await browse('GET /v1/item', { project, id: question.id });
    expect(item).toMatchObject({ canPutAway: true, machine: { gone: 'left' }, actions: ['answer', 'stop'] });
    await browse('POST /v1/put-away', { project, machine: cut.id });
    expect((await browse('GET /v1/instances', { state: 'live' })).instances).toEqual([]);
  });
});

it("lists a blocked agent's question ahead of any number of older objections and abandoned locks", async () => {
  const hub = await createHub('PostgreSQL');
  const laptop = await hub.machine('laptop');
  const { browse } = await hub.person('ada');
  const [gone, live] = [randomId(), randomId()];
  await laptop.report(launchOf(gone), ended(gone), launchOf(live));
  for (const kind of ['dissent', 'decline'])
    await laptop.report(...Array.from({ length: 500 }, () => moved(moveOf(kind, { instance: gone }))));
  const question = moveOf('clarify', { instance: live });
  await laptop.report(moved(question));
  const { items, more } = await browse('GET /v1/inbox', {});
  expect([items[0].id, items.at(-1).move.kind, items.length, more]).toEqual([question.id, 'decline', 500, 501]);
});

it('keeps the maker of a hold that another machine brings back, and prunes only for a person who is an admin', async () => {
  const first = await createHub('PGlite');
  const { machines, project } = await createTeam(first, 'maker', 'other');
  const [maker, other] = machines;
  await (await first.person('ada')).call('POST /v1/holds', { project, kind: 'command', value: 'git tag' });
  await maker.says('hold', PUSH);
  await expect.poll(() => other.says('list')).toContain(PUSH);
  await maker.says('daemon', 'stop');
  await first.close();
  fs.rmSync(join(first.options.folder, 'database'), { recursive: true });
  await emptyDatabase('PGlite', first.options.folder);
  const hub = await openHub(first.options);
  const { browse } = await hub.person('bob');
  const makers = async () =>
    (await browse('GET /v1/holds', { project })).holds
      .map(({ value, by, machine, restoredBy }) => [value, by.name === 'ada', machine?.name, restoredBy?.name])
      .sort();
  await expect.poll(makers).toEqual([
    [PUSH, false, 'maker', 'other'],
    ['git tag', true, undefined, 'other'],
  ]);

  const prunes = async () => (await browse('GET /v1/history', { project, kind: 'prune' })).entries.length;
  await other.logIn(await hub.invite('person', 'member'));
  expect((await other.cli('hub', 'prune', '--older-than', '0')).stderr).toContain('is no admin');
  await other.logIn(await hub.invite('person', 'admin', { role: 'admin' }));
  expect((await other.agent('agency-hold hub prune --older-than 0')).code).not.toBe(0);
  expect(await prunes()).toBe(0);
  expect(await other.says('hub', 'prune', '--older-than', '0')).toContain(`${project}: deleted`);
  expect([await prunes(), await other.pushes()]).toEqual([1, false]);
});
