// Long work on the daemon's one thread is done in slices, between which agents are answered.
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';

const SLICE_MS = 0.3;
/** An agent that was judged this lately is likely to ask again, and should find the thread idle. */
const BUSY_MS = 20;
const REST_MS = 1;

let judgedAt = Number.NEGATIVE_INFINITY;

export function noteAgentAtWork(): void {
  judgedAt = performance.now();
}

export function isAgentAtWork(): boolean {
  return performance.now() - judgedAt < BUSY_MS;
}

/** The items, with a pause whenever making and using them has taken a slice. */
export async function* paced<Item>(items: Iterable<Item>, sliceMs = SLICE_MS): AsyncGenerator<Item> {
  let began = performance.now();
  for (const item of items) {
    yield item;
    if (performance.now() - began < sliceMs) continue;
    await (isAgentAtWork() ? sleep(REST_MS) : nextTurn());
    began = performance.now();
  }
}

export function* inParts<Item>(items: Item[], size: number): Generator<Item[]> {
  for (let at = 0; at < items.length; at += size) yield items.slice(at, at + size);
}

/** Takes all the steps. */
export async function inSlices(steps: Iterable<unknown>): Promise<void> {
  for await (const _ of paced(steps));
}

export function atOnce(steps: Iterable<unknown>): void {
  for (const _ of steps);
}

/** Undefined if the work takes longer. It then goes on. */
export function within<Result>(ms: number, work: Promise<Result>): Promise<Result | undefined> {
  return Promise.race([work, sleep(ms, undefined, { ref: false })]);
}
