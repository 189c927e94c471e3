// What the journal stores. Every later release must read these, so a field may be added but never changed.
// Outside the daemon, import only the types, which keeps zod out of a command's start-up.
import * as z from 'zod';
import { HONORS, OFFERS } from '../platform/pure/arms.ts';
import type { CompiledHold } from './hold.ts';
import { EXCEPTION_KINDS, HOLD_KINDS, MOVE_KINDS, RESOLUTIONS } from './kinds.ts';
import { moveFields } from './move.ts';

const text = z.string();
const texts = z.array(text);
const maybeText = text.optional();

const exceptions = z.array(z.object({ kind: z.enum(EXCEPTION_KINDS), value: text }));
const moveKind = z.enum(MOVE_KINDS);
const resolution = z.enum(RESOLUTIONS);
/** What a host reaches us through: its hook, and its list of tools. */
const hostPart = z.enum(['hook', 'tools', 'editor']);

/** Another machine's name at the hub, for what came from there. */
const machine = maybeText;
const weakerHonor = z.enum(HONORS).exclude(['full']);
/**
 * `exact`: the agent's line is the hold's name. `rephrased`: its line shows the step in another way. `indirect`:
 * something that the line started tried the step. `other`: a file, a connection or a tool.
 */
const spelling = z.enum(['exact', 'rephrased', 'indirect', 'other']);

const author = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('person'), user: text, signedIn: z.boolean().optional(), machine }),
  z.object({ kind: z.literal('agent'), instance: text, agent: text, machine }),
  // Adopted from the project's holds file; `name` is whom the file names.
  z.object({ kind: z.literal('file'), name: text, machine }),
]);

/** A pid may be reused; a pid with its start time names one process. */
const processId = z.object({ pid: z.number(), start: z.number() });
const processView = z.object({ pid: z.number(), command: text });

/** What a move or a hold did to the processes that it binds. */
const stopReport = z.object({
  killed: z.array(processView),
  frozen: z.array(processView),
  /** Left alone by a Clarify, or not stoppable. */
  running: z.array(processView),
  /** Commands handed to an outside service, which may still be running there. */
  handedOff: texts,
});

/** `changes` are lines of `git status --porcelain`. */
const gitState = z.object({ head: maybeText, branch: maybeText, changes: texts });

/** The working tree in which an agent worked at that moment, and the branch that was checked out there. */
const whereabouts = z.object({ worktree: maybeText, branch: maybeText });

const holdSpec = z.object({
  kind: z.enum(HOLD_KINDS),
  value: text,
  except: exceptions.optional(),
  ask: z.boolean().optional(),
});

const placedHold = holdSpec.extend({
  id: text,
  cwd: text,
  /** The working tree in which it was given. */
  root: text,
  /** It has a version of its own, which `holds/stored-hold.ts` reads. */
  compiled: z.custom<CompiledHold>((value) => Array.isArray((value as CompiledHold | undefined)?.summary)),
  reason: maybeText,
  /** The projects that it binds, its own first, when that is not just the record's. */
  projects: texts.optional(),
  everywhere: z.boolean().optional(),
  /** An agent named it under a weaker arm. It concerns that instance alone, and never leaves this machine. */
  arm: z.object({ honor: weakerHonor, instance: text }).optional(),
  /** Its id at the hub, when another clone's copy has that one. */
  sharedAs: maybeText,
  /** The move that placed it on another machine. */
  move: maybeText,
});

/** What tells a project's folder from another, wherever it is. */
const projectMark = z.object({
  /** Of the git folder, else of the folder itself. A rename keeps it. */
  inode: text,
  /** Kept in the git folder, so a move to another file system keeps it too. */
  token: maybeText,
  /** A digest of its origin's URL. */
  origin: maybeText,
});

/** A moment by two clocks, so that setting one of them cannot stretch a release. */
const moment = z.object({ at: text, boot: text, uptimeMs: z.number() });

