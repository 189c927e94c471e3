import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { holdFinder } from '../../daemon/holds-file/find.ts';
import { aliasOf } from '../../daemon/holds-file/identity.ts';
import { portableForm } from '../../daemon/holds-file/portable.ts';
import { Archive } from '../../daemon/journal/archive.ts';
import { fingerprint } from '../../daemon/journal/checksum.ts';
import { History } from '../../daemon/journal/history.ts';
import { Ledger } from '../../daemon/journal/ledger.ts';
import * as past from '../../daemon/requests/past.ts';
import { inbox, instanceView, moveView } from '../../daemon/requests/views.ts';
import { apply } from '../../model/apply.ts';
import { lockOn } from '../../model/continued.ts';
import { recordBody } from '../../model/records.ts';
import { rowsOf } from '../../model/rows.ts';
import { blockingMoves, untoldMoves } from '../../model/standing.ts';
import { emptyState, KINDS, liveInstances, lookUp } from '../../model/state.ts';
import { createWorld } from '../support/world.ts';
import { CONVERSATIONS, PROJECTS, recordMaker, TASK_NAMES } from './random-records.ts';

const BUILD = 'this build';
const json = (value) => JSON.parse(JSON.stringify(value));

function newHome() {
  const home = fs.mkdtempSync(join(tmpdir(), 'ah-snapshot-'));
  onTestFinished(() => fs.rmSync(home, { recursive: true }));
  return home;
}

async function snapshot(ledger) {
  ledger.note({ kind: 'fault', message: 'long enough for a snapshot to be due'.padEnd(140_000) });
  await ledger.save();
}

/** With everything in memory. */
function fullReplay(home) {
  const state = emptyState();
  for (const line of fs.readFileSync(join(home, 'journal.jsonl'), 'utf8').trim().split('\n')) {
    const { v, prev, hash, ...record } = JSON.parse(line);
    apply(state, record);
  }
  return { state, history: new History(state, new Archive('/nowhere')) };
}

const thingsIn = ({ state }, ids) =>
  json([rowsOf(state).next().value, KINDS.map((kind) => lookUp(state[kind], ids[kind]))]);

/** What requests and verdicts ask. */
async function answersOf(ledger, ids) {
  const { state } = ledger;
  const named = (candidates) => candidates.map((each) => [each.thing, each.project, each.label()]);
  const claude = { name: 'claude', startsAgent: () => true };
  const answers = [
    inbox(state),
    lookUp(state.moves, ids.moves).map((move) => moveView(state, move)),
    lookUp(state.instances, ids.instances).map((each) => instanceView(state, each)),
    liveInstances(state).map((each) => [
      blockingMoves(state, each),
      untoldMoves(state, each),
      lockOn(state, each, CONVERSATIONS[0]),
    ]),
    lookUp(state.holds, ids.holds).map((hold) => {
      const entry = { id: hold.placed.id, ...portableForm(hold) };
      // Only an open hold is exported, so a released one has no alias of a later path.
      const alias = hold.released && state.relocations.length > 0 ? 'none' : aliasOf(hold.project, entry);
      const find = holdFinder(ledger, hold.project);
      return [find(entry), find({ ...entry, id: alias })].map((found) => found?.placed.id);
    }),
    await past.lastEnded(ledger, 3, undefined),
  ];
  for (const project of [...PROJECTS, '/x/b']) {
    const isListed = (hold) => (hold.project === project || hold.placed.everywhere === true) && hold.placed.id;
    answers.push(
      await past.lastEnded(ledger, 2, project),
      await past.holdsEverIn(ledger, [project], isListed),
      named(await past.instancesMeant(ledger, project)),
      await past.tasksContinued(ledger, claude, 'latest', project),
      TASK_NAMES.map((name) => ledger.history.taskNamed(project, name)?.name),
    );
  }
  for (const id of [ids.holds[0], ids.moves[0], ids.instances[0]])
    for (const prefix of [1, 3, 6, 20].map((length) => id.slice(0, length)))
      answers.push(
        named(await past.holdsAndMovesStarting(ledger, prefix)),
        named(await past.instancesMeant(ledger, '/', prefix)),
      );
  for (const id of [...CONVERSATIONS, 'ses_', 'ses_01234'])
    answers.push(await past.carriersOf(ledger, id), await past.tasksContinued(ledger, claude, { id }, '/'));
  return json(answers);
}

