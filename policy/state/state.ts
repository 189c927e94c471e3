// What the journal's records add up to. It is plain data: things name each other by id, and none is in two places.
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
} from './records.ts';
import { emptyWellness, type Wellness } from './wellness.ts';

/** How many attempts were refused, and the latest different ones, oldest first. */
export interface Refusals {
  refusals: number;
  refused?: RefusedAttempt[];
}

export interface Hold extends Refusals, Releasable {
  placed: PlacedHold;
  project: string;
  by: Author;
  at: string;
  /** The move that placed it, or the hold that it replaces. */
  move?: string;
  /** Its own, else that move's text. */
  reason?: string;
  released?: { at: string; by: Author };
  upheld?: { at: string; text?: string };
  releasedElsewhere?: { by: string; at: string; seen: boolean };
  /** Whether it was dormant, and its subject has appeared since. */
  woke?: boolean;
  replacedBy?: string[];
}

type MoveFacts =
  | 'id'
  | 'seq'
  | 'at'
  | 'project'
  | 'instance'
  | 'by'
  | 'move'
  | 'text'
  | 'options'
  | 'approach'
  | 'honor'
  | 'freeze'
  | 'unplaced';

export interface Move {
  made: Pick<RecordOf<'move'>, MoveFacts>;
  task: string;
  holds: string[];
  /** Present once the move is true. */
  report?: StopReport;
  resolution?: { how: Resolution; at: string; text?: string };
  /** The instances that have been told of its resolution. */
  told: string[];
  resolvedBy?: Author;
  /** Its id at the hub, when another clone's copy has that one. */
  sharedAs?: string;
}

export interface Instance extends Refusals {
  id: string;
  launch: RecordOf<'launch'>;
  /** The number of the last record that changed it. */
  lastSeq: number;
  supervisor?: ProcessId;
  stopped: boolean;
  /** What its host has reported. */
  host: { parts: HostPart[]; conversations: string[]; question?: { id: string; at: string; text: string } };
  git?: GitState;
  end?: RecordOf<'end'>;
}

/** What finds an instance, and its records in the journal. It is all that is kept of one that ended long ago. */
export interface InstanceSummary {
  id: string;
  task: string;
  taskName?: string;
  project: string;
  cwd: string;
  host?: string;
  conversations?: string[];
  endedAt?: string;
  firstSeq: number;
  lastSeq: number;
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
}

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
  holds: Map<string, Hold>;
  /** The holds that are not released for good, by each project that lists them. */
  openHolds: Map<string, Set<string>>;
  moves: Map<string, Move>;
  /** Unresolved, oldest first. */
  openMoves: Set<string>;
  /** The live ones, the latest to end, and those with an open move. The others are in `past`. */
  instances: Map<string, Instance>;
  past: Map<string, InstanceSummary>;
  /** In the order of their ends. */
  latestEnded: string[];
  liveInstances: Set<string>;
  tasks: Map<string, Task>;
  /** By path: those that have had a hold or a move. */
  projects: Map<string, KnownProject>;
  wellness: Wellness;
  team: TeamState;
}

export function emptyState(): State {
  return {
    holds: new Map(),
    openHolds: new Map(),
    moves: new Map(),
    openMoves: new Set(),
    instances: new Map(),
    past: new Map(),
    latestEnded: [],
    liveInstances: new Set(),
    tasks: new Map(),
    projects: new Map(),
    wellness: emptyWellness(),
    team: { members: new Map() },
  };
}

/** Those of the ids that the map has, in their order. */
export function lookUp<Thing>(things: Map<string, Thing>, ids: Iterable<string>): Thing[] {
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

/** A task that the state has dropped had no name and no moves, and its instances are past. */
export function taskOf(state: State, { launch }: Instance): Task {
  const { task: id, project, taskName: name } = launch;
  return state.tasks.get(id) ?? { id, project, name, instances: [], moves: [] };
}

/** A task's moves, oldest first. */
export function movesOf(state: State, task: string): Move[] {
  return lookUp(state.moves, state.tasks.get(task)?.moves ?? []);
}

/** A task's instances, but for the past ones. */
export function instancesOf(state: State, task: string): Instance[] {
  return lookUp(state.instances, state.tasks.get(task)?.instances ?? []);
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