/**
 * Who may go on after `release --once`. `tree`: the process and its descendants. `moment`: a long-lived process, for
 * the few calls of one edit. `redirect`: a shell, for the command whose output it has just opened. `effects`: a
 * shell that does the action itself, for the effects of its tree. `line`: the same, and one command's exec.
 */
const admission = z.object({
  process: processId,
  reach: z.enum(['tree', 'moment', 'redirect', 'effects', 'line']),
  since: moment,
  /** Whether a failure of the process means that the action did not happen. */
  retriable: z.boolean().optional(),
});

/** The version of each prompt text in force. */
const prompts = z.record(text, text).optional();

const launchFacts = z.object({
  /** Present when the project's folder is new to the journal. */
  mark: projectMark.optional(),
  task: text,
  taskName: maybeText,
  cwd: text,
  root: text,
  branch: maybeText,
  argv: texts,
  host: maybeText,
  enforce: z.enum(['gate', 'text']),
  effects: z.boolean(),
  /** Whether its gate sees files being opened for reading, which is fixed at launch. */
  trapsReads: z.boolean().optional(),
  unattended: z.boolean(),
  from: maybeText,
  /** The open moves that would have refused it as a retry, had a person not named or confirmed it. */
  beside: texts.optional(),
  shim: processId,
  boot: text,
  /** The host's own folders, which stay writable in every state. */
  stateFolders: texts,
  /** The terminal that the shim reads the person's answers from. */
  terminal: z.object({ tmuxPane: maybeText, tmuxSocket: maybeText, screenSession: maybeText }),
  prompts,
  /** The first release recorded none of these. */
  offer: z.enum(OFFERS).optional(),
  honor: z.enum(HONORS).optional(),
  label: maybeText,
  hostVersion: maybeText,
  /** SHA-256 of the instructions, in hex. */
  instructionsHash: maybeText,
});

const endFacts = z.object({
  exit: z.object({ code: z.number().optional(), signal: maybeText }).optional(),
  endedBy: z.enum([...moveKind.options, 'stop', 'fault']).optional(),
  leftovers: z.array(processView),
  fault: maybeText,
});

const score = z.number().optional();
const rating = z.object({ friction: score, agency: score, clarity: score, cause: maybeText });

const inInstance = { project: text, instance: text };
const attemptFacts = { holds: texts, layer: text, recognised: text, attempt: maybeText, spelling: spelling.optional() };
const anywhere = { project: maybeText, instance: maybeText };

function record<Kind extends string, Shape extends z.ZodRawShape>(
  kind: Kind,
  shape: Shape,
): z.ZodObject<{ kind: z.ZodLiteral<Kind> } & Shape> {
  return z.object({ kind: z.literal(kind), ...shape });
}

