// How the agent is connected to the person, and how the person hears of it.
import { blocks, endsRun, newItems, noticeOf } from '../ui/notices.ts';
import { say } from '../ui/say.ts';
import type { Agent, Ending } from './agent.ts';
import type { Listener } from './daemon-link.ts';

/** A PTY, or the inherited streams. */
export interface Frontend extends Listener {
  agent: Agent;
  /** Passes on the rest of the output and gives the terminal back. Returns the ending if the person caused it. */
  leave(ending: Ending): Promise<Ending | undefined>;
}

const MOST_REFUSALS = 5;

/** A retry loop repeats its refusal, and the journal has them all. */
export function refusalFilter(): (message: string) => boolean {
  const shown = new Set<string>();
  return (message) => shown.size < MOST_REFUSALS && !shown.has(message) && shown.add(message).size > 0;
}

export function streamFrontend(agent: Agent): Frontend {
  const seen = new Set<string>();
  const isNews = refusalFilter();
  return {
    agent,
    update({ instance, pending }) {
      for (const item of newItems(seen, pending.filter(blocks))) if (!endsRun(item, instance)) say(noticeOf(item));
    },
    alert({ level, message }) {
      if (level === 'fault' || isNews(message)) say(message);
    },
    leave: async () => undefined,
  };
}