function addRecords(ledger, maker, count, kinds = new Set()) {
  for (let made = 0; made < count; made++) {
    const body = recordBody.parse(maker.next());
    const stop = ledger.subscribe(maker.saw);
    ledger.note(json(body));
    stop();
    kinds.add(body.kind);
  }
}

test('a snapshot and the records after it equal a full replay, for every kind of record, cut anywhere', async () => {
  const kinds = new Set();
  const putAway = new Set();
  for (let seed = 1; seed <= Number(process.env.FUZZ_SCALE ?? 1) * 6; seed++) {
    const [home, maker] = [newHome(), recordMaker(seed)];
    let ledger = new Ledger(home, BUILD);
    for (let cut = 0; cut < 4; cut++) {
      addRecords(ledger, maker, 10 + (maker.number() % 70), kinds);
      const saving = snapshot(ledger);
      // Records come while it is being made, and the daemon may then be killed.
      for (let turn = 0; turn < 3; turn++) {
        addRecords(ledger, maker, maker.number() % 8, kinds);
        await new Promise(setImmediate);
      }
      await saving;
      if (maker.number() % 2) ledger = new Ledger(home, BUILD);
    }
    const whole = fullReplay(home);
    for (const each of [ledger, new Ledger(home, BUILD)]) {
      for (const kind of KINDS) if (each.state[kind].kept.size < whole.state[kind].kept.size) putAway.add(kind);
      expect(each.cache.saved, `seed ${seed}`).toBeDefined();
      expect(thingsIn(each, maker.ids), `seed ${seed}`).toEqual(thingsIn(whole, maker.ids));
      expect(await answersOf(each, maker.ids), `seed ${seed}`).toEqual(await answersOf(whole, maker.ids));
    }
  }
  expect(kinds).toEqual(new Set(recordBody.options.map(({ shape }) => shape.kind.value)));
  expect(putAway).toEqual(new Set(KINDS));
});

/** A state folder with a snapshot, and a few records after it. */
async function saved(seed = 100) {
  const [home, maker] = [newHome(), recordMaker(seed)];
  const ledger = new Ledger(home, BUILD);
  ledger.note({ kind: 'fault', message: 'first' });
  for (const kind of Array(10).fill(['launch', 'hold', 'refusal', 'release', 'end']).flat())
    ledger.note(json(maker.next(kind)));
  await snapshot(ledger);
  ledger.commit(json(maker.next('hold')));
  const edit = (name, change) => fs.writeFileSync(join(home, name), change(fs.readFileSync(join(home, name))));
  return { home, ledger, ids: maker.ids, edit };
}

const flipped = (bytes) => bytes.map((byte, at) => (at === bytes.length >> 1 ? byte ^ 1 : byte));
const halved = (bytes) => bytes.subarray(0, bytes.length >> 1);
const firstEdited = (bytes) => bytes.toString().replace('first', 'frist');

test.each(['snapshot', 'archive', 'archive.index'])(
  'a cache whose %s is changed, cut short or gone is not used',
  async (name) => {
    for (const change of [flipped, halved, undefined]) {
      const { home, ids, edit } = await saved();
      if (change) edit(`cache/${name}`, change);
      else fs.rmSync(join(home, 'cache', name));
      const ledger = new Ledger(home, BUILD);
      expect(ledger.cache.saved).toBeUndefined();
      expect(thingsIn(ledger, ids)).toEqual(thingsIn(fullReplay(home), ids));
      expect(ledger.damageReport()).toBeUndefined();
    }
  },
);

test('a snapshot serves a copied folder, but no other build, no other journal and no shorter one', async () => {
  const [{ home, ids, edit }, other] = [await saved(), await saved(101)];
  const copy = () => {
    const folder = newHome();
    fs.cpSync(home, folder, { recursive: true });
    return folder;
  };
  expect(new Ledger(copy(), BUILD).cache.saved).toBeDefined();
  expect(new Ledger(copy(), 'another build').cache.saved).toBeUndefined();

  fs.cpSync(join(home, 'cache'), join(other.home, 'cache'), { recursive: true });
  expect(thingsIn(new Ledger(other.home, BUILD), other.ids)).toEqual(thingsIn(fullReplay(other.home), other.ids));

  // As a backup from before the snapshot is put back.
  edit('journal.jsonl', (bytes) =>
    bytes
      .toString()
      .split(/(?<=\n)/)
      .slice(0, 4)
      .join(''),
  );
  fs.rmSync(join(home, 'journal.head'));
  expect(thingsIn(new Ledger(home, BUILD), ids)).toEqual(thingsIn(fullReplay(home), ids));
});

