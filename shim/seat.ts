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

/** False for a background job, which may neither read the terminal nor change it. */
export function isForeground(): boolean {
  if (process.platform !== 'linux') return true;
  const stat = readFileSync('/proc/self/stat', 'latin1');
  const [, , group, , , foreground] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return foreground === group || foreground === '-1';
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