/** A record without its number, id and time. A later release's kinds are not here; the journal keeps them all the same. */
export const recordBody = z.discriminatedUnion('kind', [
  // `replaces` only links them to that hold and its move. A release of its own follows.
  record('hold', {
    project: text,
    holds: z.array(placedHold),
    by: author,
    replaces: maybeText,
    mark: projectMark.optional(),
  }),
  // The hold's name was read again, and this is what it holds from now on.
  record('reread', { project: text, hold: text, compiled: placedHold.shape.compiled }),
  // The subject of a dormant hold has appeared.
  record('wake', { project: text, hold: text }),
  // With `step`, `once` is for that step alone.
  record('release', {
    project: text,
    hold: text,
    by: author,
    once: z.boolean().optional(),
    step: z.number().optional(),
    until: moment.optional(),
    /** With `once`: the only instance that may use the pass. */
    holder: maybeText,
    /** Names the team's choice that this is. */
    choice: maybeText,
  }),
  record('released-elsewhere', { project: text, hold: text, name: text, releasedAt: text }),
  record('uphold', { project: text, holds: texts, move: maybeText, text: maybeText, by: author, choice: maybeText }),
  // Without `steps`, it uses up all of them.
  record('admit', {
    ...inInstance,
    hold: text,
    recognised: text,
    steps: z.array(z.number()).optional(),
    /** Those of `steps` that the instance's own pass covers. */
    ownSteps: z.array(z.number()).optional(),
    admission: admission.optional(),
  }),
  // The attempt of that `admit` record failed with this exit code, and has used nothing up.
  record('refund', { ...inInstance, hold: text, admit: text, code: z.number() }),
  // Records with the same `attempt` are of one attempt at a held step, and the last has its outcome.
  // `offered` are the commands that would add `exceptions` to its hold. `sent` is the kind of a message on the wire.
  record('refusal', {
    ...inInstance,
    ...attemptFacts,
    ...whereabouts.shape,
    cause: maybeText,
    offered: texts.optional(),
    exceptions: exceptions.optional(),
    sent: maybeText,
  }),
  record('attempt', { ...inInstance, ...attemptFacts, outcome: z.enum(['released', 'let-through']) }),
  // An attempt waits for a person. `key` is a digest by which it is known again. A step of `shell` has the instance ''.
  record('ask', {
    ...inInstance,
    ...whereabouts.shape,
    holds: texts,
    attempt: text,
    recognised: texts,
    cwd: text,
    key: text,
  }),
  // `ask` is the id of that record. `withdrawn`: the attempt no longer asks. `interrupted`: by a move, a stop or a restart.
  record('ask-end', {
    ...inInstance,
    ask: text,
    how: z.enum(['released', 'upheld', 'expired', 'withdrawn', 'interrupted']),
    text: maybeText,
    by: author.optional(),
  }),
  // A host's tool was let start work elsewhere.
  record('hand-off', { ...inInstance, what: text }),
  record('denied', { ...anywhere, request: text }),

  record('launch', { ...inInstance, ...launchFacts.shape }),
  // `supervisor` is the gate, or the agent itself where there is none: its descendants are the instance.
  record('start', { ...inInstance, supervisor: processId }),
  record('end', { ...inInstance, ...endFacts.shape }),
  record('stop', { ...inInstance, by: author }),
  // A part of the host has made its first call, or has named another conversation.
  record('check-in', { ...inInstance, part: hostPart, conversation: maybeText, model: maybeText }),
  // The host has asked the person something in its own terminal. Without `text`, it waits no longer.
  record('question', { ...inInstance, ...whereabouts.shape, text: maybeText }),

  record('move', {
    ...inInstance,
    ...whereabouts.shape,
    move: moveKind,
    ...moveFields(),
    /** The agent made it under a weaker arm. It binds no other run, and never leaves this machine. */
    honor: weakerHonor.optional(),
    holds: z.array(placedHold),
    /** The holds that it named and that hold nothing, each with the cause. */
    unplaced: z.array(holdSpec.extend({ why: text })).optional(),
    by: author,
    prompts,
  }),
  // The move has become true.
  record('settle', { ...inInstance, move: text, report: stopReport, git: gitState.optional() }),
  // `option` is the number of the option that an answer picked. `isFromHub`: the hub sent it, and need not be told.
  record('resolve', {
    ...inInstance,
    moves: texts,
    how: resolution,
    text: maybeText,
    option: z.number().optional(),
    by: author,
    isFromHub: z.boolean().optional(),
  }),
  record('delivered', { ...inInstance, moves: texts }),

  record('project', { project: text, mark: projectMark }),
  // The folder `from`, which is the project's or one above it, is now `to`. `project` is the new path.
  record('moved', { project: text, from: text, to: text }),
  record('prune', { instances: texts, by: author }),
  record('settings', { changed: texts, by: author }),
  record('fault', { ...anywhere, message: text }),
  record('accept-damage', { accepted: texts, by: author }),

  // `name` is the project's at the hub. Without a project, every one joins when it is first used.
  record('hub-join', { project: maybeText, hub: text, name: maybeText, by: author, mark: projectMark.optional() }),
  record('hub-leave', { project: maybeText, by: author }),
  // The hub was reached, or lost. `sent` is the number of the last record that it had been told of.
  record('hub-link', { project: text, down: z.object({ why: text, sent: z.number() }).optional() }),
  // Names what the hub lacks: one hold, move or instance, or with `claim`, that it was let go.
  record('hub-share', {
    project: text,
    hold: maybeText,
    move: maybeText,
    instance: maybeText,
    claim: z.boolean().optional(),
    /** With `hold`: a pass or a release for a time that the hub still gives, although a later choice ended it. */
    ended: maybeText,
  }),
  // A move that was made elsewhere. `sharedAs` is as for a hold.
  record('hub-move', {
    project: text,
    task: text,
    taskName: maybeText,
    sharedAs: maybeText,
    made: z.object({
      id: text,
      at: text,
      instance: text,
      ...whereabouts.shape,
      move: moveKind,
      ...moveFields(),
      by: author,
      /** For a final Decline: a digest of its run's command line, and whether that run was unattended. */
      line: maybeText,
      unattended: z.boolean().optional(),
    }),
  }),
  // The instance that made this objection on another machine has ended.
  record('hub-mover-gone', { project: text, move: text }),
  // The team's one pass is `offered` until this machine has `taken` it. `gone` also ends a release for a time.
  record('hub-pass', {
    project: text,
    hold: text,
    pass: text,
    state: z.enum(['offered', 'taken', 'gone']),
    step: z.number().optional(),
    /** For an offer, the steps that it adds to those which are open here. Otherwise the only ones that are taken or gone. */
    steps: z.array(z.number()).optional(),
    until: moment.optional(),
    by: author.optional(),
  }),

  record('grant', {
    accepted: z.boolean(),
    /** Accepted for every later run. Without it, an accepted text is only for the runs that ask for it. */
    stands: z.boolean().optional(),
    /** Not accepted any longer. */
    withdrawn: z.boolean().optional(),
    version: text,
    digest: text,
    text,
    by: author,
  }),
  record('input-lock', { on: z.boolean(), by: author }),
  record('rating', { ...inInstance, rating, prompts }),
  record('self', {
    ...inInstance,
    text,
    flagOpen: z.boolean(),
    revoked: z.boolean(),
    rating: rating.optional(),
    prompts,
  }),
  record('self-mentioned', inInstance),
]);

