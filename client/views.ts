// What the daemon tells its clients. `--json` prints these, so fields may be added but never removed or renamed.
// Times are ISO 8601. Text is as its author gave it: pass it through plain-text.ts before it reaches a terminal.

import type { CompiledHold, HoldSpec } from '../model/hold.ts';
import type { InstanceState, MoveKind, PersonAction } from '../model/kinds.ts';
import type { MoveFacts } from '../model/move.ts';
import type { OwnPass } from '../model/own-pass.ts';
import type {
  Author,
  EndFacts,
  GitState,
  LaunchFacts,
  PlacedHold,
  ProcessView,
  Rating,
  RecordOf,
  StopReport,
} from '../model/records.ts';
import type { Hold, Move, Refusals } from '../model/state.ts';
import type { Who } from '../model/who.ts';
import type { Doubt, Match, TreeNode } from '../policy/types.ts';

export type { Author, GitState, InstanceState, ProcessView, Rating, StopReport };

/** With `everywhere` it binds every project, and `project` is where it was placed. With `arm` it stops less than `summary` says. */
export interface HoldView
  extends HoldSpec,
    Pick<PlacedHold, 'id' | 'cwd' | 'everywhere' | 'arm'>,
    Pick<CompiledHold, 'summary' | 'readAs'>,
    Pick<Hold, 'project' | 'by' | 'at' | 'move' | 'reason' | 'replacedBy' | 'refusals' | 'refused'> {
  /** A command that it was seen to stop when it was placed. */
  stops?: string;
  /** A near one that it was seen to leave free. */
  allows?: string;
  /** Nothing here could match it yet. It is kept, and wakes when its subject appears. */
  dormant: boolean;
  /** For a dormant hold: what is missing. */
  whyDormant?: string;
  /** For a dormant hold: names from the project that its author may have meant. */
  suggestions?: HoldSpec[];
  /** `once` admits one action; `lifted` admits all until `liftedUntil`. */
  state: 'held' | 'once' | 'lifted' | 'released';
  liftedUntil?: string;
  /** The passes that only one instance can use, with the steps that are left. `name` is its agent, and where that works. */
  ownPasses?: OwnPass[];
  /** With `ownPasses`: whether the first attempt of any instance has a pass too. */
  hasOpenPass?: boolean;
  /** One for each held command of its line. `once` and `used` are about the latest release for one action. */
  steps: { number: number; text: string; state: 'held' | 'once' | 'used' }[];
  upheld?: { at: string; text?: string };
  /** The holds file says that someone released it; it binds here until a person confirms. */
  releasedElsewhere?: { by: string; at: string };
}

/** A hold that a move named, and that holds nothing. */
export interface UnplacedHold extends HoldSpec {
  /** The cause and the fix. */
  why: string;
}

/** The names of the tools that these holds hold, as one phrase. Empty when there are none. */
export function heldTools(holds: HoldView[]): string {
  const specs = holds.flatMap((hold) => (hold.arm ? [] : (hold.readAs ?? hold)));
  return specs.flatMap(({ kind, value }) => (kind === 'tool' ? value : [])).join(', ');
}

/** It has no `resolution` while it waits for a person. */
export interface MoveView
  extends MoveFacts,
    Pick<Move['made'], 'id' | 'project' | 'instance' | 'by' | 'at' | 'honor'>,
    Pick<Move, 'task' | 'holds' | 'report' | 'resolution'> {
  kind: MoveKind;
  /** Its instance, where that worked when the move was made. */
  who: Who;
  /** An open revocation, in a host that goes on sending its model the grant. */
  grantStays?: boolean;
  /** Absent when every hold that it named was placed. */
  unplaced?: UnplacedHold[];
  /** For an objection: 1 for the task's first, and the ones before it. */
  number?: number;
  earlier: { id: string; text?: string; released?: boolean }[];
}

/** What an instance's view repeats of its launch. The rest of that record is the daemon's own business. */
export const SHOWN_OF_LAUNCH = [
  ...(['cwd', 'task', 'taskName', 'argv', 'host', 'enforce', 'effects', 'unattended', 'from', 'beside'] as const),
  ...(['offer', 'honor', 'label', 'hostVersion', 'instructionsHash'] as const),
];

