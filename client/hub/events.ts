// What a machine tells a hub. Only portable facts: no pid, absolute path, environment or transcript.
// Hubs keep events for good, so a field may be added but never changed. Anything else needs a new version.
import * as z from 'zod';
import { EXCEPTION_KINDS, HOLD_KINDS, INSTANCE_STATES, MOVE_KINDS, RESOLUTIONS } from '../../model/kinds.ts';
import { moveFields } from '../../model/move.ts';
import { EVENT_VERSION, LIMITS } from './limits.ts';
import { portableRun } from './report.ts';

export const id = z
  .string()
  .regex(/^[A-Za-z0-9][\w.-]{0,63}$/, 'must be 1 to 64 letters, digits, dots, dashes or underscores');
export const projectName = z
  .string()
  .regex(/^(?!\*$)[^\s\p{C}]{1,200}$/u, 'must be 1 to 200 characters with no spaces');
export const time = z.iso.datetime({ offset: true }).refine((at) => at >= '1970', 'must be after 1970');
export const text = z.string().max(LIMITS.textLength);
const line = z.string().max(LIMITS.lineLength);
const lines = z.array(line).max(LIMITS.listLength);
const ids = z.array(id).max(LIMITS.idsInRecord);
const count = z.int().nonnegative();

/** Whom a machine names. Only `signed-in` is the hub's own word, and no event can claim it. */
const reportedAuthor = z.object({ kind: z.enum(['person', 'agent', 'file']), name: line, instance: id.optional() });
export const author = reportedAuthor.extend({ kind: z.enum(['signed-in', 'person', 'agent', 'file']) });

const holdName = z.object({
  kind: z.enum(HOLD_KINDS),
  value: text.regex(/\S/, 'must not be empty'),
});

export const exceptions = z.array(holdName.extend({ kind: z.enum(EXCEPTION_KINDS) })).max(LIMITS.idsInRecord);

export const holdSpec = holdName.extend({
  except: exceptions.optional(),
  ask: z.boolean().optional(),
});

/** How one machine read a hold's name. */
export const reading = z.object({
  summary: lines,
  dormant: z.boolean(),
  whyDormant: line.optional(),
  suggestions: z.array(holdName).max(LIMITS.listLength).optional(),
  readAs: z.array(holdName).max(LIMITS.listLength).optional(),
  steps: lines.optional(),
  stops: line.optional(),
  allows: line.optional(),
});

export const portableHold = holdSpec.extend({
  id,
  /** The folder in which it is meant, from the project's root. */
  cwd: line.regex(/^(?!\/)/, "must be relative to the project's root").optional(),
  reason: text.optional(),
  by: reportedAuthor,
  at: time,
  /** The move that placed it. */
  move: id.optional(),
  reading: reading.optional(),
  /** Present if the sender had it from the hub. `machine` is the name of the one that made it, unless the hub did. */
  origin: z.object({ machine: line.optional() }).optional(),
});

/** A hold that stays on its machine, and `why`. Only a person's own hub is given its `title`. */
export const keptHold = z.object({ id, at: time, why: line, title: line.optional() });
export type KeptHold = z.infer<typeof keptHold>;

/** Where an agent worked at that moment. A worktree goes by its folder's last name. */
export const whereabouts = { worktree: line.optional(), branch: line.optional() };

export const portableMove = z.object({
  id,
  kind: z.enum(MOVE_KINDS),
  instance: id,
  /** With a name, a Clarify, Pause or final Decline binds that task on every machine. */
  task: line.optional(),
  ...moveFields(text, z.array(text).max(LIMITS.listLength)),
  holds: ids,
  /** Why each of its other holds could not be placed or shared. */
  unplaced: lines.optional(),
  /** For a final Decline: a digest of its run's masked command line, which no machine then starts unattended. */
  line: z.hash('sha256').optional(),
  /** With `line`: whether that run was unattended. */
  unattended: z.boolean().optional(),
  ...whereabouts,
  by: reportedAuthor,
  at: time,
});

export const portableInstance = z.object({
  id,
  /** Its command line, with secrets masked. */
  agent: line,
  host: line.optional(),
  task: line.optional(),
  ...whereabouts,
  enforce: z.enum(['gate', 'text']),
  unattended: z.boolean(),
});

/** An attempt that waits for a person, under holds that ask. */
export const waitingAttempt = z.object({ id, attempt: text, holds: ids, at: time });

export const instanceState = z.enum(INSTANCE_STATES);
export const resolution = z.enum(RESOLUTIONS);

/** What a move or a hold did to processes, as their commands. */
export const stopReport = z.object({ killed: lines, frozen: lines, running: lines, handedOff: lines });

