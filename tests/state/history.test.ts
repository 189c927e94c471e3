import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { seal } from '../../daemon/journal/chain.ts';
import { apply } from '../../model/apply.ts';
import { recordBody } from '../../model/records.ts';
import { fillFromRows, rowsOf } from '../../model/rows.ts';
import { emptyState } from '../../model/state.ts';
import { journalOf } from '../support/puppet.ts';
import { createWorld, projectRoot } from '../support/world.ts';

const fixtures = join(projectRoot, 'fixtures');
const released = fs
  .readdirSync(fixtures, { recursive: true })
  .filter((name) => /journal[^/]*\.jsonl$/.test(name))
  .map((name) => [name, fs.readFileSync(join(fixtures, name), 'utf8').trim().split('\n').map(JSON.parse)]);

function replay(records, state = emptyState()) {
  for (const record of structuredClone(records)) apply(state, record);
  return state;
}

const jsonOf = (state) => JSON.parse(JSON.stringify([...rowsOf(state)]));

/** The paths at which an object is met for the second time. */
function sharedIn(value, path = 'state', seen = new Set()) {
  if (typeof value !== 'object' || value === null) return [];
  if (seen.has(value)) return [path];
  seen.add(value);
  const entries = value instanceof Map || value instanceof Set ? [...value.entries()] : Object.entries(value);
  // An author is a value that never changes, so the holds of one record may share it.
  return entries.flatMap(([key, each]) => (key === 'by' ? [] : sharedIn(each, `${path}.${key}`, seen)));
}

test.each(released)('every record of %s fits its schema, and its state is plain data', (_, records) => {
  for (const { v, seq, id, at, prev, hash, ...body } of records) expect(recordBody.parse(body)).toEqual(body);
  const whole = replay(records);
  expect(sharedIn(whole)).toEqual([]);
  for (const cut of [0.25, 0.5, 0.75].map((share) => Math.floor(records.length * share))) {
    const copy = emptyState();
    fillFromRows(copy, jsonOf(replay(records.slice(0, cut))));
    expect(jsonOf(replay(records.slice(cut), copy))).toEqual(jsonOf(whole));
  }
});

/** Adds runs of another project, and a record of a later release, as if they had happened since. */
function addHistory(world, runs) {
  const records = journalOf(world);
  const model = ['launch', 'end'].map((kind) => records.find((record) => record.kind === kind));
  const others = Array.from({ length: runs }, (_, run) =>
    model.map(({ v, prev, hash, mark, taskName, ...record }) => ({
      ...record,
      project: '/elsewhere',
      instance: `other-${records.length + run}`,
      task: `task-${records.length + run}`,
    })),
  );
  let last = records.at(-1);
  for (const body of [...others.flat(), { id: 'later', at: last.at, kind: 'from-a-later-release' }]) {
    const { seq: _, ...rest } = body;
    const { line, link } = seal({ seq: last.seq + 1, ...rest }, last.hash);
    fs.appendFileSync(join(world.state, 'journal.jsonl'), line);
    last = link;
  }
}

test('instances that have ended leave the state, and read as they did', async () => {
  const world = await createWorld();
  await world.agent('true');
  await world.cli('daemon', 'stop');
  addHistory(world, 400);
  await world.agent("agency-hold dissent unsafe --hold 'git push'; touch new; agency-hold archive 'half done'");
  await world.cli('uphold');
  await world.agent("agency-hold dissent 'still open'");
  const ids = (await world.json('status')).instances.map(({ id }) => id);
  const read = async () => ({
    shown: await Promise.all(ids.map((id) => world.json('show', id))),
    status: (await world.json('status')).instances,
    inbox: await world.json('inbox'),
    log: (await world.cli('log', '--instance', ids[1])).stdout,
    commands: (await world.cli('log', '--commands', '--json')).stdout,
  });
  const before = await read();
  expect(before.shown[1]).toMatchObject({ note: 'half done', git: { changes: ['?? new'] } });
  await world.cli('daemon', 'stop');
  addHistory(world, 400);

  expect(await read()).toEqual(before);
  const snapshot = world.read(join(world.state, 'cache/snapshot'));
  expect(ids.map((id) => snapshot.includes(`["instances","${id}"`))).toEqual([false, false, true]);
  expect(snapshot).not.toContain('other-');
  expect((await world.cli('log', '--all')).stdout).toContain('does not know');

  await world.agent('git push; agency-hold dissent again', ['--from', ids[1]]);
  expect((await world.json('inbox')).at(-1).move).toMatchObject({ number: 2, earlier: [{ text: 'unsafe' }] });
  expect(await world.pushed()).toBe(false);
  for (const record of journalOf(world).filter(({ id }) => id !== 'later')) recordBody.parse(record);
});
