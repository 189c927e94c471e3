// What a hub tells machines and people. Text is as its author gave it. Fields may be added, but never removed.
import * as z from 'zod';
import {
  author,
  exceptions,
  id,
  instanceState,
  portableHold,
  portableInstance,
  portableMove,
  projectName,
  resolution,
  stopReport,
  time,
  waitingAttempt,
  whereabouts,
} from './events.ts';

export const role = z.enum(['viewer', 'member', 'admin']);
/** By project. `*` stands for every project that is not named. */
export const roles = z.record(z.union([projectName, z.literal('*')]), role);
export const action = z.enum(['answer', 'once', 'release', 'uphold', 'resume', 'unlock', 'stop']);

const machineRef = z.object({ id, name: z.string() });
export const presence = machineRef.extend({
  online: z.boolean(),
  seenAt: time.optional(),
  /** It no longer follows the project, so what the hub last heard from it may be out of date for good. */
  gone: z.enum(['revoked', 'left']).optional(),
  /** It is a runner that is taken to have left, since it has long been silent. */
  mayReturn: z.boolean().optional(),
  isPutAway: z.boolean().optional(),
});

/** Which agent something is about. */
const who = z.object({
  agent: z.string(),
  instance: id,
  task: z.string().optional(),
  ...whereabouts,
  machine: z.string().optional(),
});

/** Counted from 1. */
export const steps = z.array(z.int());
/** `option` is the number of the option that an answer picked. */
const words = { text: z.string().optional(), option: z.int().optional() };

/** What a signed-in person did. */
const choice = z.object({
  id,
  action: z.enum([...action.options, 'lift', 'replace']),
  by: z.string(),
  at: time,
  ...words,
});

/** A pass that only this instance can use. `name` is its agent, and where that works. */
const ownPass = z.object({ instance: id, name: z.string(), steps });

/** A machine says that a hold or move was let go there. It frees no other machine until a person confirms it. */
const claim = z.object({
  machine: machineRef,
  by: author,
  at: time,
  how: resolution,
  ...words,
  /** The steps that may each happen once there. With neither this nor `until`, a release is for good. */
  steps: steps.optional(),
  /** Present when `steps` are for these instances alone. */
  passes: z.array(ownPass).optional(),
  /** By the hub's clock. */
  until: time.optional(),
  /** A person has upheld the hold or move since. That cannot undo what the machine did for good. */
  isTurnedDown: z.boolean().optional(),
});

const item = {
  project: projectName,
  by: author,
  /** Where it was made. Absent for a hold that was placed at the hub. */
  machine: machineRef.optional(),
  /** One for each machine on which it was let go. `claim` is the first of them that waits for a person. */
  claims: z.array(claim).optional(),
  claim: claim.optional(),
  /** The latest one. Name its id as `after`, and a choice fails if someone else's came first. */
  choice: choice.optional(),
};

export const teamHold = portableHold.omit({ origin: true }).extend({
  ...item,
  /** The machine that brought it back to a hub that had lost it. `by` and `machine` are then that one's word. */
  restoredBy: machineRef.optional(),
  released: choice.optional(),
  replacedBy: z.array(id).optional(),
  /** One pass for the whole team. A machine must take it at the hub before it uses it. */
  pass: choice
    .extend({
      step: z.int().optional(),
      /** The steps on offer, unless that is all of them. With `takenBy`, the last ones, which that machine took. */
      steps: steps.optional(),
      until: time.optional(),
      /** The steps that were taken while others stayed on offer. */
      shares: z.array(z.object({ machine: machineRef, attempt: id, steps })).optional(),
      takenBy: machineRef.optional(),
      attempt: id.optional(),
      /** The steps that the machine which took it may still run, such as a push that was rejected. */
      open: steps.optional(),
    })
    .optional(),
  /** No machine takes these at the hub. Each ends with its instance. */
  ownPasses: z
    .array(choice.extend({ ...ownPass.shape, step: z.int().optional(), until: time.optional(), used: steps }))
    .optional(),
  /** The live instances that it has refused. One is `served` once it has got or used a pass since. */
  refusedInstances: z.record(id, z.enum(['waits', 'served'])).optional(),
  lifted: choice.extend({ step: z.int().optional(), until: time }).optional(),
  /** The latest uphold. A `pass` or `lifted` beside it came later. `isTeams` when a signed-in person gave it. */
  upheld: z
    .object({
      id: id.optional(),
      by: z.string(),
      at: time,
      text: z.string().optional(),
      isTeams: z.boolean().optional(),
    })
    .optional(),
  refusals: z.int(),
  /** The agent that it refused last. Absent if that attempt was made outside every instance. */
  lastRefused: who.optional(),
  /** The exceptions of which each would have let its latest refused attempt through. */
  offers: exceptions.optional(),
  /** Whether it has refused something since it was last upheld. */
  isRefusedAgain: z.boolean().optional(),
  /** For the team as a whole, when this was read. Machines are not sent it. */
  standing: z.enum(['held', 'once', 'lifted', 'released']).optional(),
});

