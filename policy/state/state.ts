// The state is the journal's replay: `apply` is the only code that changes it.
// A record about something unknown changes nothing, so that a journal with a damaged line still replays.

import { grantPass, type Releasable, refundPass, setPass, usePass } from './pass.ts';
import { applyToProjects, type KnownProject, listedIn } from './projects.ts';
import type {
  Author,
  GitState,
  HostPart,
  JournalRecord,
  PlacedHold,
  ProcessId,
  RecordOf,
  Resolution,
  StopReport,
} from './records.ts';
import { applyWellness, emptyWellness, type Wellness } from './wellness.ts';

export interface Hold extends Releasable {
  placed: PlacedHold;
  project: string;
  by: Author;
  at: string;
  move?: Move;
  released?: { at: string; by: Author };
  upheld?: { at: string; text?: string };
  releasedElsewhere?: { by: string; at: string; seen: boolean };
  refusals: number;
  /** Whether it was dormant, and its subject has appeared since. */
  woke?: boolean;
  replacedBy?: string[];
}

export interface Move {
  made: RecordOf<'move'>;
  instance: Instance;
  /** Present once the move is true. */
  report?: StopReport;
  resolution?: { how: Resolution; at: string; text?: string };
  /** The instances that have been told of its resolution. */
  told: string[];
}

export interface Instance {
  id: string;
  launch: RecordOf<'launch'>;
  task: Task;
  supervisor?: ProcessId;
  stopped: boolean;
  /** What its host has reported. */
  host: { parts: HostPart[]; conversations: string[]; question?: { id: string; at: string; text: string } };
  git?: GitState;
  end?: RecordOf<'end'>;
}

export interface Task {
  id: string;
  project: string;
  name?: string;
  instances: Instance[];
  moves: Move[];
}

export interface State {
  holds: Map<string, Hold>;
  /** The holds that are not released for good, by each project that lists them. */
  openHolds: Map<string, Set<Hold>>;
  moves: Map<string, Move>;
  /** Unresolved, oldest first. */
  openMoves: Set<Move>;
  instances: Map<string, Instance>;
  liveInstances: Set<Instance>;
  tasks: Map<string, Task>;
  /** By path: those that have had a hold or a move. */
  projects: Map<string, KnownProject>;
  wellness: Wellness;
}

export function emptyState(): State {
  return {
    holds: new Map(),
    openHolds: new Map(),
    moves: new Map(),
    openMoves: new Set(),
    instances: new Map(),
    liveInstances: new Set(),
    tasks: new Map(),
    projects: new Map(),
    wellness: emptyWellness(),
  };
}

function addHolds(state: State, record: RecordOf<'hold' | 'move'>, move?: Move): void {
  const { project, by, at } = record;
  for (const placed of record.holds) {
    if (state.holds.has(placed.id)) continue;
    const hold: Hold = { placed, project: placed.projects?.[0] ?? project, by, at, move, once: false, refusals: 0 };
    state.holds.set(placed.id, hold);
    for (const key of listedIn(placed, project))
      state.openHolds.set(key, (state.openHolds.get(key) ?? new Set<Hold>()).add(hold));
  }
}

function addReplacements(state: State, record: RecordOf<'hold'>): void {
  const replaced = state.holds.get(record.replaces ?? '');
  if (replaced) replaced.replacedBy = record.holds.map(({ id }) => id);
  addHolds(state, record, replaced?.move);
}

/** The holds that it placed, each followed by those that a person put in its place. */
export function holdsOfMove(state: State, move: Move): Hold[] {
  const withReplacements = (id: string): Hold[] => {
    const hold = state.holds.get(id);
    return hold ? [hold, ...(hold.replacedBy ?? []).flatMap(withReplacements)] : [];
  };
  return move.made.holds.flatMap(({ id }) => withReplacements(id));
}

function resolve(state: State, move: Move | undefined, resolution: NonNullable<Move['resolution']>): void {
  if (move && state.openMoves.delete(move)) move.resolution = resolution;
}

