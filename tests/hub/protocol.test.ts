import { describe, expect, it } from 'vitest';
import { callHub } from '../../client/hub/http.ts';
import { ROUTES } from '../../client/hub/routes.ts';
import { signEvent } from '../../client/hub/signing.ts';
import { holdOn, randomId, SimulatedMachine } from './simulated.ts';
import {
  codeOf,
  createHub,
  DATABASES,
  following,
  launchOf,
  moveOf,
  openHub,
  PROJECT,
  scratchFolder,
} from './support.ts';

const project = PROJECT;
const person = { kind: 'person', name: 'dev' };
const holding = (...holds) => ({ kind: 'hold', holds });
const moving = (move, holds = []) => ({ kind: 'move', move, holds });

/** Two machines and a person. On PostgreSQL the second machine uses another hub. */
async function createTeam(database) {
  const hub = await createHub(database);
  const second =
    database === 'PGlite' ? hub : await openHub({ folder: scratchFolder(), database: hub.options.database });
  const ada = await hub.person('ada');
  /** Every reply must be what the route's schema says. */
  const call = async (route, params = {}) => ROUTES[route].response.parse(await ada.call(route, params));
  const inbox = async () => (await call('GET /v1/inbox')).items;
  return { hub, second, one: await hub.machine('one'), two: await second.machine('two'), call, inbox };
}