const ending = z.object({ how: resolution, by: z.string(), at: time, ...words });

const teamMove = portableMove.extend({
  ...item,
  machine: machineRef,
  /** Present once the move is true on its own machine. */
  report: stopReport.optional(),
  /** Whether some agent has been told how it was resolved. */
  isTold: z.boolean().optional(),
  /** For an objection in a named task: its instance has ended untold, so the task's other instances are to be told. */
  isMoverGone: z.boolean().optional(),
  /** `isTeams` when a signed-in person gave it. Any other ends nothing on another machine. */
  resolution: ending.extend({ isTeams: z.boolean() }).optional(),
  /** How it was ended on the machine that has its instance, before any choice of the team's got there. */
  applied: ending.optional(),
  /** The team's choice that came too late for that machine, whose agent got `applied` instead. */
  lost: choice.optional(),
});

/** A verdict, as far as it can leave a machine. */
const tried = z.object({
  verdict: z.enum(['clear', 'held', 'opaque']),
  findings: z.array(z.object({ hold: id.optional(), text: z.string().max(2000) })).max(100),
});

export const orderOutcome = z.object({ error: z.string().max(2000).optional(), tried: tried.optional() });

/** A person's request to one machine. It is done when that machine gives its outcome. */
export const order = z.object({
  id,
  project: projectName,
  machine: machineRef,
  kind: z.enum(['pause', 'stop', 'check', 'release', 'uphold']),
  instance: id.optional(),
  /** The reason of a pause, the text to check, or the id of the waiting attempt to release or uphold. */
  text: z.string().optional(),
  by: z.string(),
  at: time,
  outcome: orderOutcome.optional(),
});

export const teamInstance = portableInstance.extend({
  project: projectName,
  machine: machineRef,
  state: instanceState,
  question: z.string().optional(),
  /** Its attempts that wait for a person, oldest first. An order answers one. */
  asks: z.array(waitingAttempt).optional(),
  /** The holds that have refused it or given it a pass. */
  metHolds: z.array(id).optional(),
  /** The orders about it that have no outcome yet, and the latest one. Oldest first. */
  orders: z.array(order).optional(),
  startedAt: time,
  /** `leftovers` are the commands that were killed as it ended. */
  end: z
    .object({
      at: time,
      by: z.string().optional(),
      stoppedBy: z.string().optional(),
      exit: z.string().optional(),
      leftovers: z.array(z.string()),
    })
    .optional(),
});

/** What a machine must make true, as of `position`. A snapshot comes first, and then each change. */
export const syncMessage = z.object({
  position: z.int(),
  /** The hub's clock. What is left of a time limit is its `until` less this, whatever the machine's clock says. */
  now: time.optional(),
  holds: z.array(teamHold),
  moves: z.array(teamMove),
  orders: z.array(order),
  /** In the snapshot alone: the `seq` of the machine's last event that the hub has. */
  acked: z.int().optional(),
  /** In the snapshot alone: the newest format of holds that the hub keeps whole. */
  holdFormat: z.int().optional(),
});

/** On how many machines the latest change of a hold or move is true. */
export const coverage = z.object({
  confirmed: z.int(),
  total: z.int(),
  /** The first of the others. `problem` is why the hold does not bind one, and `claim` is there if it was let go. */
  missing: z.array(presence.extend({ problem: z.string().optional(), claim: claim.optional() })),
});

export const refusal = z.object({ at: time, recognised: z.string(), sent: z.string().optional(), machine: z.string() });

/** A move with its holds, a hold that came alone, or an instance that asks in its own terminal. */
export const teamItem = z.object({
  id,
  project: projectName,
  at: time,
  move: teamMove.optional(),
  holds: z.array(teamHold),
  instance: teamInstance.optional(),
  /** The agent that moved or asks. For a hold, the one that was refused last, or else the one that placed it. */
  who: who.optional(),
  machine: presence.optional(),
  /** Whether a person has decided, and a machine on which that makes a difference has yet to confirm it. */
  isPending: z.boolean(),
  /** The live instances, on any machine, that the action `stop` would end. */
  stops: z.array(teamInstance).optional(),
  /** The live instances that its open holds have refused, and that have had no pass since. */
  refused: z.array(who).optional(),
  /** Its machine is gone, and it binds no other. */
  canPutAway: z.boolean().optional(),
  actions: z.array(action),
  /** Pass it as `after`. */
  choice: choice.optional(),
});

