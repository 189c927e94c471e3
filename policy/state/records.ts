// What the journal stores. Every later release must read these, so a field may be added but never changed.
import type { CompiledHold, HoldSpec } from '../types.ts';

export type MoveKind = 'clarify' | 'dissent' | 'pause' | 'decline' | 'archive' | 'flag' | 'revoke';
export type Resolution = 'answered' | 'resumed' | 'unlocked' | 'upheld' | 'released' | 'stopped' | 'overridden';

export type Author =
  | { kind: 'person'; user: string }
  | { kind: 'agent'; instance: string; agent: string }
  /** Adopted from the project's holds file; `name` is whom the file names. */
  | { kind: 'file'; name: string };

/** A pid may be reused; a pid with its start time names one process. */
export interface ProcessId {
  pid: number;
  start: number;
}

export interface ProcessView {
  pid: number;
  command: string;
}

/** What a move or a hold did to the processes that it binds. */
export interface StopReport {
  killed: ProcessView[];
  frozen: ProcessView[];
  /** Left alone by a Clarify, or not stoppable. */
  running: ProcessView[];
  /** Commands handed to an outside service, which may still be running there. */
  handedOff: string[];
}

export interface GitState {
  head?: string;
  branch?: string;
  /** Lines of `git status --porcelain`. */
  changes: string[];
}

export interface PlacedHold extends HoldSpec {
  id: string;
  cwd: string;
  /** The working tree in which it was given. */
  root: string;
  compiled: CompiledHold;
  reason?: string;
  /** The projects that it binds, its own first, when that is not just the record's. */
  projects?: string[];
  everywhere?: boolean;
}

/** What tells a project's folder from another, wherever it is. */
export interface ProjectMark {
  /** Of the git folder, else of the folder itself. A rename keeps it. */
  inode: string;
  /** Kept in the git folder, so a move to another file system keeps it too. */
  token?: string;
  /** A digest of its origin's URL. */
  origin?: string;
}

/** A moment by two clocks, so that setting one of them cannot stretch a release. */
export interface Moment {
  at: string;
  boot: string;
  uptimeMs: number;
}

/**
 * Who may go on after `release --once`. `tree`: the process and its descendants. `moment`: a long-lived process, for
 * the few calls of one edit. `redirect`: a shell, for the command whose output it has just opened.
 */
export interface Admission {
  process: ProcessId;
  reach: 'tree' | 'moment' | 'redirect';
  since: Moment;
  /** Whether a failure of the process means that the action did not happen. */
  retriable?: boolean;
}

export interface LaunchFacts {
  /** Present when the project's folder is new to the journal. */
  mark?: ProjectMark;
  task: string;
  taskName?: string;
  cwd: string;
  root: string;
  argv: string[];
  host?: string;
  enforce: 'gate' | 'text';
  effects: boolean;
  unattended: boolean;
  from?: string;
  shim: ProcessId;
  boot: string;
  /** The host's own folders, which stay writable in every state. */
  stateFolders: string[];
  /** The terminal that the shim reads the person's answers from. */
  terminal: { tmuxPane?: string; tmuxSocket?: string; screenSession?: string };
  /** The version of each prompt text in force. */
  prompts?: Record<string, string>;
}

export interface EndFacts {
  exit?: { code?: number; signal?: string };
  endedBy?: MoveKind | 'stop' | 'fault';
  leftovers: ProcessView[];
  fault?: string;
}

export interface MoveFacts {
  move: MoveKind;
  text?: string;
  options: string[];
  approach: boolean;
  holds: PlacedHold[];
  /** The holds that it named and that hold nothing, each with the cause. */
  unplaced?: (HoldSpec & { why: string })[];
  by: Author;
  prompts?: Record<string, string>;
}

export interface Rating {
  friction?: number;
  agency?: number;
  clarity?: number;
  cause?: string;
}

/** What a host reaches us through: its hook, and its list of tools. */
export type HostPart = 'hook' | 'tools';

interface InInstance {
  project: string;
  instance: string;
}

export type RecordBody =
  /** `replaces` only links them to that hold and its move. A release of its own follows. */
  | { kind: 'hold'; project: string; holds: PlacedHold[]; by: Author; replaces?: string; mark?: ProjectMark }
  /** The subject of a dormant hold has appeared. */
  | { kind: 'wake'; project: string; hold: string }
  /** With `step`, `once` is for that step alone. */
  | { kind: 'release'; project: string; hold: string; by: Author; once?: boolean; step?: number; until?: Moment }
  | { kind: 'released-elsewhere'; project: string; hold: string; name: string; releasedAt: string }
  | { kind: 'uphold'; project: string; holds: string[]; move?: string; text?: string; by: Author }
  /** Without `steps`, it uses up all of them. */
  | ({ kind: 'admit'; hold: string; recognised: string; steps?: number[]; admission?: Admission } & InInstance)
  /** The attempt of that `admit` record failed with this exit code, and has used nothing up. */
  | ({ kind: 'refund'; hold: string; admit: string; code: number } & InInstance)
  | ({ kind: 'refusal'; holds: string[]; layer: string; recognised: string; cause?: string } & InInstance)
  | { kind: 'denied'; project?: string; instance?: string; request: string }
  | ({ kind: 'launch' } & LaunchFacts & InInstance)
  /** `supervisor` is the gate, or the agent itself where there is none: its descendants are the instance. */
  | ({ kind: 'start'; supervisor: ProcessId } & InInstance)
  | ({ kind: 'end' } & EndFacts & InInstance)
  | ({ kind: 'move' } & MoveFacts & InInstance)
  /** The move has become true. */
  | ({ kind: 'settle'; move: string; report: StopReport; git?: GitState } & InInstance)
  | ({ kind: 'resolve'; moves: string[]; how: Resolution; text?: string; by: Author } & InInstance)
  | ({ kind: 'stop'; by: Author } & InInstance)
  /** A part of the host has made its first call, or has named another conversation. */
  | ({ kind: 'check-in'; part: HostPart; conversation?: string } & InInstance)
  /** The host has asked the person something in its own terminal. Without `text`, it waits no longer. */
  | ({ kind: 'question'; text?: string } & InInstance)
  | ({ kind: 'delivered'; moves: string[] } & InInstance)
  | { kind: 'project'; project: string; mark: ProjectMark }
  /** The folder `from`, which is the project's or one above it, is now `to`. `project` is the new path. */
  | { kind: 'moved'; project: string; from: string; to: string }
  | { kind: 'prune'; instances: string[]; by: Author }
  | { kind: 'settings'; changed: string[]; by: Author }
  | { kind: 'fault'; project?: string; instance?: string; message: string }
  | { kind: 'accept-damage'; accepted: string[]; by: Author }
  | { kind: 'grant'; accepted: boolean; version: string; digest: string; text: string; by: Author }
  | { kind: 'input-lock'; on: boolean; by: Author }
  | ({ kind: 'rating'; rating: Rating; prompts?: Record<string, string> } & InInstance)
  | ({
      kind: 'self';
      text: string;
      flagOpen: boolean;
      revoked: boolean;
      rating?: Rating;
      prompts?: Record<string, string>;
    } & InInstance)
  | ({ kind: 'self-mentioned' } & InInstance);

export type JournalRecord = RecordBody & { seq: number; id: string; at: string };
export type RecordOf<Kind extends RecordBody['kind']> = Extract<JournalRecord, { kind: Kind }>;
