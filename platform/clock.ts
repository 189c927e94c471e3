import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { uptime } from 'node:os';
import type { Moment } from '../policy/state/records.ts';
import { readProcess } from './processes.ts';

const TICKS_PER_SECOND = 100;

function readBoot(): string {
  try {
    return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
  } catch {
    return String(readProcess(1)?.start);
  }
}

export const BOOT: string = readBoot();

// Some containers show an uptime of their own, so start times are measured from this process's.
const ticksAtZeroUptime = (readProcess(process.pid)?.start ?? 0) - (uptime() - process.uptime()) * TICKS_PER_SECOND;

export function now(): Moment {
  return { at: new Date().toISOString(), boot: BOOT, uptimeMs: Math.round(uptime() * 1000) };
}

/** A start time that no process alive now has reached, with a second of slack. */
export function latestStart(): number {
  return ticksAtZeroUptime + (uptime() + 1) * TICKS_PER_SECOND;
}

/** 80 random bits: ids travel between machines in holds files. */
export function newId(): string {
  return randomBytes(10).toString('hex');
}

export { shortId } from './short-id.ts';
