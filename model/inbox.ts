// The order of what waits for a person, on every screen.
import { type AnyMove, standstillOf } from './move-rules.ts';

/** What an item of a machine's inbox and one of a hub's have in common. */
export interface Waiting {
  at: string;
  move?: AnyMove;
  /** Whether an attempt waits for a yes. */
  hasAttempt: boolean;
  /** Whether a host asks something in its own terminal. */
  hasQuestion: boolean;
  /** Whether the instance that it is about is known to have ended. */
  hasEnded: boolean;
}

/** Whether an agent or its task stands still until a person deals with it. */
export function isBlocked({ move, hasAttempt, hasQuestion }: Waiting): boolean {
  return hasAttempt || hasQuestion || (move !== undefined && standstillOf(move) !== undefined);
}

function rankOf(item: Waiting): number {
  if (item.hasAttempt) return 0;
  if (!isBlocked(item)) return 3;
  return item.hasEnded ? 2 : 1;
}

/**
 * Attempts come first, since they do not wait long. Then come agents that are blocked, then tasks that are blocked and
 * whose agent has ended, and last what nobody waits on. Within each of these, the oldest is first.
 */
export function blockedFirst<Item>(items: Item[], read: (item: Item) => Waiting): Item[] {
  return items
    .map((item) => ({ item, waiting: read(item) }))
    .sort((a, b) => rankOf(a.waiting) - rankOf(b.waiting) || Date.parse(a.waiting.at) - Date.parse(b.waiting.at))
    .map(({ item }) => item);
}
