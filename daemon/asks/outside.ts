// Asking about what no gate is shown: a step of `shell`, and the command line of a launch.
import { allSteps } from '../../model/pass.ts';
import type { Attempt, Decision } from '../../policy/attempt.ts';
import type { Core } from '../core.ts';
import type { Asker } from './desk.ts';

type Decide = (attempt: Attempt) => Promise<Decision>;

/** For an attempt that is asked about later: the decision as if the person had said yes. It must use no pass. */
export async function supposingYes({ fleet }: Core, attempt: Attempt, decide: Decide): Promise<Decision> {
  const decision = await decide(attempt);
  if (!fleet.desk.onlyAsks(decision)) return decision;
  const asked = new Set(decision.refused.map(({ holdId }) => holdId));
  const supposed = await decide({ ...attempt, answered: (hold) => (asked.has(hold.placed.id) ? allSteps(hold) : []) });
  return supposed.uses.length === 0 ? supposed : decision;
}

/** Throws a `waits` failure until a person has answered. */
export async function askingOutside(
  { fleet }: Core,
  asker: Omit<Asker, 'instance'>,
  attempt: Attempt,
  decide: Decide,
): Promise<Decision> {
  return (await fleet.desk.decide({ ...asker, instance: '' }, attempt, () => decide(attempt))).decision;
}
