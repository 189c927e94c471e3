// The state is the journal's replay: `apply` is the only code that changes it.
// A record about something unknown changes nothing, so that a journal with a damaged line still replays.

import { REFUSED_BY_PERSON } from './ask.ts';
import { isOpenMove, isPersonal } from './move-rules.ts';
import { withoutInstance } from './own-pass.ts';
import { endPass, grantOwnPass, grantPass, hear, hearOfOwnPass, refundPass, usePass } from './pass.ts';
import { applyToProjects, listedIn } from './projects.ts';
import type { Author, JournalRecord, RecordOf } from './records.ts';
import {
  editTask,
  type Hold,
  holdsOfMove,
  type Instance,
  keepMove,
  type Move,
  moveOfHold,
  movesOf,
  type Refusals,
  type State,
} from './state.ts';
import type { Table } from './table.ts';
import { applyToTeam } from './team.ts';
import { applyWellness } from './wellness.ts';
import { whoIs, whoName } from './who.ts';

const KEPT_HAND_OFFS = 20;
const KEPT_REFUSALS = 5;

function addHolds(state: State, record: RecordOf<'hold' | 'move'>, ownMove?: Move): void {
  const { project, by, at } = record;
  for (const placed of record.holds) {
    if (state.holds.has(placed.id)) continue;
    const elsewhere = placed.move === undefined ? undefined : state.moves.edit(placed.move);
    elsewhere?.holds.push(placed.id);
    const move = ownMove ?? elsewhere;
    const hold: Hold = {
      placed,
      order: state.holdCount++,
      project: placed.projects?.[0] ?? project,
      by,
      at,
      move: move?.made.id,
      reason: placed.reason ?? move?.made.text,
      refusals: 0,
    };
    state.holds.kept.set(placed.id, hold);
    for (const key of listedIn(placed, project))
      state.openHolds.set(key, (state.openHolds.get(key) ?? new Set<string>()).add(placed.id));
  }
}

function addReplacements(state: State, record: RecordOf<'hold'>): void {
  const replaced = record.replaces === undefined ? undefined : state.holds.edit(record.replaces);
  if (replaced) replaced.replacedBy = record.holds.map(({ id }) => id);
  addHolds(state, record, replaced && moveOfHold(state, replaced));
}

function resolve(state: State, move: Move | undefined, resolution: NonNullable<Move['resolution']>, by?: Author): void {
  if (!move || !state.openMoves.delete(move.made.id)) return;
  move.resolution = resolution;
  move.resolvedBy = by;
  if (resolution.how !== 'stopped' && move.told.length === 0) state.tasks.edit(move.task)?.unheard.push(move.made.id);
}

function tell(state: State, move: Move, instance: string): void {
  move.told.push(instance);
  const task = state.tasks.edit(move.task);
  if (task) task.unheard = task.unheard.filter((id) => id !== move.made.id);
}

/** Undefined unless the instance is live. */
function meet(state: State, id: string, hold: Hold): Instance | undefined {
  const instance = state.liveInstances.has(id) ? state.instances.edit(id) : undefined;
  if (instance) instance.metHolds = [...new Set(instance.metHolds).add(hold.placed.id)];
  return instance;
}

function release(state: State, hold: Hold, record: RecordOf<'release'>): void {
  if (record.holder !== undefined) {
    // The team's choice comes to every clone, and is a pass only in the holder's.
    const isElsewhere =
      record.choice !== undefined && state.instances.get(record.holder)?.launch.project !== hold.project;
    const holder = isElsewhere ? undefined : meet(state, record.holder, hold);
    if (holder) grantOwnPass(hold, record, holder.id, whoName(whoIs(holder)));
    if (record.choice !== undefined) hearOfOwnPass(hold, record.choice, isElsewhere);
    return;
  }
  grantPass(hold, record);
  if (record.once || record.until) return;
  hold.ownPasses = undefined;
  hold.released = { at: record.at, by: record.by };
  // What it matched is most of a long history's memory, and is never needed again.
  const { v, summary, holdsFiles, hostnames } = hold.placed.compiled;
  hold.placed.compiled = { v, summary, holdsFiles, hostnames };
  for (const open of state.openHolds.values()) open.delete(hold.placed.id);
  const move = moveOfHold(state, hold);
  if (move && holdsOfMove(state, move).every(({ released }) => released)) {
    resolve(state, move, { how: 'released', at: record.at }, record.by);
  }
}

