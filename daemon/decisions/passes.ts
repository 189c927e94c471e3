// Journals the use of a release for one action.

import type { Hold } from '../../model/state.ts';
import { Failure } from '../../platform/failure.ts';
import type { Ruling } from '../../policy/admission.ts';
import type { Ledger } from '../journal/ledger.ts';
import { recorded } from '../masking.ts';

const JOURNALED_LENGTH = 1000;

interface Where {
  project: string;
  instance: string;
}

export const UNTAKEN_PASS =
  'its one pass is for the whole team and must be taken at the hub, which is out of reach; `agency-hold hub status` says why';

/** The holds whose pass is the team's, and has yet to be taken at the hub. */
export function offersIn(admitted: Ruling['admitted']): Hold[] {
  return admitted.flatMap(({ hold }) => (hold.fromTeam?.isOffer ? hold : []));
}

/** Whether there were offers and the hub has settled each, so that the attempt is to be judged again. */
export async function takeOffers(
  services: { takePasses(holds: Hold[]): Promise<void> },
  offers: Hold[],
): Promise<boolean> {
  if (offers.length === 0) return false;
  await services.takePasses(offers);
  return offers.every(({ fromTeam }) => !fromTeam?.isOffer);
}

/** Throws when the journal takes no record or a pass is only offered, and the attempt must then not go ahead. */
export function usePasses(ledger: Ledger, where: Where, admitted: Ruling['admitted']): void {
  if (offersIn(admitted).length > 0) throw new Failure(`that is held: ${UNTAKEN_PASS}`, 'refused');
  for (const { hold, match, steps, admission } of admitted) {
    const recognised = recorded(match.recognised, JOURNALED_LENGTH);
    ledger.commit({ kind: 'admit', ...where, hold: hold.placed.id, recognised, steps, admission });
  }
}
