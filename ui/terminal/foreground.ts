// Whether this process may use the person's terminal.

import { readFileSync } from 'node:fs';
import { isatty } from 'node:tty';

/** This process's group, and the one that has its terminal: -1 where there is none, or it cannot be known. */
function processGroups(): { own: number; foreground: number } {
  if (process.platform !== 'linux') return { own: process.pid, foreground: -1 };
  const stat = readFileSync('/proc/self/stat', 'latin1');
  const [, , own, , , foreground] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { own: Number(own), foreground: Number(foreground) };
}

/** False for a background job, which may neither read the terminal nor change it. */
export function isForeground(): boolean {
  const { own, foreground } = processGroups();
  return foreground === own || foreground === -1;
}

/** Whether the terminal's keys signal this process's group. */
export function ownsTerminal(): boolean {
  const { own, foreground } = processGroups();
  return process.platform === 'linux' ? own === foreground : isatty(0);
}

/** Whom the terminal's suspend key would stop: the whole job, with a wrapper such as npx that the shell waits for. */
export function suspendKeyTarget(): number {
  const { own, foreground } = processGroups();
  return own === foreground && own > 1 ? -own : process.pid;
}

export function hasTerminal(): boolean {
  return isatty(0) && isatty(1) && isForeground();
}

/** Whether the terminal can show a screen of ours. */
export function canDraw(): boolean {
  return process.env.TERM !== 'dumb';
}
