// A hub's inbox by the model's rules, for the hub and its web app.
import { isBlocked, type Waiting } from '../../model/inbox.ts';
import type { Who } from '../../model/who.ts';
import type { Claim, Coverage, Order, TeamHold, TeamInstance, TeamItem, TeamMove } from './views.ts';

interface Parts {
  at: string;
  move?: TeamMove;
  holds?: TeamHold[];
  instance?: TeamInstance;
}

/** A row of the first release has only `claim`. */
export function claimsIn({ claim, claims }: Pick<TeamHold, 'claim' | 'claims'>): Claim[] {
  return claims ?? (claim ? [claim] : []);
}

/** Whether a step of the team's pass, or of an instance's own, is on offer or may still run. */
export function hasStepsLeft(
  pass: NonNullable<TeamHold['pass']> | NonNullable<TeamHold['ownPasses']>[number],
): boolean {
  return 'used' in pass
    ? pass.steps.some((step) => !pass.used.includes(step))
    : !pass.takenBy || Boolean(pass.open?.length);
}

export function waitingAtHub({ at, move, instance }: Parts): Waiting {
  const asker = move ? undefined : instance;
  const [hasAttempt, hasQuestion] = [asker?.asks !== undefined, asker?.question !== undefined];
  return { at, move, hasAttempt, hasQuestion, hasEnded: instance?.end !== undefined };
}

/** Its host, or else its program. */
export function whoRuns({ id, host, agent, task, worktree, branch, machine }: TeamInstance): Who {
  const name = host ?? agent.replace(/^\S*\/| .*/gs, '');
  return { agent: name, instance: id, task, worktree, branch, machine: machine.name };
}

/** The agent that moved or asks. For a hold, the one that was refused last, or else the one that placed it. */
export function whoAtHub({ move, holds: [hold] = [], instance }: Omit<Parts, 'at'>): Who | undefined {
  if (move) {
    const { by, task, worktree, branch, machine } = move;
    const agent = by.kind === 'agent' ? by.name : instance ? whoRuns(instance).agent : 'an agent';
    return { agent, instance: move.instance, task, worktree, branch, machine: machine.name };
  }
  if (hold?.refusals) return hold.lastRefused;
  if (instance) return whoRuns(instance);
  return hold?.by.instance
    ? { agent: hold.by.name, instance: hold.by.instance, machine: hold.machine?.name }
    : undefined;
}

export type ShownItem = TeamItem & { coverage?: Coverage };

/** A choice is in force once no machine on which it makes a difference has yet to apply it, and at least one has. */
export function isConfirmed({ coverage, isPending, machine, instance }: ShownItem): boolean {
  if (!coverage || isPending) return false;
  const lagging = coverage.missing.filter(({ claim }) => !claim);
  const isOwnLagging = instance && !instance.end && lagging.some(({ id }) => id === machine?.id);
  return coverage.total > lagging.length && !isOwnLagging;
}

/** The instances with an attempt that waits under this hold. */
export function askingUnder(hold: string, project: string, inbox: TeamItem[]): TeamItem[] {
  return inbox.filter(
    (item) => item.project === project && !item.move && item.instance?.asks?.some((ask) => ask.holds.includes(hold)),
  );
}

/**
 * The refusals and objections that can be upheld in one step, as by `uphold --all`. One whose uphold would take back a
 * release, turn down a claim or refuse a waiting attempt is left to its own card.
 */
export function upheldTogether(inbox: TeamItem[]): TeamItem[] {
  const isAtStake = ({ id, project, claim, released, standing }: TeamHold): boolean =>
    !released && (claim !== undefined || standing !== 'held' || askingUnder(id, project, inbox).length > 0);
  return inbox.filter(
    (item) =>
      item.actions.includes('uphold') &&
      !item.isPending &&
      !item.move?.claim &&
      !isBlocked(waitingAtHub(item)) &&
      !item.holds.some(isAtStake),
  );
}

/** Of the instance's orders of these kinds, those that wait for its machine, or else the latest. */
export function ordersToShow({ orders = [] }: TeamInstance, ...kinds: Order['kind'][]): Order[] {
  const own = orders.filter(({ kind }) => kinds.includes(kind));
  const open = own.filter(({ outcome }) => !outcome);
  return open.length > 0 ? open : own.slice(-1);
}
