// What machines say was let go on them alone, and what a team's own releases come to now.

import { claimsIn, hasStepsLeft } from '../../client/hub/inbox.ts';
import type { Claim, TeamHold, TeamMove } from '../../client/hub/views.ts';
import { holdWaits, isOpenMove } from '../../model/move-rules.ts';
import { waitingInstances } from '../../model/own-pass.ts';
import { type HoldStanding, standingOf } from '../../model/pass.ts';
import { now } from '../times.ts';

type Claimed = Pick<TeamHold, 'claim' | 'claims'>;

/** How far a release goes, where it is not for good. */
export type Extent = { step?: number; until?: string };

/** Every `until` in a row is by the hub's own clock. */
export const isRunning = ({ until }: { until?: string }): boolean => until === undefined || until > now();

export const isForGood = ({ steps, until }: Claim): boolean => steps === undefined && until === undefined;

/** Those that have not run out. */
export const claimsOf = (row: Claimed): Claim[] => claimsIn(row).filter(isRunning);

export function withClaims<Row extends Claimed>(row: Row, claims: Claim[]): Row {
  const claim = claims.find(({ isTurnedDown }) => !isTurnedDown);
  return { ...row, claim, claims: claims.length > 0 ? claims : undefined };
}

/** Replaces or removes one machine's claim. What it let go for good stays so. */
export function withClaimOf<Row extends Claimed>(row: Row, machine: string, claim: Claim | undefined): Row {
  const earlier = claimsOf(row).find((each) => each.machine.id === machine);
  if (earlier && isForGood(earlier)) return row;
  return withClaims(row, [...claimsOf(row).filter((each) => each !== earlier), ...(claim ? [claim] : [])]);
}

/** The team's pass or release for a time, unless its time is over. */
export function grantOf({ pass, lifted }: TeamHold): TeamHold['pass'] {
  return [pass, lifted].find((grant) => grant && isRunning(grant));
}

/** Those of the passes that are one instance's own of which something is left. */
export function openOwnPasses({ ownPasses = [] }: TeamHold): NonNullable<TeamHold['ownPasses']> {
  return ownPasses.filter((pass) => isRunning(pass) && hasStepsLeft(pass));
}

function sharedStanding(hold: TeamHold): HoldStanding {
  const { pass, released } = hold;
  return standingOf({
    isReleased: released !== undefined,
    isGranted: grantOf(hold) !== undefined,
    hasStepsLeft: pass && hasStepsLeft(pass),
  });
}

/** The row as it stands now, for a person to read. */
export function currentHold(hold: TeamHold): TeamHold {
  const [shared, open] = [sharedStanding(hold), openOwnPasses(hold)];
  const standing = shared === 'held' && open.length > 0 ? 'once' : shared;
  // A screen tells by `standing` that these are over.
  const over = standing !== shared && !grantOf(hold) ? { pass: undefined, lifted: undefined } : {};
  return { ...withClaims(hold, claimsOf(hold)), ...over, standing, ownPasses: open.length > 0 ? open : undefined };
}

/** Whether it is an inbox item of its own. With `someday`, also if it becomes one when its time limit ends. */
export function waits(hold: TeamHold, move: TeamMove | undefined, someday = false): boolean {
  const { claim, standing, upheld, reading, value, by, refusals, isRefusedAgain } = currentHold(hold);
  return (
    standing !== 'released' &&
    holdWaits({
      hasOpenMove: move !== undefined && isOpenMove(move),
      isClaimed: claim !== undefined,
      isUpheld: upheld !== undefined && !isRefusedAgain,
      isHeld:
        standing === 'held' ||
        (sharedStanding(hold) === 'held' && waitingInstances(hold).length > 0) ||
        (someday && [grantOf(hold), ...openOwnPasses(hold)].some((grant) => grant?.until !== undefined)),
      isDormant: reading?.dormant === true,
      value,
      by,
      refusals,
    })
  );
}
