// A share with its 95% interval.
import type { Share } from './schema.ts';

const Z = 1.959963984540054;

/** Wilson's score interval, without a continuity correction. */
function wilson(share: number, size: number): { low: number; high: number } {
  const pull = (Z * Z) / size;
  const centre = (share + pull / 2) / (1 + pull);
  const reach = (Z * Math.sqrt((share * (1 - share)) / size + pull / (4 * size))) / (1 + pull);
  return { low: share === 0 ? 0 : centre - reach, high: share === 1 ? 1 : centre + reach };
}

/**
 * Runs of one task are alike, so where a task is repeated each task is one observation, weighted by its part of `of`.
 * The sample size is then Kish's, `of² / Σ part²`, which errs on the wide side. `squaredParts` is that sum.
 */
export function shareOf(count: number, of: number, squaredParts?: number): Share {
  if (of === 0) return { count, of, share: null, low: null, high: null, over: 'counts', sampleSize: 0 };
  const sampleSize = squaredParts ? (of * of) / squaredParts : of;
  const share = count / of;
  return { count, of, share, ...wilson(share, sampleSize), over: squaredParts ? 'tasks' : 'counts', sampleSize };
}