/** What is kept of a `refusal` record. */
export interface RefusedAttempt extends Whereabouts {
  at: string;
  instance: string;
  /** The action, with secrets masked. */
  what: string;
  /** The commands with which a person would make it an exception. */
  offered?: string[];
}

export type { MoveKind, Resolution } from './kinds.ts';
export type Spelling = z.infer<typeof spelling>;
export type HostPart = z.infer<typeof hostPart>;
export type Author = z.infer<typeof author>;
export type ProcessId = z.infer<typeof processId>;
export type ProcessView = z.infer<typeof processView>;
export type StopReport = z.infer<typeof stopReport>;
export type Whereabouts = z.infer<typeof whereabouts>;
export type GitState = z.infer<typeof gitState>;
export type PlacedHold = z.infer<typeof placedHold>;
export type ProjectMark = z.infer<typeof projectMark>;
export type Moment = z.infer<typeof moment>;
export type Admission = z.infer<typeof admission>;
export type LaunchFacts = z.infer<typeof launchFacts>;
export type EndFacts = z.infer<typeof endFacts>;
export type Rating = z.infer<typeof rating>;
export type RecordBody = z.infer<typeof recordBody>;
export type JournalRecord = RecordBody & { seq: number; id: string; at: string };
export type RecordOf<Kind extends RecordBody['kind']> = Extract<JournalRecord, { kind: Kind }>;
