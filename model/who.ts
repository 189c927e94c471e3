// Which agent something is about, so that a person who runs several can tell them apart.
import { shortId } from '../platform/short-id.ts';
import type { Author, Whereabouts } from './records.ts';
import type { Instance, Move, State } from './state.ts';

/** `worktree` is a path on the agent's own machine, and only that path's last name anywhere else. */
export interface Who extends Whereabouts {
  /** The host, or else the program. */
  agent: string;
  instance: string;
  /** The task's name, if it has one. */
  task?: string;
  /** Present when it runs on another machine. */
  machine?: string;
}

export const lastName = (path: string): string => path.slice(path.lastIndexOf('/') + 1) || path;

/**
 * Such as `claude (task refunds, worktree billing, branch fix-vat, instance 1a2b3c4d)`. The instance is always said,
 * since nothing else need differ. Whoever shows the phrase makes it safe for that place.
 */
export function whoName({ agent, instance, task, worktree, branch, machine }: Who): string {
  const facts = { task, worktree: worktree && lastName(worktree), branch, instance: shortId(instance), on: machine };
  const known = Object.entries(facts).filter(([, value]) => value);
  return `${agent} (${known.map((fact) => fact.join(' ')).join(', ')})`;
}

export function agentOf({ launch }: Instance): string {
  return launch.host ?? lastName(launch.argv[0] ?? 'agent');
}

/** `then` is where it worked at the moment in question. A record of the first release does not say. */
export function whoIs(instance: Instance, then: Whereabouts = instance.lastSeen ?? instance.launch): Who {
  const { id, launch } = instance;
  const { worktree = launch.root, branch } = then;
  return { agent: agentOf(instance), instance: id, task: launch.taskName, worktree, branch };
}

/** The agent that made a move, or that a person paused. A subagent goes by its own name. */
export function whoMoved(state: State, { made, task }: Move): Who {
  const { by, instance, worktree, branch } = made;
  const mover = state.instances.get(instance);
  const elsewhere = { agent: 'an agent', instance, task: state.tasks.get(task)?.name, worktree, branch };
  const who = mover ? whoIs(mover, made) : { ...elsewhere, machine: by.machine };
  return by.kind === 'agent' ? { ...who, agent: by.agent } : who;
}

/** Undefined unless an instance is the author. */
export function whoWrote(state: State, by: Author): Who | undefined {
  if (by.kind !== 'agent') return undefined;
  const instance = state.instances.get(by.instance);
  if (instance) return whoIs(instance);
  return by.machine === undefined ? undefined : { agent: by.agent, instance: by.instance, machine: by.machine };
}
