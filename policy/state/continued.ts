// A conversation that a host takes up again is still bound by the moves that were made in it, under any task name.
import { allInstances, summaryOf } from './history.ts';
import type { Continued, HostProfile } from './host-profile.ts';
import { taskBlockers } from './standing.ts';
import { type Instance, type InstanceSummary, type Move, openMoves, type State } from './state.ts';

/** The instances that carried a conversation, as far as the journal knows. `argvOf` is undefined where it is damaged. */
export function carriersOf(
  state: State,
  profile: HostProfile,
  continued: Continued,
  cwd: string,
  argvOf: (instance: string) => string[] | undefined,
): InstanceSummary[] {
  const ofHost = allInstances(state).filter(({ host }) => host === profile.name);
  if (continued !== 'latest')
    return ofHost.filter(({ conversations }) => conversations?.some((id) => id.startsWith(continued.id)));
  const latest = ofHost.findLast((each) => {
    if (each.cwd !== cwd) return false;
    const argv = argvOf(each.id);
    return !argv || profile.startsAgent(argv);
  });
  return latest ? [latest] : [];
}

/** A move that stops the work of another task in which this conversation was carried. */
export function lockOn(state: State, instance: Instance, conversation: string | undefined): Move | undefined {
  if (conversation === undefined) return undefined;
  const tasks = new Set(openMoves(state).map(({ task }) => task));
  tasks.delete(instance.launch.task);
  const carried = (id: string): boolean => summaryOf(state, id)?.conversations?.includes(conversation) === true;
  return [...tasks]
    .filter((task) => state.tasks.get(task)?.instances.some(carried))
    .flatMap((task) => taskBlockers(state, task))
    .at(-1);
}
