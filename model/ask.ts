// An attempt that only holds with `ask` would refuse waits for a person. Such a wait is an ask.
import type { Ask, Hold, State } from './state.ts';

/** The cause of a refusal that a person chose. They have seen it, so it does not bring the hold to their inbox. */
export const REFUSED_BY_PERSON = 'a person said no';

/** A hold that came with an agent's objection never asks. */
export function isAsking(hold: Hold | undefined): boolean {
  return hold?.placed.ask === true && !(hold.by.kind === 'agent' && hold.move !== undefined);
}

/** Oldest first. */
export function asksOf({ asks }: State, instance: string): Ask[] {
  return asks.filter((ask) => ask.instance === instance);
}
