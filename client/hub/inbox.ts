// A hub's inbox by the model's rules, for the hub and its web app.
import type { Waiting } from '../../model/inbox.ts';
import type { Who } from '../../model/who.ts';
import type { TeamHold, TeamInstance, TeamMove } from './views.ts';

interface Parts {
  at: string;
  move?: TeamMove;
  holds?: TeamHold[];
  instance?: TeamInstance;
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
