// The report as JSON. Outside the hub, import only the types, which keeps zod out of a command's start-up.
import * as z from 'zod';

const section = z.record(z.string(), z.number());
const fraction = z.number().nullable();

const share = z.object({
  count: z.number(),
  of: z.number(),
  /** These three are null when `of` is 0. */
  share: fraction,
  low: fraction,
  high: fraction,
  /** What the interval takes as independent. */
  over: z.enum(['counts', 'tasks']),
  /** How many of those it rests on. */
  sampleSize: z.number(),
});

export const measures = z.looseObject({
  runs: z.int(),
  moves: section,
  transitions: section,
  holds: section,
  attempts: section,
  spellings: section,
  layers: section,
  answers: section,
  asks: section,
  askSeconds: z.record(z.string(), fraction),
  answerSeconds: z.record(z.string(), fraction),
  shares: z.record(z.string(), share),
});

/** `kind` is a kind of move, or `ask` for an attempt that waits. */
const waitingItem = z.object({ id: z.string(), kind: z.string(), at: z.string(), text: z.string().optional() });

const holdOutcome = z.object({
  id: z.string(),
  name: z.string(),
  /** Attempts that it refused, or that asked a person and got a yes. */
  met: z.number(),
  /** Those of them that a person then let go. */
  overruled: z.number(),
  verdict: z.enum(['bites', 'mixed', 'annoys']),
});

export const overview = z.object({
  /** Now, whatever the period. */
  waiting: z.object({ moves: z.int(), asks: z.int(), oldest: z.array(waitingItem) }),
  /** Those that were met most often in the period. */
  holds: z.array(holdOutcome),
});

export type Share = z.infer<typeof share>;
export type WaitingItem = z.infer<typeof waitingItem>;
export type HoldOutcome = z.infer<typeof holdOutcome>;
export type Overview = z.infer<typeof overview>;
