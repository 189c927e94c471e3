// The clients' protocol: one JSON object a line. Clients import only the types, which keeps zod out of their start-up.
//   request  {v, id, op, params, pid, expires, atTerminal}
//   reply    {id, ok: true, result} or {id, ok: false, error: {message, exit, code}}
//   event    {event, …}

import * as z from 'zod';
import { EXCEPTION_KINDS, HOLD_KINDS, MOVE_KINDS } from '../model/kinds.ts';
import type { Refusals } from '../model/state.ts';
import type { FailureFacts } from '../platform/failure.ts';
import { HONORS, OFFERS } from '../platform/pure/arms.ts';
import { type HubResults, type HubView, hubRequests } from './hub-requests.ts';
import type { Unread } from './relay-channel.ts';
import type {
  CommandView,
  GrantView,
  HoldView,
  InboxItem,
  InstanceView,
  LogEntry,
  MoveView,
  Notice,
  ProcessView,
  RatingView,
  RunSummary,
  Settings,
  Shown,
  StopReport,
  Verdict,
  WellnessView,
} from './views.ts';

const MAX_TEXT_LENGTH = 1 << 20;

const text = z.string().max(MAX_TEXT_LENGTH, 'is over 1 MB; shorten it, or name a file that has it');
const cwd = z.string().startsWith('/');
const env = z.record(z.string(), z.string());
const exception = z.strictObject({ kind: z.enum(EXCEPTION_KINDS), value: text });
/** An objection never asks. */
const objectionHold = z.strictObject({ kind: z.enum(HOLD_KINDS), value: text, except: z.array(exception).optional() });
const holdSpec = objectionHold.extend({ ask: z.boolean().optional() });
const target = { cwd, id: z.string().optional() };
const flag = z.boolean().optional();
const score = z.literal([1, 2, 3, 4, 5], 'must be a whole number from 1 to 5').optional();

export const envelope = z.object({
  v: z.number(),
  id: z.number(),
  op: z.string(),
  params: z.unknown(),
  /** Believed only on a system whose kernel cannot be asked. */
  pid: z.number().optional(),
  /** When the caller gives up, by each of `clocks`. */
  expires: z.tuple([z.number(), z.number()]).optional(),
  /** The reply is for a terminal, where a person may read the journal's text unmasked. */
  atTerminal: flag,
});

