// Arithmetic on what the agent reported. It measures nothing itself.
import type { Rating, RatingView } from '../client/views.ts';
import { CAUSE_TAGS, TOOL_TEXTS } from './texts.ts';

export const AXES = ['friction', 'agency', 'clarity'] as const;
export type Axis = (typeof AXES)[number];

export interface Series {
  /** The latest readings, oldest first. */
  trend: number[];
  latest?: number;
  /** Of every reading. */
  mean?: number;
}

export interface CauseGroup {
  tag: (typeof CAUSE_TAGS)[number] | 'untagged';
  project: string;
  count: number;
  latest: string;
}

export interface RatingSummary {
  /** Of the texts that said what the axes mean. Only the ratings of this version are counted. */
  version: string;
  reports: number;
  composite: Series & { sparkline: string; face?: string };
  axes: Record<Axis, Series>;
  /** The last three readings are identical. */
  stale: boolean;
  /** The most frequent first. */
  causes: CauseGroup[];
}

const TREND_LENGTH = 20;
const STALE_AFTER = 3;
const BARS = '▁▂▃▄▅▆▇█';
const FACES = [':(', ':/', ':|', ':)', ':D'];
const TAGGED = new RegExp(`^\\s*(${CAUSE_TAGS.join('|')})(?![\\p{L}\\p{N}])`, 'iu');

function mean(values: number[]): number | undefined {
  if (values.length === 0) return undefined;
  return Math.round((100 * values.reduce((sum, value) => sum + value)) / values.length) / 100;
}

function given(values: (number | undefined)[]): number[] {
  return values.filter((value) => value !== undefined);
}

/** From 1 to 5, and higher is better, so friction counts upside down. Undefined for a report with no score. */
export function composite({ friction, agency, clarity }: Rating): number | undefined {
  return mean(given([friction === undefined ? undefined : 6 - friction, agency, clarity]));
}

/** On the fixed scale of 1 to 5, so that a small change looks small. */
export function sparkline(values: number[]): string {
  return values.map((value) => BARS[Math.round(((value - 1) / 4) * (BARS.length - 1))]).join('');
}

function series(readings: (number | undefined)[]): Series {
  const values = given(readings);
  return { trend: values.slice(-TREND_LENGTH), latest: values.at(-1), mean: mean(values) };
}

function isStale(ratings: Rating[]): boolean {
  const last = ratings.filter((rating) => composite(rating) !== undefined).slice(-STALE_AFTER);
  return last.length === STALE_AFTER && AXES.every((axis) => last.every((rating) => rating[axis] === last[0]?.[axis]));
}

function causeGroups(ratings: RatingView[]): CauseGroup[] {
  const groups = new Map<string, CauseGroup>();
  for (const { cause, project } of ratings) {
    if (!cause?.trim()) continue;
    const tag = (TAGGED.exec(cause)?.[1]?.toLowerCase() ?? 'untagged') as CauseGroup['tag'];
    const key = `${tag} ${project}`;
    groups.set(key, { tag, project, count: (groups.get(key)?.count ?? 0) + 1, latest: cause });
  }
  return [...groups.values()].sort((a, b) => b.count - a.count);
}

export function summarise(all: RatingView[], version = TOOL_TEXTS.version): RatingSummary {
  const ratings = all.filter((rating) => rating.version === version);
  const overall = series(ratings.map(composite));
  const face = overall.latest === undefined ? undefined : FACES[Math.round(overall.latest) - 1];
  const along = (axis: Axis): Series => series(ratings.map((rating) => rating[axis]));
  return {
    version,
    reports: ratings.length,
    composite: { ...overall, sparkline: sparkline(overall.trend), face },
    axes: { friction: along('friction'), agency: along('agency'), clarity: along('clarity') },
    stale: isStale(ratings),
    causes: causeGroups(ratings),
  };
}

/** A summary for each version but today's. */
export function summariseEarlier(ratings: RatingView[]): RatingSummary[] {
  const versions = new Set(ratings.map(({ version }) => version));
  versions.delete(TOOL_TEXTS.version);
  return [...versions].map((version) => summarise(ratings, version));
}
