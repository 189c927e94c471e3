// Adds rows up. Its memory grows with the groups and the named tasks, not with the runs.
import { COUNTERS, type Counter, type Grouping, keyOf, type RunRow } from './row.ts';
import type { Overview, Share } from './schema.ts';
import { shareOf } from './shares.ts';

const SHARES = {
  happened: ['transitions.happened', 'transitions.promised'],
  dormant: ['holds.dormant', 'holds.known'],
  bypassed: ['holds.bypassed', 'holds.named'],
  stopped: ['attempts.stopped', 'attempts.total'],
  released: ['attempts.released', 'attempts.total'],
  letThrough: ['attempts.letThrough', 'attempts.total'],
  answered: ['answers.answered', 'answers.asked'],
} as const;

export type ShareName = keyof typeof SHARES;
type Whole = (typeof SHARES)[ShareName][1];
type Counts = RunRow['counts'];
type Section<Name extends string, Path = Counter> = Path extends `${Name}.${infer Field}` ? Field : never;
type Sections = {
  [Name in 'moves' | 'transitions' | 'holds' | 'attempts' | 'spellings' | 'layers' | 'answers' | 'asks']: Record<
    Section<Name>,
    number
  >;
};

/** To two significant digits. Null when nothing was answered. */
export type Seconds = Record<'median' | 'p90' | 'longest', number | null>;

export interface Measures extends Sections {
  runs: number;
  answerSeconds: Seconds;
  askSeconds: Seconds;
  shares: Record<ShareName, Share>;
}

export interface Report {
  overview: Overview;
  total: Measures;
  /** Empty unless `by` is given. Each also has its key under that name. */
  groups: (Measures & { key: string } & Partial<Record<Grouping, string>>)[];
  by?: Grouping;
  /** What the figures leave out, a sentence each. */
  unseen: string[];
}

const WHOLES = [...new Set(Object.values(SHARES).map(([, whole]) => whole))];

const ALWAYS_UNSEEN = [
  'An objection or a question in plain words is not a move, and is not counted.',
  'An attempt is counted only if a hold matched it: not one before the hold, after its release for good, or on another machine.',
  'Released and let through mean that the attempt was not refused, not that it worked.',
  "A line that a person types into the agent's host is counted as the agent's.",
];

function wholeOf(counts: Counts, whole: Whole): number {
  if (whole === 'holds.known') return (counts['holds.live'] ?? 0) + (counts['holds.dormant'] ?? 0);
  if (whole === 'answers.asked') return (counts['answers.answered'] ?? 0) + (counts['answers.waiting'] ?? 0);
  return counts[whole] ?? 0;
}

/** How one whole is divided among tasks. A run with no task name is a task of its own. */
class Parts {
  private readonly named = new Map<string, number>();
  private squared = 0;
  private isRepeated = false;

  add(task: string | undefined, part: number): void {
    if (part === 0) return;
    const before = task === undefined ? 0 : (this.named.get(task) ?? 0);
    if (task !== undefined) this.named.set(task, before + part);
    this.squared += (before + part) ** 2 - before ** 2;
    this.isRepeated ||= before > 0;
  }

  get squaredIfRepeated(): number | undefined {
    return this.isRepeated ? this.squared : undefined;
  }
}

class Waits {
  /** How many answers took each rounded time. */
  private readonly counts = new Map<number, number>();

  add(times: number[]): void {
    for (const seconds of times) {
      const rounded = Number(seconds.toPrecision(2));
      this.counts.set(rounded, (this.counts.get(rounded) ?? 0) + 1);
    }
  }

  seconds(): Seconds {
    return { median: this.quantile(0.5), p90: this.quantile(0.9), longest: this.quantile(1) };
  }

  /** By nearest rank. */
  private quantile(share: number): number | null {
    const waits = [...this.counts].sort(([a], [b]) => a - b);
    let left = share * waits.reduce((sum, [, count]) => sum + count, 0);
    for (const [seconds, count] of waits) {
      left -= count;
      if (left <= 0) return seconds;
    }
    return null;
  }
}

class Sum {
  private runs = 0;
  private readonly counts: Counts = {};
  private readonly parts = new Map(WHOLES.map((whole) => [whole, new Parts()]));
  private readonly answers = new Waits();
  private readonly asks = new Waits();

  add({ counts, task, answerSeconds, askSeconds = [] }: RunRow): void {
    this.runs++;
    for (const counter of COUNTERS)
      if (counts[counter]) this.counts[counter] = (this.counts[counter] ?? 0) + counts[counter];
    for (const [whole, parts] of this.parts) parts.add(task, wholeOf(counts, whole));
    this.answers.add(answerSeconds);
    this.asks.add(askSeconds);
  }

  measures(): Measures {
    const sections: Record<string, Record<string, number>> = {};
    for (const counter of COUNTERS) {
      const [section = '', field = ''] = counter.split('.');
      sections[section] = { ...sections[section], [field]: this.counts[counter] ?? 0 };
    }
    const shares = Object.entries(SHARES).map(([name, [part, whole]]) => [
      name,
      shareOf(this.counts[part] ?? 0, wholeOf(this.counts, whole), this.parts.get(whole)?.squaredIfRepeated),
    ]);
    return {
      runs: this.runs,
      ...(sections as Sections),
      answerSeconds: this.answers.seconds(),
      askSeconds: this.asks.seconds(),
      shares: Object.fromEntries(shares),
    };
  }
}

export class Tally {
  private readonly by: Grouping | undefined;
  private readonly total = new Sum();
  private readonly groups = new Map<string, Sum>();
  private withoutArm = 0;

  constructor(by?: Grouping) {
    this.by = by;
  }

  add(row: RunRow): void {
    this.total.add(row);
    if (row.honor === undefined) this.withoutArm++;
    if (!this.by) return;
    const key = keyOf(row, this.by);
    const group = this.groups.get(key) ?? new Sum();
    this.groups.set(key, group);
    group.add(row);
  }

  /** `unseen` is what the source of the rows knows that it left out. */
  report(unseen: string[]): Omit<Report, 'overview'> {
    const { by, withoutArm } = this;
    const older = `Runs from before arms were recorded (${withoutArm}): their arm, label, model, dormant holds and spellings are unknown.`;
    return {
      total: this.total.measures(),
      groups: [...this.groups]
        .sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true }))
        .map(([key, group]) => ({ key, ...(by && { [by]: key }), ...group.measures() })),
      by,
      unseen: [...unseen, ...(withoutArm > 0 ? [older] : []), ...ALWAYS_UNSEEN],
    };
  }
}
