// The history's words and its search, and what a request that does not fit its route is told.
import { expect, it } from 'vitest';
import { ROUTES } from '../../client/hub/routes.ts';
import { faultOf, IN_PLAIN_WORDS } from '../../platform/schema-words.ts';
import { holdOn } from './simulated.ts';
import { codeOf, createHub, DATABASES, launchOf, moveOf, PROJECT as project } from './support.ts';

const root = { kind: 'person', name: 'root' };

it.each(DATABASES)('finds a hold by id, reason or command, and takes no sign for a pattern, on %s', async (kind) => {
  const hub = await createHub(kind);
  const laptop = await hub.machine('laptop');
  const ada = await hub.person('ada');
  const hold = holdOn('make deploy', { reason: 'Only 50% of a_b is ready' });
  const refusal = (recognised, holds = []) => ({ kind: 'refusal', holds, recognised });
  const odd = String.raw`echo 'it' \d+ a:*&!(b) Überweisung 数据库迁移`;
  await laptop.report({ kind: 'hold', holds: [hold] }, refusal('./ship.sh', [hold.id]), refusal(odd), refusal('axb'));
  const found = async (search) => (await ada.call('GET /v1/history', { search })).entries.map((entry) => entry.kind);
  const expectAll = async () => {
    for (const text of [hold.id, hold.id.slice(0, 8), 'MAKE dep', ' is ready ', '%', 'a_b', '_'])
      expect(await found(text), text).toEqual(['refusal', 'hold']);
    for (const text of ['ship.sh', "'it'", '\\d+', ':*&!(', 'Überw', '据库', odd])
      expect(await found(text), text).toEqual(['refusal']);
    for (const text of ['a%b', 'a.b', 'ship sh', '\0', 'nothing']) expect(await found(text), text).toEqual([]);
  };
  await expectAll();
  expect(await found('hip.s')).toEqual(['refusal']);

  // Behind this many later events, only the index finds them.
  for (let batch = 0; batch < 21; batch++) await laptop.report(...Array(500).fill(refusal('later')));
  await expectAll();
  expect(await found('later')).toHaveLength(50);
});

it('says who did what to which thing, and lists every stop', async () => {
  const hub = await createHub('PostgreSQL');
  const vm = await hub.machine('vm');
  const ada = await hub.person('ada');
  const [pause, question] = [
    moveOf('pause', { text: 'Wrong table.' }),
    moveOf('clarify', { text: 'Which?', task: 't' }),
  ];
  await vm.report(
    ...[pause, question].flatMap((move) => [launchOf(move.instance), { kind: 'move', move, holds: [] }]),
    { kind: 'resolve', moves: [question.id], how: 'answered', text: 'left', by: root },
  );
  await ada.call('POST /v1/uphold', { project, id: question.id });
  await ada.call('POST /v1/stop', { project, id: pause.id });
  const order = await ada.call('POST /v1/orders', { project, kind: 'stop', instance: question.instance });
  await vm.applied(0, { outcomes: [{ order: order.id }] });
  const ending = { kind: 'end', endedBy: 'stop', stoppedBy: 'root', exit: 'SIGKILL', leftovers: [] };
  await vm.report({ ...ending, instance: question.instance });
  const { id } = await ada.call('POST /v1/holds', { project, kind: 'path', value: 'db', reason: 'Frozen.' });
  await vm.report({ kind: 'release', holds: [id], by: root });
  await ada.call('POST /v1/uphold', { project, id });
  await ada.call('POST /v1/let-go', { project, id, action: 'release', forMs: 3_600_000 });
  const lines = async (filter) =>
    (await ada.call('GET /v1/history', { project, after: 0, ...filter })).entries.map(
      ({ kind, who, summary }) => `${kind}: ${who} ${summary}`,
    );
  expect(await lines()).toEqual(
    expect.arrayContaining([
      'resolve: root answered the question "Which?", on vm: left',
      'turn-down: ada turned down the answer that root gave on vm to the question "Which?"',
      'order: ada asked vm to stop the agent',
      "outcome: vm carried out ada's request to stop the agent",
      'end: vm saw the agent end after a stop (signal SIGKILL)',
      'hold: ada placed a hold on the path db: Frozen.',
      'claim: root released the hold on the path db for good, on vm alone',
      'uphold: ada turned down the release that root gave on vm, and kept the hold on the path db',
      'lift: ada released the hold on the path db for 60 minutes',
    ]),
  );
  expect(await lines({ kind: 'stop' })).toEqual([
    'stop: ada stopped the work after the pause "Wrong table."',
    'stop: root stopped the agent on vm',
  ]);

  const outsider = await hub.person('eve', { projects: ['other'] });
  for (const each of [id, pause.id, pause.instance]) {
    expect(await ada.call('GET /v1/item', { id: each })).toMatchObject({ project, id: each });
    expect(await codeOf(outsider.call('GET /v1/item', { id: each }))).toBe('not-found');
  }
  await expect(ada.call('POST /v1/holds', { kind: 'path', value: 'db' })).rejects.toThrow(/^the project is missing$/);
  await expect(ada.call('POST /v1/holds', { project, kind: 'path', value: ' ' })).rejects.toThrow(
    "the hold's name must not be empty",
  );
});

it("words every fault of every route's fields as a sentence", () => {
  const values = [undefined, null, '', ' ?', 'x'.repeat(70_000), -1, 0.5, 1e18, true, [], [7], {}, { a: 7 }];
  const faults = Object.values(ROUTES).flatMap(({ request }) =>
    [request, ...Object.values(request.shape ?? {})].flatMap((schema) =>
      values.flatMap((value) => schema.safeParse(value, IN_PLAIN_WORDS).error ?? []).map(faultOf),
    ),
  );
  expect(faults.length).toBeGreaterThan(1000);
  expect(faults.filter((fault) => !/^(the|item) [\w' ]+ (is|must|needs) /.test(fault))).toEqual([]);
  expect(faults.filter((fault) => /invalid|expected|undefined|received/i.test(fault))).toEqual([]);
});

it("keeps a resumed pause in the inbox while its machine is away, though the task's agent has ended", async () => {
  const hub = await createHub('PostgreSQL');
  const vm = await hub.machine('vm');
  const ada = await hub.person('ada');
  const move = moveOf('pause', { task: 'bills' });
  const ending = { kind: 'end', instance: move.instance, leftovers: [] };
  await vm.report(launchOf(move.instance, { task: 'bills' }), { kind: 'move', move, holds: [] }, ending);
  await ada.call('POST /v1/let-go', { project, id: move.id, action: 'resume' });
  expect((await ada.call('GET /v1/inbox')).items).toMatchObject([{ id: move.id, isPending: true }]);
  const [{ summary }] = (await ada.call('GET /v1/history', { kind: 'resume' })).entries;
  expect(summary).toBe('resumed the work after the pause');
});