const holds = z.array(portableHold).max(LIMITS.idsInRecord);

/** A time limit travels as a duration, since no two clocks agree. */
export const duration = z
  .int()
  .positive()
  .max(100 * 365 * 86_400_000);

/** What a hold lets through on one machine when the event is sent, apart from what every machine has. */
const leeway = z.object({
  hold: id,
  /** The steps that may each happen once. */
  steps: z.array(count).optional(),
  forMs: duration.optional(),
  /** What is left of the passes that are one instance's own. `choice` names one that the team gave. */
  ownPasses: z
    .array(z.object({ instance: id, steps: z.array(count), choice: id.optional() }))
    .max(LIMITS.idsInRecord)
    .optional(),
  /** The team's pass, if this is what is left of one that the machine took. */
  pass: id.optional(),
  /** The latest choices about the hold that the machine has heard of. */
  heard: ids,
});

const fact = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('hold'), holds }),
  z.object({ kind: z.literal('move'), move: portableMove, holds }),
  /** The move has become true on this machine. */
  z.object({ kind: z.literal('settle'), move: id, report: stopReport }),
  z.object({
    kind: z.literal('resolve'),
    moves: ids,
    how: resolution,
    text: text.optional(),
    option: count.optional(),
    by: reportedAuthor,
  }),
  /** A release on this machine alone: a claim, which a person can confirm. Without `leeway` it is for good. */
  z.object({
    kind: z.literal('release'),
    holds: ids,
    by: reportedAuthor,
    once: z.boolean().optional(),
    step: count.optional(),
    /** The only instance that may use the pass. */
    holder: id.optional(),
    forMs: duration.optional(),
    leeway: leeway.optional(),
  }),
  /** It ends only a pass or a release for a time that it `replaces`: one that it does not name came later. */
  z.object({
    kind: z.literal('uphold'),
    id: id.optional(),
    replaces: ids.optional(),
    holds: ids,
    move: id.optional(),
    text: text.optional(),
    by: reportedAuthor,
  }),
  z.object({
    kind: z.literal('refusal'),
    instance: id.optional(),
    holds: ids,
    recognised: line,
    cause: line.optional(),
    /** The kind of a message that was refused on the wire, such as `sql` or `http`. */
    sent: line.optional(),
    /** Each would, as an exception of its one hold, have let it through. */
    offers: exceptions.optional(),
    ...whereabouts,
  }),
  /** A released step went ahead. */
  z.object({
    kind: z.literal('admit'),
    instance: id.optional(),
    hold: id,
    recognised: line,
    leeway: leeway.optional(),
  }),
  z.object({ kind: z.literal('launch'), instance: portableInstance }),
  z.object({
    kind: z.literal('end'),
    instance: id,
    endedBy: line.optional(),
    stoppedBy: line.optional(),
    exit: line.optional(),
    leftovers: lines,
    run: portableRun.optional(),
  }),
  /** An agent has been told how these moves were resolved. */
  z.object({ kind: z.literal('delivered'), moves: ids }),
  /** Nothing but its `states`, or with `leeway`, that a failed attempt has given its pass back. */
  z.object({ kind: z.literal('state'), leeway: leeway.optional() }),
]);

/** What every version of an event has. */
export const envelope = z.object({
  v: z.int().positive(),
  project: projectName,
  machine: id,
  /** Rises with each of the machine's events in the project, by any step. */
  seq: count.positive(),
  /** The `seq` of the event before it, or 0. */
  prev: count,
  at: time,
});

export const machineEvent = envelope.extend({
  v: z.literal(EVENT_VERSION),
  fact,
  /** The machine's instances whose state the fact changed. `question` is a host's own, asked in its terminal. */
  states: z
    .array(
      z.object({
        instance: id,
        state: instanceState,
        ...whereabouts,
        question: line.optional(),
        asks: z.array(waitingAttempt).max(LIMITS.listLength).optional(),
      }),
    )
    .max(LIMITS.idsInRecord)
    .optional(),
});

/** `body` is an event's JSON, and `signature` is the machine's, over those bytes. */
export const signedEvent = z.object({ body: z.string(), signature: z.base64url().max(100) });

export type Author = z.infer<typeof author>;
export type Fact = z.infer<typeof fact>;
export type Leeway = z.infer<typeof leeway>;
export type MachineEvent = z.infer<typeof machineEvent>;
export type PortableHold = z.infer<typeof portableHold>;
export type PortableMove = z.infer<typeof portableMove>;
export type SignedEvent = z.infer<typeof signedEvent>;