function release(state: State, hold: Hold, record: RecordOf<'release'>): void {
  grantPass(hold, record);
  if (record.once || record.until) return;
  hold.released = { at: record.at, by: record.by };
  // What it matched is most of a long history's memory, and is never needed again.
  const { v, summary, holdsFiles, hostnames } = hold.placed.compiled;
  hold.placed.compiled = { v, summary, holdsFiles, hostnames };
  for (const open of state.openHolds.values()) open.delete(hold);
  if (hold.move && holdsOfMove(state, hold.move).every(({ released }) => released)) {
    resolve(state, hold.move, { how: 'released', at: record.at });
  }
}

function uphold(hold: Hold, { at, text }: RecordOf<'uphold'>): void {
  hold.upheld = { at, text };
  setPass(hold, undefined);
  hold.liftedUntil = undefined;
  if (hold.releasedElsewhere) hold.releasedElsewhere.seen = true;
}

function launch(state: State, record: RecordOf<'launch'>): void {
  const { project, taskName: name } = record;
  const task = state.tasks.get(record.task) ?? { id: record.task, project, name, instances: [], moves: [] };
  const instance: Instance = {
    id: record.instance,
    launch: record,
    task,
    stopped: false,
    host: { parts: [], conversations: [] },
  };
  task.instances.push(instance);
  state.tasks.set(task.id, task);
  state.instances.set(instance.id, instance);
  state.liveInstances.add(instance);
}

function addMove(state: State, record: RecordOf<'move'>): void {
  const instance = state.instances.get(record.instance);
  const move = instance && { made: record, instance, told: [] };
  addHolds(state, record, move);
  if (!move) return;
  state.moves.set(record.id, move);
  move.instance.task.moves.push(move);
  if (record.move !== 'archive') state.openMoves.add(move);
}

function end(state: State, instance: Instance, record: RecordOf<'end'>): void {
  if (!state.liveInstances.delete(instance)) return;
  instance.end = record;
  // A flag or a revocation is about one conversation, so a new instance starts clean.
  for (const move of instance.task.moves) {
    const personal = move.made.move === 'flag' || move.made.move === 'revoke';
    if (personal && move.instance === instance) resolve(state, move, { how: 'stopped', at: record.at });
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
  else if (record.kind === 'stop') instance.stopped = true;
  else if (record.kind === 'end') end(state, instance, record);
  else {
    const move = state.moves.get(record.move);
    if (move) move.report = record.report;
    instance.git = record.git ?? instance.git;
  }
}

function applyToHost({ host }: Instance, record: RecordOf<'check-in' | 'question'>): void {
  if (record.kind === 'question') {
    const { id, at, text } = record;
    host.question = text === undefined ? undefined : { id, at, text };
    return;
  }
  const { part, conversation } = record;
  if (!host.parts.includes(part)) host.parts.push(part);
  if (conversation && !host.conversations.includes(conversation)) host.conversations.push(conversation);
}

function each<Thing>(things: Map<string, Thing>, ids: string[], change: (thing: Thing) => void): void {
  for (const id of ids) {
    const thing = things.get(id);
    if (thing) change(thing);
  }
}

export function apply(state: State, record: JournalRecord): void {
  applyToProjects(state, record);
  switch (record.kind) {
    case 'hold':
      addReplacements(state, record);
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
      resolve(state, state.moves.get(record.move ?? ''), { how: 'upheld', at: record.at, text: record.text });
      break;
    case 'refusal':
      each(state.holds, record.holds, (hold) => hold.refusals++);
      break;
    case 'launch':
      launch(state, record);
      break;
    case 'start':
    case 'stop':
    case 'end':
    case 'settle':
      each(state.instances, [record.instance], (instance) => applyToInstance(state, instance, record));
      break;
    case 'check-in':
    case 'question':
      each(state.instances, [record.instance], (instance) => applyToHost(instance, record));
      break;
    case 'move':
      addMove(state, record);
      break;
    case 'resolve':
      each(state.moves, record.moves, (move) =>
        resolve(state, move, { how: record.how, at: record.at, text: record.text }),
      );
      break;
    case 'delivered':
      each(state.moves, record.moves, (move) => move.told.push(record.instance));
      break;
    default:
      applyWellness(state.wellness, record);
  }
}