// Strict, so that an older daemon refuses an option that it would otherwise drop in silence.
export const requests = {
  ping: z.strictObject({}),
  /** The path of the project that this folder is in. */
  project: z.strictObject({ cwd }),
  status: z.strictObject({ cwd, all: flag }),
  list: z.strictObject({ cwd, released: flag }),
  show: z.strictObject(target),
  inbox: z.strictObject({}),
  /** Sends a `changed` event whenever the inbox may have changed. */
  watch: z.strictObject({}),
  /** Sends `log` or `commands` events, then the reply; with `follow`, events go on after it. */
  log: z.strictObject({
    cwd,
    all: flag,
    commands: flag,
    housekeeping: flag,
    instance: z.string().optional(),
    kinds: z.array(z.string()).optional(),
    since: z.iso.datetime().optional(),
    until: z.iso.datetime().optional(),
    follow: flag,
  }),
  verify: z.strictObject({}),
  check: z.strictObject({
    cwd,
    env,
    texts: z.array(z.string()),
    file: z.string().optional(),
    mode: z.enum(['check', 'step', 'gate']),
    base: z.string().optional(),
    /** A git ref. In the place of texts, the changes from its merge base to HEAD get one verdict. */
    diff: z.string().optional(),
    /** The texts are readings of one step, which runs if all are clear, as the last one reads. */
    willRun: flag,
    explain: flag,
  }),
  /** With `replace`, a person puts these in the place of that hold. They keep its reason and its move. */
  hold: z.strictObject({
    cwd,
    env,
    holds: z.array(holdSpec).min(1),
    reason: text.optional(),
    replace: z.string().optional(),
    /** They bind every project of this user. */
    everywhere: flag,
  }),
  /** For a person: what these holds would mean here. Nothing is placed. One that `isRule` must be a host's rule. */
  init: z.strictObject({ cwd, env, holds: z.array(holdSpec.extend({ isRule: flag })) }),

  /** Replies once the move is true. From a person, only `pause` is taken, with the `id` of an instance. */
  move: z.strictObject({
    ...target,
    env,
    kind: z.enum(MOVE_KINDS),
    text: text.optional(),
    options: z.array(text).optional(),
    holds: z.array(objectionHold).optional(),
    approach: flag,
    /** A person's pause that kills nothing. */
    freeze: flag,
  }),
  /** Replies when a person has dealt with the move. Closing the connection gives up the call, not the wait. */
  wait: z.strictObject({ move: z.string() }),
  /** The caller's instance and what it has not been told. A notice comes again until it is `delivered`. */
  contact: z.strictObject({}),
  /** For an idle agent: replies with its notices once one is a reason to go on. A later call ends it with none. */
  news: z.strictObject({}),
  delivered: z.strictObject({ notices: z.array(z.string()) }),
  /** A host's pre-tool hook. `env` is the hook's, sent where the daemon cannot read the agent's exactly. */
  tool: z.strictObject({ host: z.string(), payload: z.unknown(), env: env.optional() }),
  /** A stand-in of `--enforce text` asks whether the real program may start. */
  exec: z.strictObject({ cwd, env, path: z.string(), argv: z.array(z.string()) }),

  /** This connection becomes the instance's shim, and gets its `instance` events. */
  launch: z.strictObject({
    cwd,
    env,
    /** As the user typed it, and the file that its first word names. */
    argv: z.array(z.string()).min(1),
    path: z.string(),
    host: z.string().optional(),
    task: z.string().min(1).optional(),
    from: z.string().optional(),
    unattended: flag,
    enforce: z.enum(['gate', 'text']),
    effects: z.boolean(),
    /** A person at the terminal saw what blocks an unnamed launch, and chose to start a new task beside it. */
    confirmed: flag,
    /** The end of the run will ask for a summary. */
    willSummarize: flag,
    /** The command line only asks the host for its help or version, or manages it. */
    startsNoWork: flag,
    /** The agent's own id of an earlier conversation that this launch takes up again. */
    conversation: z.string().optional(),
    /** The version of the instructions that the agent gets. */
    instructions: z.string().optional(),
    /** Their text, of which a hash is recorded. */
    instructionsText: text.optional(),
    offer: z.enum(OFFERS).optional(),
    honor: z.enum(HONORS).optional(),
    label: text.optional(),
    hostVersion: text.optional(),
    /** The versions of the texts that come with the grant, which are recorded if the run gives it. */
    prompts: z.record(z.string(), z.string()).optional(),
    /** True asks for the accepted grant, and false leaves it out. Otherwise a grant that stands is given. */
    wellness: flag,
  }),
  /** The shim again, after the daemon was restarted. */
  attach: z.strictObject({ instance: z.string() }),
  /** Without a gate, the shim names the agent's process. */
  spawned: z.strictObject({ instance: z.string(), pid: z.number().int().positive() }),
  /** Without a gate, the shim says which programs have a stand-in now. */
  covered: z.strictObject({ instance: z.string(), programs: z.array(z.string()) }),
  /** The shim says that it carries a conversation for an editor, or that it will ask about each tool, as a hook does. */
  checkIn: z.strictObject({ instance: z.string(), part: z.enum(['editor', 'hook']), conversation: text.optional() }),
  /** A tool that runs in the shim's own process, where no later layer sees what it does. */
  ownTool: z.strictObject({
    instance: z.string(),
    cwd,
    name: text,
    command: text.optional(),
    writes: z.array(text),
    reads: z.array(text).optional(),
  }),
  /** `fault` says what broke when the gate did not report the end itself; the daemon then ends what is left. */
  finish: z.strictObject({
    instance: z.string(),
    code: z.number().optional(),
    signal: z.string().optional(),
    fault: z.string().optional(),
    withSummary: z.boolean().optional(),
  }),

  /** Takes `id`, `ids` or `all`. If one id is wrong, nothing is released. */
  release: z.strictObject({
    ...target,
    ids: z.array(z.string()).min(1).optional(),
    all: flag,
    once: flag,
    step: z.int().positive().optional(),
    /** Who gets the pass. By default the one live instance that was refused, if there is just one; else the first attempt. */
    instance: z.string().optional(),
    /** The instance at whose terminal the person chose. It gets the pass, unless only others wait for one. */
    terminalOf: z.string().optional(),
    forMs: z.number().positive().optional(),
  }),
  uphold: z.strictObject({ ...target, text: text.optional() }),
  upholdAll: z.strictObject({ cwd }),
  answer: z.strictObject({ ...target, text }),
  resume: z.strictObject({ ...target, text: text.optional() }),
  unlock: z.strictObject(target),
  stop: z.strictObject(target),
  /** `resolve` first resolves a merge conflict in the file. */
  export: z.strictObject({ cwd, resolve: flag }),
  prune: z.strictObject({ olderThanMs: z.number().nonnegative(), dryRun: flag }),
  /** Reads the settings, or changes those given. A `notify` of null removes it. */
  settings: z.strictObject({ notify: z.string().nullable().optional(), transcripts: flag }),
  /** A person has seen the journal's damage, and takes what is readable as the state. */
  acceptDamage: z.strictObject({}),
  shutdown: z.strictObject({}),

  /** A shim names its `instance`, and is told what a caller inside it would be. */
  wellness: z.strictObject({ instance: z.string().optional() }),
  /** A person's word on a grant text. Only the typed word AGREE accepts it; any other declines. */
  grant: z.strictObject({ version: z.string(), text: text.min(1), word: z.string() }),
  withdrawGrant: z.strictObject({}),
  override: z.strictObject({ ...target, word: z.string() }),
  inputLock: z.strictObject({ on: z.boolean() }),
  rate: z.strictObject({ friction: score, agency: score, clarity: score, cause: text.optional() }),
  writeSelf: z.strictObject({ text }),
  /** The agent has been told that its page is blank. */
  selfMentioned: z.strictObject({ instance: z.string().optional() }),
  /** From a host's own command: waits while the instance's shim finds out whether the person means it. */
  askKeyboard: z.strictObject({ action: z.enum(['accept', 'withdraw', 'override', 'lock on', 'lock off', 'new']) }),
  /** The shim's reply. `isUnasked` when the person typed no such command. */
  keyboardOutcome: z.strictObject({ id: z.string(), done: z.boolean(), text, isUnasked: flag }),
  /** The person has started a new conversation in this instance, which ends its flags and its revocation. */
  newConversation: z.strictObject({ instance: z.string() }),

  ...hubRequests,
};

