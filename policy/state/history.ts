// An instance that ended long ago is kept only as a summary. The journal has the rest.
import { type Instance, type InstanceSummary, movesOf, type State } from './state.ts';

const KEPT_ENDED = 100;

function summarize({ id, launch, host: { conversations }, end, lastSeq }: Instance): InstanceSummary {
  const { task, taskName, project, cwd, host, seq: firstSeq } = launch;
  const carried = conversations.length > 0 ? conversations : undefined;
  return { id, task, taskName, project, cwd, host, conversations: carried, endedAt: end?.at, firstSeq, lastSeq };
}

export function summaryOf(state: State, id: string): InstanceSummary | undefined {
  const instance = state.instances.get(id);
  return instance ? summarize(instance) : state.past.get(id);
}

/** Every instance that there has been, in the order of their launches. */
export function allInstances(state: State): InstanceSummary[] {
  const kept = [...state.instances.values()].map(summarize);
  return [...state.past.values(), ...kept].sort((a, b) => a.firstSeq - b.firstSeq);
}

function forget(state: State, instance: Instance): void {
  const { id, launch } = instance;
  const moves = movesOf(state, launch.task);
  if (moves.some(({ made }) => made.instance === id && state.openMoves.has(made.id))) return;
  state.past.set(id, summarize(instance));
  state.instances.delete(id);
  const task = state.tasks.get(launch.task);
  if (task?.instances.length === 1 && task.name === undefined && moves.length === 0) state.tasks.delete(task.id);
}

export function noteEnded(state: State, id: string): void {
  if (state.latestEnded.push(id) <= KEPT_ENDED) return;
  const oldest = state.instances.get(state.latestEnded.shift() ?? '');
  if (oldest) forget(state, oldest);
}

/** For an instance that may have been kept only for a move that is now resolved. */
export function forgetIfDone(state: State, id: string): void {
  const instance = state.instances.get(id);
  if (instance?.end && state.latestEnded.lastIndexOf(id) < 0) forget(state, instance);
}
