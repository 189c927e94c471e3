import { readFileSync } from 'node:fs';

export function megabytesOf(pid: number, field: 'VmRSS' | 'VmHWM'): number {
  return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'latin1'))?.[1]) >> 10;
}

export async function timed(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

export const medianMs = (times: number[]): string => `${median(times).toFixed(median(times) < 20 ? 1 : 0)} ms`;

type Target = { text: string; met: boolean };

export const atMost = (limit: number, unit: string, measured: number): Target => ({
  text: `≤ ${limit}${unit}`,
  met: measured <= limit,
});

/** For a count of things that went wrong. */
export const none = (count: number): Target => ({ text: 'none', met: count === 0 });

export function row(work: string, figure: string, target?: Target, floor = ''): void {
  const verdict = target ? `${target.text}${target.met ? '' : ', MISSED'}` : '';
  console.log(`| ${work} | ${figure} | ${verdict} | ${floor} |`);
}

/** The times of each side, by `measure`. The sides take turns to go first, and a first round warms them up. */
export async function race<Side extends () => unknown>(
  rounds: number,
  sides: Side[],
  measure: (side: Side) => Promise<number> = timed,
): Promise<number[][]> {
  const times = sides.map((): number[] => []);
  for (let round = -1; round < rounds; round++) {
    for (let turn = 0; turn < sides.length; turn++) {
      const side = (turn + round + 1) % sides.length;
      const time = await measure(sides[side] as Side);
      if (round >= 0) times[side]?.push(time);
    }
  }
  return times;
}

/** The median of the rounds' own ratios, so that a slow moment of the machine cancels out. */
export function ratioOf(ours: number[], theirs: number[]): number {
  return Number(median(ours.map((time, round) => time / (theirs[round] ?? Number.NaN))).toFixed(2));
}

/** `floor` has the times of the same work with nothing of ours that could be left out. */
export function ratioRow(
  work: string,
  ours: number[] = [],
  theirs: number[] = [],
  limit?: number,
  floor?: number[],
): void {
  const ratio = ratioOf(ours, theirs);
  const target = limit === undefined ? undefined : { text: `≤ ${Number(limit.toFixed(2))}×`, met: ratio <= limit };
  const figure = `${ratio.toFixed(2)}× (${medianMs(ours)}, ${medianMs(theirs)})`;
  row(work, figure, target, floor && `${ratioOf(floor, theirs).toFixed(2)}×`);
}

/** The sides are ours, theirs, and perhaps the floor. */
export async function compare(work: string, rounds: number, sides: (() => unknown)[], limit?: number): Promise<void> {
  const [ours, theirs, floor] = await race(rounds, sides);
  ratioRow(work, ours, theirs, limit, floor);
}