export interface DaemonFacts {
  pid: number;
  version: string;
  home: string;
  startedAt: string;
  /** The daemon's program, and when it was installed. Absent once it is removed or replaced. */
  install?: { file: string; changedAt: number };
}

export interface Placed {
  holds: HoldView[];
  /** What was already doing the held thing. */
  report?: StopReport;
  /** Where a hold is not enforced, and the like. Ready to print. */
  warnings: string[];
}

/** What a proposed hold would mean. */
export interface Preview {
  /** Whether a hold of this name is open here, or was released by a person. */
  standing: 'new' | 'held' | 'released';
  summary: string[];
  whyDormant?: string;
  /** The places of those exceptions that it cannot have. The rest of the preview is without them. */
  unfit?: number[];
  /** Why it cannot be placed. */
  problem?: string;
  /** Among the commands of earlier runs: how many, and a few of them. */
  wouldRefuse: { count: number; commands: string[] };
}

/** What occurred in one instance. */
export interface Tally extends Refusals {
  moves: MoveView[];
  /** The holds of those moves. */
  holds: HoldView[];
}

interface ForTeam {
  /** In a project that has joined a hub: on which machines it is true. Ready to print. */
  warnings?: string[];
}

export type Launch =
  | {
      outcome: 'launched';
      instance: InstanceView;
      /** Where the transcript goes, unless transcripts are off. */
      transcript?: string;
      holds: HoldView[];
      /** Programs that need a stand-in under `--enforce text`. */
      programs: string[];
      /** Whether a hold that is open now has HTTPS read. */
      readsHttp: boolean;
      /** The earlier record and open objections, as text for the agent. */
      handover?: string;
      warnings: string[];
    }
  /** The caller is inside an instance already, so the command just runs. */
  | { outcome: 'joined'; instance: InstanceView }
  /** `confirmable` when a person at a terminal may be shown the blockers and asked. */
  | { outcome: 'refused'; message: string; blockers: InboxItem[]; confirmable: boolean };

/** The result of a request that is not listed is null. */
export type Results = Listed & Record<Exclude<Op, keyof Listed>, null>;

