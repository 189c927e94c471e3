import { readFileSync } from 'node:fs';
import { isatty } from 'node:tty';
import type { Agent, Ending } from './agent.ts';
import type { Listener } from './daemon-link.ts';
import { say } from './say.ts';
import { blocks, newItems, noticeOf } from './waiting.ts';

/** Where the agent sits and the person hears of it: a PTY, or the inherited streams. */
export interface Seat extends Listener {
  agent: Agent;
  /** Passes on the rest of the output and gives the terminal back. Returns the ending if the person caused it. */
  leave(ending: Ending): Promise<Ending | undefined>;
}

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

const MOST_REFUSALS = 5;

/** A retry loop repeats its refusal, and the journal has them all. */
export function refusalFilter(): (message: string) => boolean {
  const shown = new Set<string>();
  return (message) => shown.size < MOST_REFUSALS && !shown.has(message) && shown.add(message).size > 0;
}

export function streamSeat(agent: Agent): Seat {
  const seen = new Set<string>();
  const isNews = refusalFilter();
  return {
    agent,
    update({ instance, pending }) {
      if (instance.unattended) return;
      for (const item of newItems(seen, pending.filter(blocks))) say(noticeOf(item));
    },
    alert({ level, message }) {
      if (level === 'fault' || isNews(message)) say(message);
    },
    leave: async () => undefined,
  };
}
