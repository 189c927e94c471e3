// Journals the use of a release for one action.

import type { PassUse } from '../../policy/attempt.ts';
import type { Ledger } from '../journal/ledger.ts';
import { recorded } from '../masking.ts';

export const JOURNALED_LENGTH = 1000;

/** Throws when the journal takes no record, and the attempt must then not go ahead. */
export function usePasses(ledger: Ledger, where: { project: string; instance: string }, uses: PassUse[]): void {
  for (const { hold, match, steps, ownSteps, admission } of uses) {
    const recognised = recorded(match.recognised, JOURNALED_LENGTH);
    const own = ownSteps.length > 0 ? { ownSteps } : {};
    ledger.commit({ kind: 'admit', ...where, hold: hold.placed.id, recognised, steps, ...own, admission });
  }
}