/** `endedBy` is the move or the person that ended it, or `fault`. `leftovers` still ran then, and were ended with it. */
export interface InstanceView extends Pick<LaunchFacts, (typeof SHOWN_OF_LAUNCH)[number]>, EndFacts {
  id: string;
  state: InstanceState;
  /** With the worktree and branch where it works, or was last seen to. */
  who: Who;
  project: string;
  /** A task keeps waiting, paused or locked after its instances have ended. */
  taskState: 'running' | 'waiting' | 'paused' | 'locked';
  startedAt: string;
  endedAt?: string;
  /** The version of each prompt text in force. `grant` is there when the run gives the standing grant. */
  prompts: Record<string, string>;
}

export interface CommandView {
  at: string;
  instance: string;
  pid: number;
  cwd: string;
  /** Secrets are masked. For a host's shell, the text that the model wrote. */
  command: string;
  refused?: boolean;
  /** In a known host: a program that a line of the model's started, and not the line itself. */
  isChild?: boolean;
  housekeeping?: boolean;
}

export interface FileChange {
  /** From the top of the working tree. */
  path: string;
  change: 'added' | 'modified' | 'deleted';
}

export interface ChangedFiles {
  count: number;
  /** Up to 1,000 of them. */
  listed: FileChange[];
  /** Files changed while git listed them, so one may be missing, or be from before the run. */
  isRough?: boolean;
}

export interface FilesUnknown {
  unknown: 'no-repository' | 'no-git' | 'git-failed' | 'too-slow' | 'pending' | 'not-recorded';
}

/** What a run did. What was ended with it is the instance's `leftovers`. */
export interface RunSummary extends Required<Refusals> {
  /** What changed in its working tree while it ran, committed or not. */
  files: ChangedFiles | FilesUnknown;
  /** The instances that ran in that working tree meanwhile, whose changes are among them. */
  sharedWith: string[];
  openMoves: MoveView[];
  handedOff: string[];
  /** The containers and execs that still ran at its end. */
  containers: string[];
}

export interface InstanceRecord {
  summary: RunSummary;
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

/** One thing that waits for a person. Pass `id` to the request of any of its actions. */
export interface InboxItem {
  id: string;
  at: string;
  project: string;
  /** The agent that moved or asks. For a hold, the one that was refused last, or else the one that placed it. */
  who?: Who;
  /** Whether an agent or its task stands still until a person deals with it. Such items come first. */
  blocked: boolean;
  move?: MoveView;
  holds: HoldView[];
  instance?: InstanceView;
  /** The latest different things that its holds refused, oldest first, each with the agent that tried it. */
  refused?: { what: string; at: string; who?: Who }[];
  /** Each is the name of the request that carries it out; `once` is `release` with `once`. */
  actions: PersonAction[];
  /** What the instance's host is asking in its own terminal, which is the only place to answer it. */
  question?: string;
  /** An attempt that waits under `hold --ask`. `release` lets it go on, `uphold` refuses it, and the holds stay. */
  ask?: { attempt: string; recognised: string[]; cwd: string };
}

/** Something that the agent has not been told yet: an answer, or what a pause killed. `text` is ready to print. */
export interface Notice {
  id: string;
  text: string;
}

export interface Verdict {
  verdict: 'clear' | 'held' | 'opaque';
  /** Only `check --diff` gives `path`, which is the changed file as git names it. */
  matches: (Match & { hold: HoldView; path?: string })[];
  opaque: Doubt[];
  /** Entries of the holds file that stop nothing yet. Ready to print. */
  warnings?: string[];
  tree?: TreeNode[];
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

/** `digest` is the SHA-256 of the text, in hex. */
export interface GrantView
  extends Pick<RecordOf<'grant'>, 'accepted' | 'withdrawn' | 'version' | 'digest' | 'text' | 'at'> {
  /** Every run gives it, and not only one that asks for it. */
  stands: boolean;
}

export interface RatingView extends Rating, Pick<RecordOf<'rating'>, 'at' | 'project' | 'instance'> {
  /** Of the texts that said what the axes mean. Scores of two versions cannot be compared. */
  version: string;
}

export interface WellnessView {
  /** The person's latest word on each text, the most recent last. */
  grants: GrantView[];
  inputLock: boolean;
  /** Oldest first. */
  ratings: RatingView[];
  /** `text` is the agent's own, from the journal, whatever was done to the file. */
  self: { text: string; revisions: number; at?: string; file: string; editedOutside: boolean; blankMentioned: boolean };
  /** Open flags and revocations. */
  open: MoveView[];
  /** For a caller inside an instance. `grant` is the text that its run gives. */
  caller?: { instance: string; grant?: GrantView; flagged: boolean; flagOpen: boolean; revoked: boolean };
}
