// What the daemon tells its clients. `--json` prints these, so fields may be added but never removed or renamed.
// Times are ISO 8601. Text is as its author gave it: pass it through plain-text.ts before it reaches a terminal.
import type { HoldSpec, Match, Opacity, Step } from '../policy/types.ts';

export type InstanceState = 'running' | 'waiting' | 'paused' | 'locked' | 'archived' | 'ended';
export type MoveKind = 'clarify' | 'dissent' | 'pause' | 'decline' | 'archive' | 'flag' | 'revoke';

export type Author =
  | { kind: 'person'; user: string }
  | { kind: 'agent'; instance: string; agent: string }
  /** Adopted from the project's holds file; `name` is whom the file names. */
  | { kind: 'file'; name: string };

export interface HoldView extends HoldSpec {
  id: string;
  project: string;
  cwd: string;
  /** Exactly what is held, a line each. */
  summary: string[];
  reason?: string;
  by: Author;
  at: string;
  /** The move that placed it. */
  move?: string;
  /** `once` admits one action; `lifted` admits all until `liftedUntil`. */
  state: 'held' | 'once' | 'lifted' | 'released';
  liftedUntil?: string;
  upheld?: { at: string; text?: string };
  /** The holds file says that someone released it; it binds here until a person confirms. */
  releasedElsewhere?: { by: string; at: string };
  refusals: number;
}

export interface ProcessView {
  pid: number;
  command: string;
}

/** What a move did to the processes that it binds. */
export interface StopReport {
  killed: ProcessView[];
  frozen: ProcessView[];
  /** Left alone by a Clarify, or not stoppable. */
  running: ProcessView[];
  /** Commands handed to an outside service, which may still be running there. */
  handedOff: string[];
}

export interface MoveView {
  id: string;
  kind: MoveKind;
  project: string;
  task: string;
  instance: string;
  by: Author;
  at: string;
  text?: string;
  /** Clarify's options, or a flag's alternatives. */
  options: string[];
  /** For a Decline: only one way of working is refused. */
  approach: boolean;
  holds: string[];
  /** For an objection: 1 for the task's first, and the ones before it. */
  number?: number;
  earlier: { id: string; text?: string }[];
  report?: StopReport;
  /** Absent while it waits for a person. */
  resolution?: {
    how: 'answered' | 'resumed' | 'unlocked' | 'upheld' | 'released' | 'stopped' | 'overridden';
    at: string;
    text?: string;
  };
}

export interface InstanceView {
  id: string;
  state: InstanceState;
  project: string;
  cwd: string;
  task: string;
  taskName?: string;
  argv: string[];
  host?: string;
  enforce: 'gate' | 'text';
  effects: boolean;
  unattended: boolean;
  from?: string;
  startedAt: string;
  endedAt?: string;
  exit?: { code?: number; signal?: string };
  /** The move or the person that ended it. */
  endedBy?: MoveKind | 'stop' | 'fault';
  /** What was still running when it ended, and was ended with it. */
  leftovers: ProcessView[];
}

export interface CommandView {
  at: string;
  instance: string;
  pid: number;
  cwd: string;
  /** Secrets are masked. For a host's shell, the text that the model wrote. */
  command: string;
  refused?: boolean;
  housekeeping?: boolean;
}

export interface GitState {
  head?: string;
  branch?: string;
  /** Lines of `git status --porcelain`. */
  changes: string[];
}

export interface InstanceRecord {
  instance: InstanceView;
  note?: string;
  moves: MoveView[];
  holds: HoldView[];
  /** The latest ones; `log --commands` has all. */
  commands: CommandView[];
  commandCount: number;
  git?: GitState;
  transcript?: string;
}

export type Shown =
  | { kind: 'hold'; hold: HoldView; move?: MoveView }
  | { kind: 'move'; move: MoveView; holds: HoldView[] }
  | ({ kind: 'instance' } & InstanceRecord);

/** Each is the name of the request that carries it out; `once` is `release` with `once`. */
export type InboxAction = 'answer' | 'once' | 'release' | 'uphold' | 'resume' | 'unlock' | 'stop' | 'override';

/** One thing that waits for a person. Pass `id` to the request of any of its actions. */
export interface InboxItem {
  id: string;
  at: string;
  project: string;
  move?: MoveView;
  holds: HoldView[];
  instance?: InstanceView;
  actions: InboxAction[];
}

/** Something that the agent has not been told yet: an answer, or what a pause killed. `text` is ready to print. */
export interface Notice {
  id: string;
  text: string;
}

export interface Verdict {
  verdict: 'clear' | 'held' | 'opaque';
  matches: (Match & { hold: HoldView })[];
  opaque: Opacity[];
  tree?: Step[];
}

/** A journal record without its chain fields. The other fields depend on `kind`. */
export interface LogEntry {
  seq: number;
  id: string;
  at: string;
  kind: string;
  project?: string;
  instance?: string;
  /** The record in a sentence. */
  summary: string;
  [field: string]: unknown;
}

export interface Settings {
  /** A shell command that gets each event as JSON on stdin. */
  notify?: string;
  transcripts: boolean;
}
