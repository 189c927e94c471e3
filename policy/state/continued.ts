// A conversation that a host takes up again is still bound by the moves that were made in it, under any task name.
import type { Continued, HostProfile } from './host-profile.ts';
import { taskBlockers } from './standing.ts';
import type { Instance, Move, State } from './state.ts';

/** The instances that carried a conversation, as far as the journal knows. */
export function carriersOf(state: State, profile: HostProfile, continued: Continued, cwd: string): Instance[] {
  const ofHost = [...state.instances.values()].filter(({ launch }) => launch.host === profile.name);
  if (continued !== 'latest')
    return ofHost.filter(({ host }) => host.conversations.some((id) => id.startsWith(continued.id)));
  return ofHost.filter(({ launch }) => launch.cwd === cwd && profile.startsAgent(launch.argv)).slice(-1);
}

/** A move that stops the work of another task in which this conversation was carried. */
export function lockOn(state: State, instance: Instance, conversation: string | undefined): Move | undefined {
  if (conversation === undefined) return undefined;
  const tasks = new Set([...state.openMoves].map((move) => move.instance.task));
  tasks.delete(instance.task);
  return [...tasks]
    .filter(({ instances }) => instances.some(({ host }) => host.conversations.includes(conversation)))
    .flatMap(taskBlockers)
    .at(-1);
}