test.each(['stopped', 'running'])(
  'an edit before the snapshot, under a %s daemon, is found at the start',
  async (when) => {
    const { home, ledger, edit } = await saved();
    edit('journal.jsonl', firstEdited);
    if (when === 'running') await snapshot(ledger);
    const next = new Ledger(home, BUILD);
    expect([next.isIncomplete, next.damageReport()]).toEqual([true, expect.stringContaining('line 1 was changed')]);
    await snapshot(next);
    const again = new Ledger(home, BUILD);
    expect(again.isIncomplete).toBe(true);

    again.commit({ kind: 'accept-damage', accepted: [], by: { kind: 'person', user: 'dev' } });
    await snapshot(again);
    const accepted = new Ledger(home, BUILD);
    expect([accepted.damageReport(), accepted.cache.saved !== undefined]).toEqual([undefined, true]);
  },
);

/** Changes a file as a failing disk does, which leaves its times alone. */
function rot({ home, edit }, name, change, field) {
  edit(name, change);
  const now = fingerprint(fs.statSync(join(home, name)));
  edit('cache/stamp', (bytes) => JSON.stringify({ ...JSON.parse(bytes), [field]: now }));
}

test('damage that leaves no trace in the times is found after the start, and stops releases', async () => {
  const folder = await saved();
  rot(folder, 'journal.jsonl', firstEdited, 'journal');
  const ledger = new Ledger(folder.home, BUILD);
  expect(ledger.damageReport()).toBeUndefined();
  await ledger.audit();
  expect(() => ledger.requireIntact('nothing was released')).toThrow('line 1 was changed');
  expect(new Ledger(folder.home, BUILD).isIncomplete).toBe(true);
});

test('such damage in the archive is an error, never an answer, and the next start is whole', async () => {
  const folder = await saved();
  const { home, ids } = folder;
  rot(folder, 'cache/archive', flipped, 'archive');
  const ledger = new Ledger(home, BUILD);
  let isLost = false;
  ledger.onLost = () => (isLost = true);
  expect(() => thingsIn(ledger, ids)).toThrow('made again from the journal');
  expect(isLost).toBe(true);
  expect(thingsIn(new Ledger(home, BUILD), ids)).toEqual(thingsIn(fullReplay(home), ids));
});

test('records that are committed together are one stretch of the chain, and each listener sees them in turn', async () => {
  const { home, ledger } = await saved();
  const seen = [];
  ledger.subscribe(() => seen.push(ledger.state.wellness.inputLock));
  ledger.commitAll([true, false, true].map((on) => ({ kind: 'input-lock', on, by: { kind: 'person', user: 'dev' } })));
  expect(seen).toEqual([true, false, true]);
  const next = new Ledger(home, BUILD);
  expect([await next.journal.verify(), next.damageReport()]).toEqual([ledger.journal.lastSeq, undefined]);
});

test('a running daemon makes a snapshot, and after a kill every hold before and after it binds', async () => {
  const world = await createWorld();
  const commands = Array.from({ length: 300 }, (_, n) => `npm publish --tag v${n}`);
  const holds = commands.map((value, n) => ({ id: `hold-${n}`, kind: 'command', value, by: `dev${n % 7}` }));
  world.write('.agency-hold/holds.json', JSON.stringify({ version: 1, holds }));
  expect(await world.person.list()).toHaveLength(300);
  fs.rmSync(join(world.app, '.agency-hold'), { recursive: true });
  await expect.poll(() => fs.existsSync(join(world.state, 'cache/stamp'))).toBe(true);
  await world.cli('hold', 'git push');
  const snapshotOf = () => fs.statSync(join(world.state, 'cache/snapshot')).mtimeMs;
  const before = snapshotOf();
  process.kill(world.daemonPid(), 'SIGKILL');
  await world.endProcesses();
  expect((await world.json('list')).map(({ value }) => value).sort()).toEqual([...commands, 'git push'].sort());
  expect(snapshotOf()).toBe(before);
  expect((await world.cli('check', '--', commands[299])).code).toBe(1);
});
