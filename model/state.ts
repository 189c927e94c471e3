// What the journal's records add up to. Its things are plain data that name each other by id, and none is in two places.
import { isObjection } from './move-rules.ts';
import type { Releasable } from './pass.ts';
import type {
  Author,
  GitState,
  HostPart,
  PlacedHold,
  ProcessId,
  ProjectMark,
  RecordOf,
  RefusedAttempt,
  Resolution,
  StopReport,
  Whereabouts,
} from './records.ts';
import { type Lookup, Table } from './table.ts';
import { emptyWellness, type Wellness } from './wellness.ts';

/** How many attempts were refused, and the latest different ones, oldest first. */
export interface Refusals {
  refusals: number;
  refused?: RefusedAttempt[];
}

export interface Hold extends Refusals, Releasable {
  placed: PlacedHold;
  /** How many holds were placed before it. */
  order: number;
  project: string;
  by: Author;
  at: string;
  /** The move that placed it, or the hold that it replaces. */
  move?: string;
  /** Its own, else that move's text. */
  reason?: string;
  released?: { at: string; by: Author };
  /** `id` is the choice's, or else the record's. */
  upheld?: { id: string; at: string; text?: string; by: Author };
  /** Whether it has refused something since it was last upheld. */
  isRefusedAgain?: boolean;
  releasedElsewhere?: { by: string; at: string; seen: boolean };
  /** Whether it was dormant, and its subject has appeared since. */
  woke?: boolean;
  replacedBy?: string[];
}

export interface Move {
  made: Omit<RecordOf<'move'>, 'kind' | 'holds' | 'prompts'> &
    Pick<RecordOf<'hub-move'>['made'], 'line' | 'unattended'>;
  task: string;
  holds: string[];
  /** Present once the move is true. */
  report?: StopReport;
  resolution?: { how: Resolution; at: string; text?: string; option?: number };
  /** The instances that have been told of its resolution. */
  told: string[];
  resolvedBy?: Author;
  /** For an objection from elsewhere: the hub has said that the instance which made it has ended. */
  isMoverGone?: boolean;
  /** Its id at the hub, when another clone's copy has that one. */
  sharedAs?: string;
}

export type Ask = Omit<RecordOf<'ask'>, 'kind' | 'seq'>;

export interface Instance extends Refusals {
  id: string;
  launch: RecordOf<'launch'>;
  /** Its own, oldest first. */
  moves: string[];
  /** As of its latest move, refusal, ask or question. */
  lastSeen?: Whereabouts;
  supervisor?: ProcessId;
  stopped: boolean;
  stoppedBy?: Author;
  /** What its host has reported. */
  host: { parts: HostPart[]; conversations: string[]; question?: { id: string; at: string; text: string } };
  /** The latest work that its host's tools have started elsewhere. */
  handOffs?: string[];
  /** The holds that have refused it or given it a pass, and must forget it when it ends. */
  metHolds?: string[];
  git?: GitState;
  end?: RecordOf<'end'>;
}

interface KnownProject {
  mark: ProjectMark;
  /** The paths that it has had, oldest first. */
  formerly: string[];
}

export interface Task {
  id: string;
  project: string;
  name?: string;
  instances: string[];
  moves: string[];
  /** Those of its moves that are objections, and those whose resolution no instance has been told. */
  objections: string[];
  unheard: string[];
  /** Those that its instances have carried. */
  conversations: string[];
}

export interface Things {
  holds: Hold;
  moves: Move;
  instances: Instance;
  tasks: Task;
}

export type Kind = keyof Things;
export const KINDS: readonly Kind[] = ['moves', 'holds', 'instances', 'tasks'];

/** A folder has moved. */
export type Relocation = Pick<RecordOf<'moved'>, 'from' | 'to'>;

