// What `decide` is given, and what it gives back. A fact that costs something to learn is a function.
import type { Admission, Moment, ProcessId } from '../model/records.ts';
import type { Hold, State } from '../model/state.ts';
import type { HostProfile } from './callers/host-profile.ts';
import type { Role } from './callers/roles.ts';
import type { HoldSet } from './match/hold-set.ts';
import type {
  ActiveHold,
  Examination,
  ExamineOptions,
  Layer,
  Match,
  Reached,
  RunningProgram,
  Subject,
  World,
} from './types.ts';

/** One call, line or tool call, and who makes it. */
export interface Attempt extends Pick<ExamineOptions, 'explain' | 'inside' | 'hasWire' | 'missesReads'> {
  /** All that it would do, such as both ends of a rename. */
  subjects(): Subject[];
  /** A `foresight` only asks, and uses nothing up. What is `running` began before the holds in `newHolds` were placed. */
  layer: 'exec' | 'effect' | 'tool' | 'foresight' | 'running';
  newHolds?: string[];
  /** Which later execs will be judged, if not all: those of programs that are found on PATH, or none. */
  sees?: 'stand-ins' | 'nothing';
  /** For a tool: the layers of its subjects that nothing will judge again, so that they use up a pass now. */
  lastSeen?: Subject['layer'][];
  /** Set for a tool that runs outside the instance, where no later layer can resolve a doubt. */
  refusesDoubt?: boolean;
  /** For a host's tool: the work that it would start elsewhere, where no hold binds. */
  handOff?: string;
  /** Whether a tool call has already used a pass for this match, and the attempt may be that tool's work. */
  isHandedOn?(match: Match): boolean;
  /** The steps of a hold that a person has let this very attempt take, when it asked. */
  answered?(hold: Hold): number[];
  instance?: string;
  /** Its text, if the agent itself gave that to its shell. */
  line?(): string | undefined;
  /** The caller and its ancestors, nearest first. */
  lineage?(): ProcessId[];
  /** `runsBelow` gives the execs that the caller and its ancestors began with, outermost first. `isAgent` is whether it talks to the model. */
  caller?: { runsBelow(): Layer<'exec'>[]; isAgent(): boolean };
  /** How far an admission by this caller's effect may reach. */
  reach?(): Admission['reach'];
  /** Set for one request on the wire. A pass that it uses admits nothing after it. */
  isOneRequest?: boolean;
  /** The shells above an exec, nearest first, whose text may show what comes on its standard input. */
  shells?(): { argv: string[]; cwd: string }[];
  /** For a connection by a watched program: the matches for which it is watched. */
  watchedFor?(): Match[];
  /** Whether it is new work in an instance that may start none. */
  meetsStandstill?(): boolean;
  /** Whether its text or words do nothing but make moves. */
  isOnlyMoves?(): boolean;
  isMoveTool?: boolean;
  isHousekeeping?: boolean;
  /** The process that changes a file or connects. `callers` is it and its ancestors, while they are one program's. */
  process?: {
    file(): string;
    argv(): string[];
    cwd(): string;
    callers(): RunningProgram[];
    parent?(): RunningProgram | undefined;
  };
  /** Present in an instance of a known host. `made` are the files that the host has made for itself. */
  host?: {
    profile: HostProfile;
    role: Role;
    made: ReadonlySet<string>;
    isSandbox(): boolean;
    sessionLeader(): RunningProgram;
  };
}

export interface IndexedHolds {
  holds: ActiveHold[];
  set: HoldSet;
  hostnames: string[];
}

/** The holds that bind one actor: `own` wherever it acts, and `others`, by project, only in or on that project. */
export interface BindingHolds {
  own: IndexedHolds;
  others: Map<string, IndexedHolds>;
}

export interface Holds extends BindingHolds {
  /** Runs `examine` with the time and the thread that it needs. */
  examine(holds: IndexedHolds, subject: Subject, options: ExamineOptions): Promise<Examination>;
}

/** What persons have released. It is read only after the last wait. */
export interface Releases {
  state: Pick<State, 'holds'>;
  now(): Moment;
}

/** How the machine's folders make up projects. */
export interface Places {
  /** The working tree and project of each path that is reached. Files are left out unless `withFiles`. */
  locate(reached: Reached, withFiles: boolean): Promise<Map<string, { root: string; project: string }>>;
  /** The project, and those that take it in. */
  withEnclosing(project: string): string[];
  treesOf(project: string): string[];
  repositoryAt(folder: string): { root: string } | undefined;
  isBeingMade(tree: string): boolean;
  stateFolder: string;
}

/** An attempt, with all that it is decided by. */
export interface Case {
  attempt: Attempt;
  holds: Holds;
  releases: Releases;
  places: Places;
  world: World;
}

/** What an attempt uses up of one hold's pass. */
export interface PassUse {
  hold: Hold;
  match: Match;
  steps: number[];
  /** `steps`, parted into those that the instance's own pass covers and the rest. */
  ownSteps: number[];
  sharedSteps: number[];
  admission?: Admission;
}

export interface Decision extends Pick<Examination, 'doubts' | 'tree' | 'neverMatches'> {
  /**
   * Why the attempt is refused, or absent when it is allowed. An `untaken pass` is the team's, and must be taken at the
   * hub first. A `kept pass` is not spent on a program's cache, since the person meant it for something else. A
   * `hand-off` would start work that the holds in `refused` cannot bind.
   */
  refusal?: 'standstill' | 'held' | 'doubt' | 'untaken pass' | 'kept pass' | 'hand-off';
  /** Why holds do not apply to it, if they do not. */
  exemption?: 'move' | 'housekeeping' | 'host file' | 'harmless connection';
  refused: Match[];
  /** The index of the first subject that matched. */
  subject?: number;
  /** All that matched, refused or not. */
  matched: Match[];
  /** The matches that only a weaker arm keeps from being refused. */
  letThrough: Match[];
  /** What it uses up by going ahead. That must be on disk first. */
  uses: PassUse[];
  /** For an exec that may start: what refuses its connections to services and other hosts. */
  watched: Match[];
  /**
   * Set when a program made the call by itself. It does without a `cache`, as a search does without a file, and goes on
   * read-only after a `fallback`. It may or may not do without a file that a `scan` has come upon.
   */
  incidental?: 'cache' | 'fallback' | 'scan';
}