function reread(hold: Hold, { compiled }: RecordOf<'reread'>): void {
  if (hold.released) return;
  // A pass names steps by number, and must not come to cover others.
  const hasOtherSteps = String(compiled.steps) !== String(hold.placed.compiled.steps);
  if (hasOtherSteps) hold.ownPasses = undefined;
  if (hold.pass && hasOtherSteps) {
    hold.pass = undefined;
    hold.liftedUntil = undefined;
  }
  hold.placed = { ...hold.placed, compiled };
}

function wake(hold: Hold): void {
  hold.woke = true;
}

function uphold(hold: Hold, { id, at, text, by, choice = id }: RecordOf<'uphold'>): void {
  hold.upheld = { id: choice, at, text, by };
  hold.isRefusedAgain = undefined;
  endPass(hold);
  hold.ownPasses = undefined;
  hear(hold, choice);
  if (hold.releasedElsewhere) hold.releasedElsewhere.seen = true;
}

function countRefusal(tally: Refusals, record: RecordOf<'refusal'>): void {
  const { at, instance, recognised: what, offered, worktree, branch } = record;
  const others = (tally.refused ?? []).filter((each) => each.what !== what || each.instance !== instance);
  const latest = { at, instance, what, worktree, branch, ...(offered && { offered }) };
  tally.refusals++;
  tally.refused = [...others, latest].slice(-KEPT_REFUSALS);
}

function refuse(state: State, hold: Hold, record: RecordOf<'refusal'>): void {
  countRefusal(hold, record);
  if (hold.upheld) hold.isRefusedAgain = true;
  if (meet(state, record.instance, hold))
    hold.refusedInstances = { ...hold.refusedInstances, [record.instance]: 'waits' };
}

function launch(state: State, record: RecordOf<'launch'>): void {
  const instance: Instance = {
    id: record.instance,
    launch: record,
    moves: [],
    stopped: false,
    refusals: 0,
    host: { parts: [], conversations: [] },
  };
  editTask(state, record.task, record.project, record.taskName).instances.push(instance.id);
  state.instances.kept.set(instance.id, instance);
  state.liveInstances.add(instance.id);
}

function addMove(state: State, record: RecordOf<'move'>): void {
  const { kind, holds, prompts, ...made } = record;
  const mover = state.instances.edit(made.instance);
  const task = mover && state.tasks.edit(mover.launch.task);
  const move = task && { made, task: task.id, holds: holds.map(({ id }) => id), told: [] };
  addHolds(state, record, move);
  if (!move) return;
  keepMove(state, task, move);
  mover.moves.push(made.id);
  if (isOpenMove(move)) state.openMoves.add(made.id);
}

function end(state: State, instance: Instance, record: RecordOf<'end'>): void {
  if (!state.liveInstances.delete(instance.id)) return;
  instance.end = record;
  edit(state.holds, instance.metHolds ?? [], (hold) => {
    hold.refusedInstances = withoutInstance(hold.refusedInstances, instance.id);
    hold.ownPasses = hold.ownPasses?.filter((pass) => pass.instance !== instance.id);
  });
  for (const move of movesOf(state, instance.launch.task)) {
    if (isPersonal(move) && move.made.instance === instance.id) resolve(state, move, { how: 'stopped', at: record.at });
  }
}

function checkIn(state: State, { host, launch }: Instance, { part, conversation }: RecordOf<'check-in'>): void {
  if (!host.parts.includes(part)) host.parts.push(part);
  for (const carried of [host.conversations, state.tasks.edit(launch.task)?.conversations ?? []])
    if (conversation && !carried.includes(conversation)) carried.push(conversation);
}

