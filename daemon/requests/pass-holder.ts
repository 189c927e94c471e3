// Which instance of this machine a `release --once` is for.

import { holderOf, waitingInstances } from '../../model/own-pass.ts';
import { type Hold, holdsOfMove, liveInstances, moveOfHold, type State } from '../../model/state.ts';
import { choose, fitting, ofInstance } from './choose.ts';

/** The full id of the live instance that `id` names. With `mayBeElsewhere`, an id that fits none here stays as it is. */
export function namedHolder(state: State, project: string, id: string, mayBeElsewhere: boolean): string {
  const live = liveInstances(state).map(ofInstance);
  if (mayBeElsewhere && fitting(live, project, id).length === 0) return id;
  return choose(live, project, id, { what: 'live instance', lister: 'status' })[0].id;
}

/** The agent at whose terminal the person chose, unless the hold is another agent's business and not its own. */
export function holderAtTerminal(state: State, hold: Hold, instance: string | undefined): string | undefined {
  if (instance === undefined || !state.liveInstances.has(instance)) return undefined;
  const waiting = waitingInstances(hold);
  const concerned = waiting.length > 0 ? waiting : [moveOfHold(state, hold)?.made.instance ?? instance];
  return concerned.includes(instance) ? instance : undefined;
}

export function refusedHolder(state: State, hold: Hold): string | undefined {
  const move = moveOfHold(state, hold);
  return holderOf(hold, move ? holdsOfMove(state, move) : []);
}
