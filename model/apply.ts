// The state is the journal's replay: `apply` is the only code that changes it.
// A record about something unknown changes nothing, so that a journal with a damaged line still replays.

import { REFUSED_BY_PERSON } from './ask.ts';
import { isPersonal } from './move-rules.ts';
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
  tally.refusals++;
  tally.refused = [...others, { at, instance, what, worktree, branch, ...(offered && { offered }) }].slice(
    -KEPT_REFUSALS,
  );
}

function refuse(hold: Hold, record: RecordOf<'refusal'>): void {
  countRefusal(hold, record);
  if (hold.upheld) hold.isRefusedAgain = true;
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
  const { id, seq, at, project, instance, by, move: kind, text, options, approach, freeze, honor, unplaced } = record;
  const mover = state.instances.edit(instance);
  const task = mover && state.tasks.edit(mover.launch.task);
  const made = { id, seq, at, project, instance, by, move: kind, text, options, approach, freeze, honor, unplaced };
  const { worktree, branch } = record;
  const move = task && {
    made: { ...made, worktree, branch },
    task: task.id,
    holds: record.holds.map((hold) => hold.id),
    told: [],
  };
  addHolds(state, record, move);
  if (!move) return;
  keepMove(state, task, move);
  mover.moves.push(id);
  if (kind !== 'archive') state.openMoves.add(id);
}

function end(state: State, instance: Instance, record: RecordOf<'end'>): void {
  if (!state.liveInstances.delete(instance.id)) return;
  instance.end = record;
  each(state.holds, instance.metHolds ?? [], (hold) => {
    hold.refusedInstances = withoutInstance(hold.refusedInstances, instance.id);
    hold.ownPasses = hold.ownPasses?.filter((pass) => pass.instance !== instance.id);
  });
  for (const move of movesOf(state, instance.launch.task)) {
    if (isPersonal(move) && move.made.instance === instance.id) resolve(state, move, { how: 'stopped', at: record.at });
  }
}

function applyToHold(
  state: State,
  hold: Hold,
  record: RecordOf<'release' | 'admit' | 'refund' | 'released-elsewhere'>,
): void {
  if (record.kind === 'release') release(state, hold, record);
  else if (record.kind === 'released-elsewhere') {
    hold.releasedElsewhere = { by: record.name, at: record.releasedAt, seen: false };
  } else if (record.kind === 'admit') usePass(hold, record);
  else refundPass(hold, record);
}

function applyToInstance(
  state: State,
  instance: Instance,
  record: RecordOf<'start' | 'stop' | 'end' | 'settle'>,
): void {
  if (record.kind === 'start') instance.supervisor = record.supervisor;
  else if (record.kind === 'stop') Object.assign(instance, { stopped: true, stoppedBy: record.by });
  else if (record.kind === 'end') end(state, instance, record);
  else instance.git = record.git ?? instance.git;
}

function applyToHost(state: State, { host, launch }: Instance, record: RecordOf<'check-in' | 'question'>): void {
  if (record.kind === 'question') {
    const { id, at, text } = record;
    host.question = text === undefined ? undefined : { id, at, text };
    return;
  }
  const { part, conversation } = record;
  if (!host.parts.includes(part)) host.parts.push(part);
  for (const carried of [host.conversations, state.tasks.edit(launch.task)?.conversations ?? []])
    if (conversation && !carried.includes(conversation)) carried.push(conversation);
}

function each<Thing>(things: Table<Thing>, ids: string[], change: (thing: Thing) => void): void {
  for (const id of ids) {
    const thing = things.edit(id);
    if (thing) change(thing);
  }
}

export function apply(state: State, record: JournalRecord): void {
  applyToProjects(state, record);
  if ('worktree' in record && record.worktree !== undefined) {
    const { instance, worktree, branch } = record;
    each(state.instances, [instance], (seen) => (seen.lastSeen = { worktree, branch }));
  }
  switch (record.kind) {
    case 'hold':
      addReplacements(state, record);
      break;
    case 'reread':
      each(state.holds, [record.hold], (hold) => reread(hold, record));
      break;
    case 'wake':
      each(state.holds, [record.hold], (hold) => (hold.woke = true));
      break;
    case 'release':
    case 'admit':
    case 'refund':
    case 'released-elsewhere':
      each(state.holds, [record.hold], (hold) => applyToHold(state, hold, record));
      break;
    case 'uphold':
      each(state.holds, record.holds, (hold) => uphold(hold, record));
      resolve(
        state,
        record.move === undefined ? undefined : state.moves.get(record.move),
        { how: 'upheld', at: record.at, text: record.text },
        record.by,
      );
      break;
    case 'refusal':
      if (record.cause !== REFUSED_BY_PERSON) each(state.holds, record.holds, (hold) => refuse(hold, record));
      each(state.holds, record.cause === REFUSED_BY_PERSON ? [] : record.holds, (hold) => {
        if (meet(state, record.instance, hold))
          hold.refusedInstances = { ...hold.refusedInstances, [record.instance]: 'waits' };
      });
      each(state.instances, [record.instance], (instance) => countRefusal(instance, record));
      break;
    case 'attempt':
      each(state.holds, record.holds, (hold) => (hold.woke = true));
      break;
    case 'ask': {
      const { id, at, project, instance, holds, attempt, recognised, cwd, key, worktree, branch } = record;
      state.asks = [
        ...state.asks,
        { id, at, project, instance, holds, attempt, recognised, cwd, key, worktree, branch },
      ];
      each(state.holds, holds, (hold) => (hold.woke = true));
      break;
    }
    case 'ask-end':
      state.asks = state.asks.filter(({ id }) => id !== record.ask);
      break;
    case 'hand-off':
      each(state.instances, [record.instance], (instance) => {
        instance.handOffs = [...(instance.handOffs ?? []), record.what].slice(-KEPT_HAND_OFFS);
      });
      break;
    case 'launch':
      launch(state, record);
      break;
    case 'start':
    case 'stop':
    case 'end':
    case 'settle':
      if (record.kind === 'settle') each(state.moves, [record.move], (move) => (move.report = record.report));
      each(state.instances, [record.instance], (instance) => applyToInstance(state, instance, record));
      break;
    case 'check-in':
    case 'question':
      each(state.instances, [record.instance], (instance) => applyToHost(state, instance, record));
      break;
    case 'move':
      addMove(state, record);
      break;
    case 'resolve':
      each(state.moves, record.moves, (move) =>
        resolve(state, move, { how: record.how, at: record.at, text: record.text, option: record.option }, record.by),
      );
      break;
    case 'delivered':
      each(state.moves, record.moves, (move) => tell(state, move, record.instance));
      break;
    default:
      applyToTeam(state, record);
      applyWellness(state.wellness, record);
  }
}
