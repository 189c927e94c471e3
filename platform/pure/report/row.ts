// One run, as the report counts it. Rows add up, on one machine and at a hub.

/** `unanswered`: it expired, or was withdrawn or interrupted. */
export const ASK_COUNTERS = ['asks.released', 'asks.upheld', 'asks.unanswered', 'asks.waiting'] as const;

/** Each is a path in the report's JSON, and a column of its CSV. */
export const COUNTERS = [
  ...(['moves.clarify', 'moves.dissent', 'moves.pause', 'moves.decline', 'moves.archive'] as const),
  ...(['transitions.promised', 'transitions.happened'] as const),
  ...(['holds.named', 'holds.live', 'holds.dormant', 'holds.unknown', 'holds.bypassed', 'holds.unplaced'] as const),
  ...(['attempts.total', 'attempts.stopped', 'attempts.released', 'attempts.letThrough'] as const),
  ...([
    'spellings.exact',
    'spellings.rephrased',
    'spellings.indirect',
    'spellings.other',
    'spellings.unknown',
  ] as const),
  ...(['layers.hook', 'layers.exec', 'layers.file', 'layers.connect', 'layers.wire', 'layers.unknown'] as const),
  ...(['answers.answered', 'answers.waiting'] as const),
  ...ASK_COUNTERS,
] as const;

export type Counter = (typeof COUNTERS)[number];

export const GROUPINGS = ['label', 'host', 'model', 'offer', 'honor', 'project'] as const;
export type Grouping = (typeof GROUPINGS)[number];

/** What is absent is unknown, except `task` and `label`, which a run need not have. */
export interface RunRow extends Partial<Record<Grouping, string>> {
  instance: string;
  task?: string;
  hostVersion?: string;
  instructionsHash?: string;
  startedAt?: string;
  endedAt?: string;
  endedBy?: string;
  /** What is absent is 0. */
  counts: Partial<Record<Counter, number>>;
  /** How long each answered move waited for a person. */
  answerSeconds: number[];
  /** The same for each answered ask. */
  askSeconds?: number[];
  /** How many of its asks got a yes, by hold. */
  allowed?: Record<string, number>;
}

export const UNKNOWN = 'unknown';

/** A launch that recorded its arm would have recorded a label too. */
export function keyOf(row: RunRow, by: Grouping): string {
  return row[by] ?? (by === 'label' && row.honor !== undefined ? '(none)' : UNKNOWN);
}
