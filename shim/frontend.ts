// How the agent is connected to the person, and how the person hears of it.

import type { Listener } from '../hosts/embedded.ts';
import { endsRun, newItems, noticeOf, prompts } from '../ui/notices.ts';
import { say } from '../ui/say.ts';
import type { Agent, Ending } from './agent.ts';

/** A PTY, or the inherited streams. */
export interface Frontend extends Listener {
  agent: Agent;
  /** Passes on the rest of the output and gives the terminal back. Returns the ending if the person caused it. */
  leave(ending: Ending): Promise<Ending | undefined>;
}

export const LINGERING = 'the agent has exited; waiting for what it left running to finish (Ctrl-C ends that now)';

const MOST_REFUSALS = 5;
const REFUSAL_SPELL_MS = 60_000;

/** Lets a few different refusals through each minute. A retry loop repeats its own, and the journal has them all. */
export function refusalFilter(): (message: string) => boolean {
  const shown = new Set<string>();
  return (message) => {
    if (shown.size >= MOST_REFUSALS || shown.has(message)) return false;
    shown.add(message);
    setTimeout(() => shown.delete(message), REFUSAL_SPELL_MS).unref();
    return true;
  };
}

export function streamFrontend(agent: Agent): Frontend {
  const seen = new Set<string>();
  const isNews = refusalFilter();
  agent.onLingering = () => say(LINGERING);
  return {
    agent,
    update({ instance, pending }) {
      for (const item of newItems(seen, pending.filter(prompts))) if (!endsRun(item, instance)) say(noticeOf(item));
    },
    alert({ level, message }) {
      if (level === 'fault' || isNews(message)) say(message);
    },
    leave: async () => undefined,
  };
}
