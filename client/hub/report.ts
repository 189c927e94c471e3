// A team's report: what a machine tells of a run that has ended, and what the hub makes of those.

import * as z from 'zod';
import { GROUPINGS } from '../../platform/pure/report/row.ts';
import { measures, overview } from '../../platform/pure/report/schema.ts';
import type { Report } from '../../platform/pure/report/tally.ts';
import { LIMITS } from './limits.ts';

const line = z.string().max(LIMITS.lineLength).optional();
const amount = z.number().nonnegative().max(Number.MAX_SAFE_INTEGER);

export const portableRun = z.object({
  task: line,
  label: line,
  host: line,
  model: line,
  offer: line,
  honor: line,
  /** By their paths in the report, such as `attempts.stopped`. */
  counts: z.record(z.string().max(100), amount),
  answerSeconds: z.array(amount).max(LIMITS.idsInRecord),
  askSeconds: z.array(amount).max(LIMITS.idsInRecord).optional(),
  /** How many of its asks got a yes, by hold. */
  allowed: z.record(z.string().max(100), amount).optional(),
});

export const reportQuery = {
  by: z.enum(GROUPINGS).optional(),
  days: z.coerce.number<number>().int().min(1).max(366).default(30),
};

/** As `agency-hold report --json` prints it. */
export const teamReport = z.object({
  overview,
  total: measures,
  groups: z.array(measures.extend({ key: z.string() })),
  by: reportQuery.by,
  unseen: z.array(z.string()),
}) as z.ZodType as z.ZodType<Report>;

export type PortableRun = z.infer<typeof portableRun>;