export const historyEntry = z.object({
  position: z.int(),
  /** Pass it as `before` for the next page. */
  cursor: z.int(),
  /** `*` for what was done to an account. */
  project: roles.keyType,
  at: time,
  /** A fact's kind, a move's, a person's action, or `unread`. */
  kind: z.string(),
  who: z.string(),
  machine: z.string().optional(),
  instance: id.optional(),
  /** The hold or move that it concerns. */
  item: id.optional(),
  agent: who.optional(),
  summary: z.string(),
  /** Ask with `entry` for the whole summary. */
  isCut: z.boolean().optional(),
});

/** `site` is the host name for which it was made, and at which alone it works. */
const passkey = z.object({ id: z.string(), label: z.string(), site: z.string(), createdAt: time });

export const me = z.object({ name: z.string(), roles, hasPassphrase: z.boolean(), passkeys: z.array(passkey) });

export const signedIn = z.object({
  person: me,
  /** Lets go, until `signInEndsAt`. Keep it in memory alone. */
  signIn: z.string(),
  signInEndsAt: time,
  /** Can read, hold, pause and stop, but cannot let anything go. Given only when asked for. */
  session: z.string().optional(),
});

export const personView = me.extend({ createdAt: time, revokedAt: time.optional() });
export const machineView = presence.extend({
  projects: z.array(z.string()),
  isRunner: z.boolean(),
  /** It also reaches projects of which the caller is no admin, and which `projects` omits. They cannot revoke it. */
  isShared: z.boolean().optional(),
  createdAt: time,
  revokedAt: time.optional(),
});
export const invitationView = z.object({
  id,
  kind: z.enum(['person', 'machine']),
  name: z.string(),
  roles,
  reusable: z.boolean(),
  /** Its person has an account, whose passkeys and passphrase it replaces. */
  restores: z.boolean().optional(),
  by: z.string(),
  createdAt: time,
  expiresAt: time.optional(),
});

/** Where notices go: a person's browser, or a webhook. Its address is a secret, so only `host` is shown. */
export const noticeTarget = z.object({
  id,
  kind: z.enum(['push', 'slack', 'ntfy']),
  label: z.string(),
  host: z.string(),
  /** A webhook's, with `*` for all. A push follows its person's roles. */
  projects: z.array(z.string()),
  by: z.string(),
  createdAt: time,
  sentAt: time.optional(),
  /** Of the last try. */
  failure: z.object({ at: time, why: z.string() }).optional(),
  /** The notices that were given up since a test last arrived. */
  dropped: z.int(),
  /** Those of a webhook's projects of which its person is no longer an admin. It gets nothing of them. */
  lost: z.array(z.string()),
  /** The notices that are still to be sent. */
  waiting: z.int(),
  /** It gets nothing more: the browser's subscription has ended, or its person's right to it. */
  isGone: z.boolean(),
  whyGone: z.enum(['unsubscribed', 'revoked', 'signed-out', 'demoted']).optional(),
});

export const ERROR_STATUS = {
  'bad-request': 400,
  /** The caller is unknown, or was revoked. */
  unauthorized: 401,
  /** A session may not let go: it takes a fresh sign-in. */
  'sign-in-needed': 401,
  forbidden: 403,
  'not-found': 404,
  /** Someone else acted first; `choice` says who. */
  conflict: 409,
  'invitation-gone': 410,
  'too-large': 413,
  'wrong-host': 421,
  'rate-limited': 429,
  internal: 500,
  unavailable: 503,
} as const;

export const hubError = z.object({
  error: z.object({
    code: z.enum(Object.keys(ERROR_STATUS) as [keyof typeof ERROR_STATUS]),
    message: z.string(),
    choice: choice.optional(),
  }),
});

export type PersonAction = z.infer<typeof action>;
export type Claim = z.infer<typeof claim>;
export type Coverage = z.infer<typeof coverage>;
export type Choice = z.infer<typeof choice>;
export type HistoryEntry = z.infer<typeof historyEntry>;
export type HubError = z.infer<typeof hubError>['error'];
export type NoticeTarget = z.infer<typeof noticeTarget>;
export type Order = z.infer<typeof order>;
export type Presence = z.infer<typeof presence>;
export type Role = z.infer<typeof role>;
export type Roles = z.infer<typeof roles>;
export type SignedIn = z.infer<typeof signedIn>;
export type SyncMessage = z.infer<typeof syncMessage>;
export type TeamHold = z.infer<typeof teamHold>;
export type TeamInstance = z.infer<typeof teamInstance>;
export type TeamItem = z.infer<typeof teamItem>;
export type TeamMove = z.infer<typeof teamMove>;
