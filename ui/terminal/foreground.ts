// Whether this process may use the person's terminal.

import { isatty } from 'node:tty';
import { system } from '../../platform/system.ts';

/** This process's group, and the one that has its terminal: -1 where there is none, or it cannot be known. */
function processGroups(): { own: number; foreground: number } {
  return system.processGroups() ?? { own: process.pid, foreground: -1 };
}

/** False for a background job, which may neither read the terminal nor change it. */
export function isForeground(): boolean {
  const { own, foreground } = processGroups();
  return foreground === own || foreground === -1;
}

/** Whether the terminal's keys signal this process's group. */
export function ownsTerminal(): boolean {
  const groups = system.processGroups();
  return groups ? groups.own === groups.foreground : isatty(0);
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
