// A conversation that a host takes up again is still bound by the moves that were made in it, under any task name.
import { taskBlockers } from './standing.ts';
import { type Instance, type Move, openMoves, type State } from './state.ts';

/** A move that stops the work of another task in which this conversation was carried. */
export function lockOn(state: State, instance: Instance, conversation: string | undefined): Move | undefined {
  if (conversation === undefined) return undefined;
  const tasks = new Set(openMoves(state).map(({ task }) => task));
  tasks.delete(instance.launch.task);
  return [...tasks]
    .filter((task) => state.tasks.get(task)?.conversations.includes(conversation))
    .flatMap((task) => taskBlockers(state, task))
    .at(-1);
}
