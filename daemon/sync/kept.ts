// What a hub is told of the holds that stay on this machine, so that a refusal by one leads somewhere.
import type { KeptHold } from '../../client/hub/events.ts';
import { LIMITS } from '../../client/hub/limits.ts';
import { holdTitle } from '../../model/phrases.ts';
import { openHolds } from '../projects/listed.ts';
import { hubIdOf, isOwnHub } from './names.ts';
import { whyKept } from './portable.ts';
import type { Rows } from './rows.ts';

/** Only a person's own hub is told their names. A weaker arm's holds are left out. */
export function keptHoldsOf({ core, clones, hub, scrubber: scrub }: Rows): KeptHold[] {
  const { state } = core.ledger;
  const holds = new Map(clones.flatMap((project) => openHolds(state, project)).map((hold) => [hubIdOf(hold), hold]));
  return [...holds]
    .flatMap(([id, hold]) => {
      const why = hold.placed.arm ? undefined : whyKept(hold);
      if (!why) return [];
      return { id, at: hold.at, why, title: isOwnHub(state, hub) ? scrub.line(holdTitle(hold.placed)) : undefined };
    })
    .slice(0, LIMITS.listLength);
}
