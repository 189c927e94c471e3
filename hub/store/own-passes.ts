// The team's passes that are one instance's own, and the refusals by which that instance is chosen.

import { HOLD_FORMAT } from '../../client/hub/hold-format.ts';
import { whoRuns } from '../../client/hub/inbox.ts';
import type { Choice, Claim, TeamHold, TeamInstance } from '../../client/hub/views.ts';
import { besideNew, holderOf, type OwnPass, served, withoutInstance } from '../../model/own-pass.ts';
import { staysBeside } from '../../model/pass.ts';
import { whoName } from '../../model/who.ts';
import { shortId } from '../../platform/short-id.ts';
import { Rejection } from '../rejection.ts';
import { claimsOf, type Extent, withClaims } from './claims.ts';
import { liveInstancesOf } from './endings.ts';
import { membersOf } from './members.ts';
import type { ProjectChange } from './project.ts';

/** The claim of a machine that has given these passes by itself. */
export function claimOfPasses(claim: Claim, passes: OwnPass[]): Claim | undefined {
  const steps = [...new Set(passes.flatMap((pass) => pass.steps))];
  return passes.length > 0 ? { ...claim, steps, passes } : undefined;
}

function withClaimedPasses(hold: TeamHold, kept: (passes: OwnPass[]) => OwnPass[]): TeamHold {
  const claims = claimsOf(hold).flatMap((each) =>
    each.passes ? (claimOfPasses(each, kept(each.passes)) ?? []) : each,
  );
  return withClaims(hold, claims);
}

/** Notes on the instance that the hold's row names it, so that its end finds that row. Undefined unless it is live. */
export async function meet(change: ProjectChange, id: string, hold: string): Promise<TeamInstance | undefined> {
  const instance = await change.one('instances', id);
  if (!instance || instance.end) return undefined;
  const { metHolds = [] } = instance;
  if (!metHolds.includes(hold)) await change.saveInstance({ ...instance, metHolds: [...metHolds, hold] });
  return instance;
}

/**
 * The instance that `named` begins the id of, or else the one that was refused. A machine of an earlier release knows
 * no such pass, so its instance is never chosen.
 */
export async function holderAtHub(
  change: ProjectChange,
  hold: TeamHold,
  ofObjection: TeamHold[],
  named: string | undefined,
): Promise<TeamInstance | undefined> {
  const id = named ?? holderOf(hold, ofObjection);
  if (id === undefined) return undefined;
  const [holder, other] = (await liveInstancesOf(change)).filter((each) =>
    named === undefined ? each.id === id : each.id.startsWith(id),
  );
  const able = await membersOf(change.db, [change.project], HOLD_FORMAT);
  const isAble = able.some(({ id }) => id === holder?.machine.id);
  if (named === undefined) return isAble ? holder : undefined;
  if (!holder) throw new Rejection('not-found', `no live instance has the ID ${named}, so nothing was released`);
  if (other) throw new Rejection('bad-request', `more than one instance fits ${named}; give more of the ID`);
  if (isAble) return holder;
  throw new Rejection(
    'bad-request',
    `${holder.machine.name} cannot keep a pass for instance ${shortId(holder.id)} alone: it has left the project, or needs an upgrade`,
  );
}

/** Like any pass, it takes the place of the team's pass or time limit, unless it is one more step. */
export function grantedTo(hold: TeamHold, holder: TeamInstance, choice: Choice, extent: Extent): TeamHold {
  const steps = extent.step ? [extent.step] : (hold.reading?.steps ?? [hold.value]).map((_, index) => index + 1);
  const pass = { ...choice, ...extent, instance: holder.id, name: whoName(whoRuns(holder)), steps, used: [] };
  return {
    ...withClaimedPasses(hold, (claimed) => besideNew(claimed, pass)),
    choice,
    pass: staysBeside(hold.pass, extent) ? hold.pass : undefined,
    lifted: undefined,
    ownPasses: [...besideNew(hold.ownPasses, pass), pass],
    refusedInstances: served(hold.refusedInstances, holder.id),
  };
}

export async function endOwnPasses(change: ProjectChange, { id, metHolds = [] }: TeamInstance): Promise<void> {
  const others = <Pass extends OwnPass>(passes: Pass[]): Pass[] => passes.filter(({ instance }) => instance !== id);
  for (const hold of await change.all('holds', metHolds)) {
    const refusedInstances = withoutInstance(hold.refusedInstances, id);
    const ownPasses = hold.ownPasses && others(hold.ownPasses);
    await change.saveHold({ ...withClaimedPasses(hold, others), refusedInstances, ownPasses }, 'news');
  }
}