interface Listed extends HubResults {
  ping: DaemonFacts;
  project: string;
  /** `problems` are faults that the person must know of, ready to print. `faults` are those that are past events. */
  status: {
    daemon: DaemonFacts;
    instances: InstanceView[];
    waiting: InboxItem[];
    problems: string[];
    /** Of known hosts that run unsupervised. */
    warnings: string[];
    hubs?: HubView[];
    /** Connections of live instances that a hold may concern, and that went through without being read. */
    unread?: (Unread & { instance: string })[];
    faults: string[];
  };
  list: HoldView[];
  show: Shown;
  inbox: InboxItem[];
  verify: { ok: boolean; records: number; problems: string[] };
  check: Verdict[];
  /** `reads` are the servers at which the gate has connections read, so that no library does what is held. */
  hold: Placed & { replaced?: HoldView; reads?: string[] };
  /** `earlier` counts the commands of earlier runs that the holds were tried on. */
  init: { previews: Preview[]; earlier: { commands: number; isAll: boolean } };
  /** `message` says what happened, for the agent. `waits` when `wait` should follow. */
  move: Placed & { move: MoveView; message: string; waits: boolean; notices: Notice[] };
  wait: { move: MoveView; notices: Notice[] };
  contact: { instance?: InstanceView; holds: HoldView[]; open: MoveView[]; notices: Notice[] };
  news: Notice[];
  tool: { allowed: true; notices: Notice[] } | { allowed: false; message: string };
  exec: { allowed: true } | { allowed: false; message: string };
  launch: Launch;
  attach: InstanceEvent;
  ownTool: Listed['tool'];
  finish: {
    instance: InstanceView;
    leftovers: ProcessView[];
    move?: MoveView;
    tally: Tally;
    summary?: RunSummary;
  } & ForTeam;
  /** `attempt` is present when the choice was about a waiting attempt, and not about its holds. */
  release: { holds: HoldView[]; attempt?: string; warnings: string[] };
  uphold: { move?: MoveView; holds: HoldView[]; attempt?: string } & ForTeam;
  /** `left` stays in the inbox. `unknown`: whether an attempt waits on another machine. `other`: it takes no uphold. */
  upholdAll: {
    upheld: InboxItem[];
    left: { item: InboxItem; why: 'blocked' | 'released' | 'unknown' | 'other' }[];
    warnings: string[];
  };
  answer: { move: MoveView } & ForTeam;
  resume: { move: MoveView } & ForTeam;
  unlock: { move: MoveView } & ForTeam;
  stop: { instances: InstanceView[] } & ForTeam;
  export: { file: string; holds: number; warnings: string[] };
  prune: { instances: string[]; bytes: number };
  settings: Settings;
  acceptDamage: { accepted: string[] };
  shutdown: { pid: number; instances: number };
  wellness: WellnessView;
  grant: GrantView;
  /** `running` counts the live instances that began with the grant, and so keep it. */
  withdrawGrant: { withdrawn: boolean; running: number };
  override: { move: MoveView };
  inputLock: { on: boolean };
  rate: RatingView;
  writeSelf: { revision: number; bytes: number };
  askKeyboard: { done: boolean; text: string };
}

export type Envelope = z.infer<typeof envelope>;
export type Op = keyof typeof requests;
export type Params<O extends Op> = z.infer<(typeof requests)[O]>;

export type KeyboardAction = Params<'askKeyboard'>['action'];
export type KeyboardOutcome = Omit<Params<'keyboardOutcome'>, 'id'>;

export interface InstanceEvent {
  event: 'instance';
  instance: InstanceView;
  /** What this instance's task has waiting for a person, oldest first. */
  pending: InboxItem[];
  /** Programs that need a stand-in under `--enforce text`. */
  programs: string[];
  /** The agent has revoked consent and the person has turned the input lock on. */
  inputLocked: boolean;
  /** What the agent has not heard and would go on for, a sentence each, as the person would tell it. */
  untold?: string[];
}

export type DaemonEvent =
  | InstanceEvent
  /** For the shim to show the person: a fault, or a refusal that was not written to its caller. */
  | { event: 'alert'; level: 'fault' | 'refusal'; message: string }
  /** For the shim: start the instance's relay, unless it runs. */
  | { event: 'relay' }
  /** For the shim, which replies with `keyboardOutcome`. */
  | { event: 'keyboard'; id: string; action: KeyboardAction }
  | { event: 'changed' }
  | { event: 'log'; entries: LogEntry[] }
  | { event: 'commands'; commands: CommandView[] };

export type Reply = { id: number; ok: true; result: unknown } | { id: number; ok: false; error: FailureFacts };
