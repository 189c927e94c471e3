export async function timed(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

export function row(work: string, figure: string, target?: { text: string; met: boolean }): void {
  const verdict = target ? `${target.text}${target.met ? '' : ', MISSED'}` : '';
  console.log(`| ${work} | ${figure} | ${verdict} |`);
}

/** The times of each side. The sides take turns to go first, and a first round warms them up. */
export async function race(rounds: number, sides: (() => unknown)[]): Promise<number[][]> {
  const times = sides.map((): number[] => []);
  for (let round = -1; round < rounds; round++) {
    for (let turn = 0; turn < sides.length; turn++) {
      const side = (turn + round + 1) % sides.length;
      const time = await timed(sides[side] as () => unknown);
      if (round >= 0) times[side]?.push(time);
    }
  }
  return times;
}

/** Prints the median of the rounds' own ratios, so that a slow moment of the machine cancels out. */
export function ratioRow(work: string, ours: number[] = [], theirs: number[] = [], limit?: number): void {
  const ratio = median(ours.map((time, round) => time / (theirs[round] ?? Number.NaN)));
  const [a, b] = [ours, theirs].map((times) => median(times).toFixed(median(times) < 20 ? 1 : 0));
  const target = limit === undefined ? undefined : { text: `≤ ${Number(limit.toFixed(2))}×`, met: ratio <= limit };
  row(work, `${ratio.toFixed(2)}× (${a} ms, ${b} ms)`, target);
}

export async function compare(
  work: string,
  rounds: number,
  sides: [() => unknown, () => unknown],
  limit?: number,
): Promise<void> {
  const [ours, theirs] = await race(rounds, sides);
  ratioRow(work, ours, theirs, limit);
}
