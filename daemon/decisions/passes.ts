// Journals the use of a release for one action.

import { untakenSteps } from '../../model/pass.ts';
import type { Decision, PassUse } from '../../policy/attempt.ts';
import type { Ledger } from '../journal/ledger.ts';
import { recorded } from '../masking.ts';

export const JOURNALED_LENGTH = 1000;

export const UNTAKEN_PASS =
  'its one pass is for the whole team and must be taken at the hub, which is out of reach; `agency-hold hub status` says why';

/** Asks the hub for the team's passes that a refused attempt lacks. True if it answered, so that it is worth deciding again. */
export async function takeOffers(
  team: { takePasses(uses: PassUse[]): Promise<void> },
  { refusal, uses }: Decision,
): Promise<boolean> {
  if (refusal !== 'untaken pass') return false;
  await team.takePasses(uses);
  return uses.every(({ hold, sharedSteps }) => untakenSteps(hold, sharedSteps).length === 0);
}

/** Throws when the journal takes no record, and the attempt must then not go ahead. */
export function usePasses(ledger: Ledger, where: { project: string; instance: string }, uses: PassUse[]): void {
  for (const { hold, match, steps, ownSteps, admission } of uses) {
    const recognised = recorded(match.recognised, JOURNALED_LENGTH);
    const own = ownSteps.length > 0 ? { ownSteps } : {};
    ledger.commit({ kind: 'admit', ...where, hold: hold.placed.id, recognised, steps, ...own, admission });
  }
}