/** Changes those of the named things that are known. */
function edit<Thing>(things: Table<Thing>, ids: string | string[], change: (thing: Thing) => void): void {
  for (const id of typeof ids === 'string' ? [ids] : ids) {
    const thing = things.edit(id);
    if (thing) change(thing);
  }
}

type Applier<Kind extends JournalRecord['kind']> = (state: State, record: RecordOf<Kind>) => void;

const APPLIERS: { [Kind in JournalRecord['kind']]?: Applier<Kind> } = {
  hold: addReplacements,
  reread: ({ holds }, record) => edit(holds, record.hold, (hold) => reread(hold, record)),
  wake: ({ holds }, record) => edit(holds, record.hold, wake),
  attempt: ({ holds }, record) => edit(holds, record.holds, wake),
  release: (state, record) => edit(state.holds, record.hold, (hold) => release(state, hold, record)),
  admit: ({ holds }, record) => edit(holds, record.hold, (hold) => usePass(hold, record)),
  refund: ({ holds }, record) => edit(holds, record.hold, (hold) => refundPass(hold, record)),
  'released-elsewhere': ({ holds }, { hold: id, name: by, releasedAt: at }) =>
    edit(holds, id, (hold) => (hold.releasedElsewhere = { by, at, seen: false })),
  uphold(state, record) {
    const { holds, move, at, text, by } = record;
    edit(state.holds, holds, (hold) => uphold(hold, record));
    if (move !== undefined) resolve(state, state.moves.get(move), { how: 'upheld', at, text }, by);
  },
  refusal(state, record) {
    if (record.cause !== REFUSED_BY_PERSON) edit(state.holds, record.holds, (hold) => refuse(state, hold, record));
    edit(state.instances, record.instance, (instance) => countRefusal(instance, record));
  },
  ask(state, record) {
    state.asks = [...state.asks, record];
    edit(state.holds, record.holds, wake);
  },
  'ask-end'(state, { ask }) {
    state.asks = state.asks.filter(({ id }) => id !== ask);
  },

  launch,
  start: ({ instances }, { instance, supervisor }) => edit(instances, instance, (it) => (it.supervisor = supervisor)),
  stop: ({ instances }, { instance, by }) =>
    edit(instances, instance, (it) => Object.assign(it, { stopped: true, stoppedBy: by })),
  end: (state, record) => edit(state.instances, record.instance, (it) => end(state, it, record)),
  'check-in': (state, record) => edit(state.instances, record.instance, (it) => checkIn(state, it, record)),
  question: ({ instances }, { instance, id, at, text }) =>
    edit(instances, instance, ({ host }) => (host.question = text === undefined ? undefined : { id, at, text })),
  'hand-off': ({ instances }, { instance, what }) =>
    edit(instances, instance, (it) => (it.handOffs = [...(it.handOffs ?? []), what].slice(-KEPT_HAND_OFFS))),

  move: addMove,
  settle({ moves, instances }, { move: id, instance, report, git }) {
    edit(moves, id, (move) => (move.report = report));
    edit(instances, instance, (it) => (it.git = git ?? it.git));
  },
  resolve: (state, { moves, how, at, text, option, by }) =>
    edit(state.moves, moves, (move) => resolve(state, move, { how, at, text, option }, by)),
  delivered: (state, { moves, instance }) => edit(state.moves, moves, (move) => tell(state, move, instance)),
};

export function apply(state: State, record: JournalRecord): void {
  applyToProjects(state, record);
  if ('worktree' in record && record.worktree !== undefined) {
    const { instance, worktree, branch } = record;
    edit(state.instances, instance, (it) => (it.lastSeen = { worktree, branch }));
  }
  if (Object.hasOwn(APPLIERS, record.kind)) (APPLIERS[record.kind] as Applier<typeof record.kind>)(state, record);
  else {
    applyToTeam(state, record);
    applyWellness(state.wellness, record);
  }
}