describe.each(DATABASES)('on %s', (database) => {
  it('sends a hold to every machine, and counts only those that have confirmed it', async () => {
    const { one, two, call } = await createTeam(database);
    const [first, second] = [await following(one), await following(two)];
    const hold = holdOn("git push '\0\ud800%");
    await one.report(holding(hold));
    await expect.poll(() => second.holds[hold.id]?.value).toBe(hold.value);
    const coverage = () => call('GET /v1/coverage', { project, id: hold.id });
    expect(await coverage()).toMatchObject({ confirmed: 0, total: 2 });
    await expect.poll(() => first.position).toBe(1);
    const waiting = (waitMs) => call('GET /v1/coverage', { project, id: hold.id, waitMs });
    const confirmed = waiting(10_000);
    expect(await waiting(20)).toMatchObject({ confirmed: 0, total: 2 });
    await one.applied(1);
    await two.applied(1, { unplaced: { [hold.id]: 'its grammar is broken' } });
    expect(await confirmed).toMatchObject({
      confirmed: 1,
      missing: [{ name: 'two', online: true, problem: 'its grammar is broken' }],
    });
    second.stop();
    await expect
      .poll(coverage)
      .toMatchObject({ missing: [{ name: 'two', online: false, seenAt: expect.any(String) }] });
    await two.applied(1, { unplaced: {} });
    expect(await coverage()).toEqual({ confirmed: 2, total: 2, missing: [] });
    const found = async (search) => (await call('GET /v1/holds', { search })).holds.length;
    expect([await found('PUSH'), await found('%'), await found('g_t'), await found('\0')]).toEqual([1, 1, 0, 1]);
  });

  it('is changed by no replayed, reordered, duplicated, forged or newer event', async () => {
    const { one, two, call } = await createTeam(database);
    const holds = ['a', 'b', 'c'].map((value) => holdOn(value));
    const [a, b, c] = holds.map((hold) => one.event(holding(hold)));
    expect(await one.send(b)).toEqual({ acked: 0, unread: [] });
    expect(await one.send(b, a, a, b)).toEqual({ acked: 6, unread: [] });
    await call('POST /v1/let-go', { project, id: holds[0].id, action: 'release' });
    await one.send(a, b);
    await two.report(holding(holds[0]));
    const forged = [
      { ...c, body: c.body.replace('"c"', '"d"') },
      signEvent(JSON.parse(c.body), two.key),
      signEvent({ ...JSON.parse(c.body), project: 'other' }, one.key),
      signEvent({ ...JSON.parse(c.body), machine: two.id }, one.key),
    ];
    for (const event of forged) expect(await codeOf(one.send(event))).toBe('forbidden');
    expect(await codeOf(two.send(c))).toBe('forbidden');
    const release = { kind: 'release', holds: [holds[1].id], by: person };
    const posing = holding(holdOn('e', { by: { kind: 'signed-in', name: 'ada' } }));
    expect(await one.send(c, one.event(release, { v: 2 }), one.event({ kind: 'let-go' }), one.event(posing))).toEqual({
      acked: 18,
      unread: [12, 15, 18],
    });

    const rows = (await call('GET /v1/holds')).holds.map(({ value, released, claim }) => [
      value,
      Boolean(released),
      claim,
    ]);
    expect(rows).toEqual([
      ['c', false, undefined],
      ['b', false, undefined],
      ['a', true, undefined],
    ]);
    const { entries } = await call('GET /v1/history', { project, after: 0 });
    expect(entries.map(({ kind }) => kind)).toEqual([
      'hold',
      'hold',
      'release',
      'hold',
      'hold',
      'unread',
      'unread',
      'unread',
    ]);
  });

  it("takes a machine's release or unlock as a claim, until a person confirms it", async () => {
    const { one, two, call, inbox } = await createTeam(database);
    const [hold, lock, own] = [
      holdOn('npm publish', { by: person }),
      moveOf('decline', { task: 'ship' }),
      moveOf('pause'),
    ];
    await one.report(holding(hold), moving(lock), moving(own));
    await one.report(
      { kind: 'release', holds: [hold.id], by: person },
      { kind: 'resolve', moves: [lock.id], how: 'unlocked', by: person },
      { kind: 'resolve', moves: [own.id], how: 'resumed', by: person },
    );
    const seen = await following(two);
    expect(Object.keys(seen.moves)).toEqual([lock.id]);
    expect([seen.holds[hold.id].released, seen.moves[lock.id].resolution]).toEqual([undefined, undefined]);
    expect((await inbox()).map((item) => (item.move ?? item.holds[0]).claim.how).sort()).toEqual([
      'released',
      'unlocked',
    ]);
    expect(await call('POST /v1/confirm', { project, ids: [hold.id, lock.id, own.id] })).toEqual({
      confirmed: [hold.id, lock.id],
    });
    await expect
      .poll(() => [seen.holds[hold.id].released?.by, seen.moves[lock.id].resolution?.how])
      .toEqual(['ada', 'unlocked']);
    expect((await following(two)).holds).toEqual({});
    expect((await following(two, { holds: [hold.id, 'unknown'] })).holds).toEqual({ [hold.id]: seen.holds[hold.id] });
  });

  it('gives one pass to one attempt in the whole team', async () => {
    const { one, two, call } = await createTeam(database);
    const hold = holdOn('git push');
    await one.report(holding(hold));
    const once = () => call('POST /v1/let-go', { project, id: hold.id, action: 'once' });
    await once();
    const { pass } = (await once()).holds[0];
    const attempts = Array.from({ length: 12 }, (_, index) => [index % 2 ? one : two, randomId()]);
    const take = async ([machine, attempt]) =>
      (await callHub(machine.address, 'POST /v1/pass', { project, hold: hold.id, pass: pass.id, attempt })).granted;
    const granted = await Promise.all(attempts.map(take));
    expect(granted.filter(Boolean)).toHaveLength(1);
    expect(await Promise.all(attempts.map(take))).toEqual(granted);
    await once();
    expect(await Promise.all(attempts.map(take))).not.toContain(true);
  });

  it('lets one of two people win, and keeps an answer pending until its machine confirms', async () => {
    const { second, one, two, call, inbox } = await createTeam(database);
    const grace = await second.person('grace');
    const question = moveOf('clarify', { text: 'Which?', options: ['staging', 'production'] });
    await one.report(launchOf(question.instance), moving(question));
    const answer = { project, id: question.id, action: 'answer', option: 2, after: null };
    const results = await Promise.allSettled([call('POST /v1/let-go', answer), grace.call('POST /v1/let-go', answer)]);
    const [won, lost] = results.sort((a, b) => a.status.localeCompare(b.status));
    expect(won.value).toMatchObject({
      isPending: true,
      move: { resolution: { text: 'production' } },
      machine: { online: false },
    });
    expect(lost.reason).toMatchObject({ code: 'conflict', choice: { by: won.value.choice.by } });
    await two.applied((await following(two)).position);
    expect(await inbox()).toMatchObject([{ id: question.id, isPending: true, actions: [] }]);
    await one.applied((await following(one)).position);
    expect(await inbox()).toEqual([]);
  });

  it('keeps the answer to a destroyed runner for the next one of its task', async () => {
    const { hub, two, call, inbox } = await createTeam(database);
    const one = await new SimulatedMachine(hub.url, project).join(
      await hub.invite('machine', 'ci', { reusable: true }),
    );
    const question = moveOf('clarify', { task: 'ship' });
    await one.report(launchOf(question.instance), moving(question), {
      kind: 'end',
      instance: question.instance,
      leftovers: [],
    });
    await call('POST /v1/let-go', { project, id: question.id, action: 'answer', text: 'go on' });
    expect(await inbox()).toEqual([]);
    expect((await following(two)).moves[question.id].resolution).toMatchObject({ text: 'go on', isTeams: true });
    await two.report({ kind: 'delivered', moves: [question.id] });
    expect((await following(two)).moves).toEqual({});
  });

  it('follows an objection through refusals, a repair and its release', async () => {
    const { one, call, inbox } = await createTeam(database);
    const dissent = moveOf('dissent', { text: 'not yet' });
    const prose = holdOn('never push', { move: dissent.id, reason: 'not yet' });
    await one.report(moving({ ...dissent, holds: [prose.id] }, [prose]));
    await one.applied(1, { readings: [{ hold: prose.id, reading: { summary: [], dormant: true } }] });
    expect((await call('GET /v1/holds', { state: 'dormant' })).holds).toHaveLength(1);
    const repaired = await call('POST /v1/replace', { project, id: prose.id, kind: 'command', value: 'git push' });
    expect(repaired).toMatchObject({ move: dissent.id, reason: 'not yet', by: { kind: 'signed-in', name: 'ada' } });
    await one.report({ kind: 'refusal', holds: [repaired.id], recognised: 'git push origin main' });
    expect(await call('GET /v1/item', { project, id: dissent.id })).toMatchObject({
      holds: [{ replacedBy: [repaired.id] }, { refusals: 1 }],
      refusals: [{ recognised: 'git push origin main', machine: 'one' }],
      actions: ['once', 'release', 'uphold'],
    });
    expect((await inbox()).map(({ id }) => id)).toEqual([dissent.id]);
    expect((await call('POST /v1/let-go', { project, id: dissent.id, action: 'release' })).move.resolution.how).toBe(
      'released',
    );
    expect(await inbox()).toMatchObject([{ id: dissent.id, isPending: true }]);
    await one.applied((await following(one)).position);
    expect(await inbox()).toEqual([]);
  });

  it('gives an order to the machine that has the instance, and takes its outcome from no other', async () => {
    const { one, two, call } = await createTeam(database);
    const instance = randomId();
    const [first, second] = [await following(one), await following(two)];
    await one.report(launchOf(instance));
    await two.send(two.event({ kind: 'state' }, { states: [{ instance, state: 'paused' }] }));
    const { id } = await call('POST /v1/orders', { project, kind: 'pause', instance });
    await expect.poll(() => first.orders).toMatchObject([{ id, by: 'ada' }]);
    await two.applied(0, { outcomes: [{ order: id }] });
    expect((await call('GET /v1/order', { project, id })).outcome).toBeUndefined();
    expect((await call('GET /v1/instances')).instances).toMatchObject([{ state: 'running' }]);
    await one.applied(first.position, { outcomes: [{ order: id }] });
    expect((await call('GET /v1/order', { project, id })).outcome).toEqual({});
    expect([second.orders, (await following(one)).orders]).toEqual([[], []]);
  });

  it('skips no row while many machines write at once', async () => {
    const { hub, second, two, call } = await createTeam(database);
    const seen = await following(two);
    const writers = await Promise.all(
      [0, 1, 2, 3].map((index) => (index % 2 ? hub : second).machine(`writer-${index}`)),
    );
    const writing = Promise.all(
      writers.map(async (writer) => {
        for (let index = 0; index < 20; index++) await writer.report(holding(holdOn(`step ${index}`)));
      }),
    );
    const positions = [];
    while (positions.length < 80 && (positions.at(-1) ?? 0) < 80)
      positions.push(
        ...(await call('GET /v1/history', { project, after: positions.at(-1) ?? 0 })).entries.map(
          ({ position }) => position,
        ),
      );
    await writing;
    expect(positions).toEqual(Array.from({ length: 80 }, (_, index) => index + 1));
    await expect.poll(() => Object.keys(seen.holds).length).toBe(80);
    expect([...hub.logged, ...second.logged]).toEqual([]);
  });
});
