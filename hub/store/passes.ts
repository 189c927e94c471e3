// A team's passes and releases for a time: how they are given, taken back, and followed on the machine that has one.

import type { Leeway } from '../../client/hub/events.ts';
import { whoRuns } from '../../client/hub/inbox.ts';
import type { RouteParams, RouteResponse } from '../../client/hub/routes.ts';
import type { Choice, Claim, TeamHold } from '../../client/hub/views.ts';
import type { OwnPass } from '../../model/own-pass.ts';
import { addsUp, stepsAfter } from '../../model/pass.ts';
import { whoName } from '../../model/who.ts';
import { Rejection } from '../rejection.ts';
import { inMs } from '../times.ts';
import type { Machine } from './accounts.ts';
import {
  claimsOf,
  type Extent,
  grantOf,
  isForGood,
  isRunning,
  openOwnPasses,
  withClaimOf,
  withClaims,
} from './claims.ts';
import { theHolds } from './describe.ts';
import { membersOf } from './members.ts';
import { claimOfPasses, meet } from './own-passes.ts';
import type { ProjectChange } from './project.ts';

export const NO_GRANTS = { pass: undefined, ownPasses: undefined, lifted: undefined };

/** Undefined stands for all of them. */
const stepsOf = ({ step, steps }: NonNullable<TeamHold['pass']>): number[] | undefined =>
  steps ?? (step === undefined ? undefined : [step]);

/** A pass that a machine has taken stays with that machine, which adds a later step to it by itself. */
export function granted(hold: TeamHold, choice: Choice, extent: Extent): TeamHold {
  const { step, until } = extent;
  const claims = claimsOf(hold).filter(
    (claim) =>
      isForGood(claim) ||
      (claim.passes && choice.action !== 'lift') ||
      (addsUp(extent) && !claim.until && claim.steps?.some((each) => each !== step)),
  );
  const given = withClaims({ ...hold, choice, pass: undefined, lifted: undefined }, claims);
  if (choice.action === 'lift' && until) return { ...given, ownPasses: undefined, lifted: { ...choice, until } };
  const earlier = hold.pass && !hold.pass.takenBy ? hold.pass : undefined;
  const steps = stepsAfter(earlier && { until: earlier.until, steps: stepsOf(earlier) }, extent);
  return { ...given, pass: { ...choice, step: steps && step, steps, until } };
}

/** Ends every pass and time limit. The hold is pending until each machine that may have had one has heard of that. */
export async function takeBack(
  change: ProjectChange,
  hold: TeamHold,
  upheld: NonNullable<TeamHold['upheld']>,
): Promise<void> {
  const grant = grantOf(hold) ?? openOwnPasses(hold)[0];
  const members = grant ? await membersOf(change.db, [change.project]) : [];
  const awaited = [
    ...members.filter(({ online, seenAt }) => online || (grant && seenAt && seenAt >= grant.at)),
    ...claimsOf(hold).flatMap((claim) => (isForGood(claim) ? [] : claim.machine)),
  ].map(({ id }) => id);
  const claims = claimsOf(hold)
    .filter(isForGood)
    .map((claim) => (upheld.isTeams ? { ...claim, isTurnedDown: true } : claim));
  const row = withClaims({ ...hold, ...NO_GRANTS, upheld, isRefusedAgain: undefined }, claims);
  await change.saveHold(row, 'binding', awaited.length > 0 ? awaited : undefined);
}

/** Takes a machine's word of what a hold now lets through there. Whatever is not the team's own pass is a claim. */
export async function takeLeeway(
  change: ProjectChange,
  { hold: id, steps, forMs, pass: passId, heard, ownPasses: left = [] }: Leeway,
  { machine, at, by }: Pick<Claim, 'machine' | 'at'> & Partial<Pick<Claim, 'by'>>,
): Promise<void> {
  const hold = await change.one('holds', id);
  if (!hold || hold.released) return;
  const grant = grantOf(hold);
  const isUnheard = (choice?: { id?: string }): boolean => choice?.id !== undefined && !heard.includes(choice.id);
  // The machine is about to apply a choice that it has not heard of, which ends what it has.
  const isOvertaken = isUnheard(hold.upheld) || (grant && !addsUp(grant) && isUnheard(grant));
  const isTaker = hold.pass?.takenBy?.id === machine.id;
  const isTeams = isTaker && hold.pass?.id === passId;
  const pass = isTaker && hold.pass ? { ...hold.pass, open: isTeams ? (steps ?? []) : [] } : hold.pass;
  const earlier = by ? undefined : claimsOf(hold).find((each) => each.machine.id === machine.id);
  const claim: Claim = {
    machine,
    by: by ?? earlier?.by ?? { kind: 'person', name: machine.name },
    at: earlier?.at ?? at,
    how: 'released',
    steps,
    until: forMs === undefined ? undefined : inMs(forMs),
  };
  const isClaimed = !isForGood(claim) && !isTeams && !isOvertaken;
  const passes: OwnPass[] = [];
  for (const { instance, steps, choice } of isUnheard(hold.upheld) || isUnheard(hold.lifted) ? [] : left) {
    const holder = choice === undefined && (await meet(change, instance, id));
    if (holder) passes.push({ instance, steps, name: whoName(whoRuns(holder)) });
  }
  const ownPasses = hold.ownPasses?.map((each) => {
    const open = left.find(({ choice }) => choice === each.id)?.steps ?? [];
    return heard.includes(each.id) ? { ...each, used: each.steps.filter((step) => !open.includes(step)) } : each;
  });
  const claimed = isClaimed ? claim : claimOfPasses({ ...claim, until: undefined }, passes);
  await change.saveHold(withClaimOf({ ...hold, pass, ownPasses }, machine.id, claimed), 'news');
}

/** Only one machine gets each step of a pass, since the project's row is locked for the whole change. */
export async function takePass(
  change: ProjectChange,
  { id, name }: Machine,
  asked: RouteParams<'POST /v1/pass'>,
): Promise<RouteResponse<'POST /v1/pass'>> {
  const hold = await change.one('holds', asked.hold);
  if (!hold) throw new Rejection('not-found', `${change.project} has no hold ${asked.hold} at this hub`);
  const { pass } = hold;
  if (pass?.id !== asked.pass || !isRunning(pass)) return { granted: false, hold };
  const { attempt, stepCount = 1 } = asked;
  const offered = stepsOf(pass) ?? Array.from({ length: stepCount }, (_, index) => index + 1);
  const { shares = [] } = pass;
  const own = shares.flatMap((share) => (share.machine.id === id && share.attempt === attempt ? share.steps : []));
  const steps = (asked.steps ?? offered).filter((step) => !own.includes(step));
  if (steps.length === 0) return { granted: true, hold };
  if (steps.some((step) => !offered.includes(step))) return { granted: false, hold };
  if (pass.takenBy) return { granted: pass.takenBy.id === id && pass.attempt === attempt, hold };
  const [machine, left] = [{ id, name }, offered.filter((step) => !steps.includes(step))];
  const taking =
    left.length > 0 ? { steps: left, shares: [...shares, { machine, attempt, steps }] } : { takenBy: machine, attempt };
  const taken = { ...hold, pass: { ...pass, ...taking } };
  const summary = `took ${pass.by}'s pass for ${theHolds([hold])}`;
  change.record({ kind: 'pass', who: name, summary, items: [hold.id] }, asked, { machine: id });
  await change.saveHold(taken, 'news');
  return { granted: true, hold: taken };
}