export interface Membership {
  hub: string;
  /** The project's name there. */
  name: string;
  /** The number of the record that joined it. No earlier record is sent. */
  seq: number;
  /** Whether it has ever had the hub's holds. */
  hasReached?: boolean;
  /** `sent` is the number of the last record that was dealt with. */
  down?: { since: string; sent: number };
}

interface TeamState {
  /** By project. */
  members: Map<string, Membership>;
  /** The hub that every project joins, but for those that a person has taken out. */
  all?: { hub: string; by: Author; except: string[] };
}

export interface State {
  holds: Table<Hold>;
  holdCount: number;
  /** The holds that are not released for good, by each project that lists them. */
  openHolds: Map<string, Set<string>>;
  moves: Table<Move>;
  /** Unresolved, oldest first. */
  openMoves: Set<string>;
  /** The attempts that wait for a person, oldest first. */
  asks: Ask[];
  instances: Table<Instance>;
  liveInstances: Set<string>;
  tasks: Table<Task>;
  /** By path: those that have had a hold or a move. */
  projects: Map<string, KnownProject>;
  /** Oldest first. A thing that was put away catches up with them when it is read. */
  relocations: Relocation[];
  wellness: Wellness;
  team: TeamState;
}

export function emptyState(): State {
  return {
    holds: new Table(),
    holdCount: 0,
    openHolds: new Map(),
    moves: new Table(),
    openMoves: new Set(),
    asks: [],
    instances: new Table(),
    liveInstances: new Set(),
    tasks: new Table(),
    projects: new Map(),
    relocations: [],
    wellness: emptyWellness(),
    team: { members: new Map() },
  };
}

/** Those of the ids that are there, in their order. */
export function lookUp<Thing>(things: Lookup<Thing>, ids: Iterable<string>): Thing[] {
  const found: Thing[] = [];
  for (const id of ids) {
    const thing = things.get(id);
    if (thing) found.push(thing);
  }
  return found;
}

export function openMoves(state: State): Move[] {
  return lookUp(state.moves, state.openMoves);
}

export function liveInstances(state: State): Instance[] {
  return lookUp(state.instances, state.liveInstances);
}

/** For a change. The task is made if it is new. */
export function editTask(state: State, id: string, project: string, name: string | undefined): Task {
  const lists = { instances: [], moves: [], objections: [], unheard: [], conversations: [] };
  const task = state.tasks.edit(id) ?? { id, project, name, ...lists };
  state.tasks.kept.set(id, task);
  return task;
}

export function keepMove(state: State, task: Task, move: Move): void {
  const { id } = move.made;
  state.moves.kept.set(id, move);
  task.moves.push(id);
  if (isObjection(move)) task.objections.push(id);
}

/** A task's moves, oldest first. Those that are over may be left out. */
export function movesOf(state: State, task: string): Move[] {
  return lookUp(state.moves.kept, state.tasks.get(task)?.moves ?? []);
}

/** All that the instance has made, oldest first. */
export function movesBy(state: State, instance: Instance): Move[] {
  return lookUp(state.moves, instance.moves);
}

/** A task's instances. Those that are over may be left out. */
export function instancesOf(state: State, task: string): Instance[] {
  return lookUp(state.instances.kept, state.tasks.get(task)?.instances ?? []);
}

export function isIdTaken(state: State, id: string): boolean {
  return [state.holds, state.moves, state.instances].some((things) => things.has(id)) || id.startsWith('built-in');
}

export function moveOfHold(state: State, { move }: Hold): Move | undefined {
  return move === undefined ? undefined : state.moves.get(move);
}

/** The holds that it placed, each followed by those that a person put in its place. */
export function holdsOfMove(state: State, move: Pick<Move, 'holds'>): Hold[] {
  const withReplacements = (id: string): Hold[] => {
    const hold = state.holds.get(id);
    return hold ? [hold, ...(hold.replacedBy ?? []).flatMap(withReplacements)] : [];
  };
  return move.holds.flatMap(withReplacements);
}
