// Time limits, on one machine's own clocks.
import type { Moment } from './records.ts';

export function isPast(deadline: Moment, now: Moment): boolean {
  // After a reboot only the wall clock is left, and nothing says that it was not set back.
  return now.boot !== deadline.boot || now.uptimeMs >= deadline.uptimeMs || now.at >= deadline.at;
}

export function later(now: Moment, ms: number): Moment {
  return { at: new Date(Date.parse(now.at) + ms).toISOString(), boot: now.boot, uptimeMs: now.uptimeMs + ms };
}
