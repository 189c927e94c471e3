// The rules of `move-rules.ts` applied to one machine's state: which moves bind an instance, and what each demands of it.

import type { InstanceState, MoveKind, PersonAction } from './kinds.ts';
import {
  actionsFor as actionsOf,
  bindsTask,
  endingKey,
  endsWithStop,
  isObjection,
  isTransition,
  type Standstill,
  standstillOf,
  stateAfter,
} from './move-rules.ts';
import { type Instance, instancesOf, lookUp, type Move, movesBy, movesOf, openMoves, type State } from './state.ts';
import { isFromElsewhere } from './team.ts';

/** What must be done to an instance's processes before a move is true. `freeze` kills the commands first. */
export type Demand = 'list' | 'kill-commands' | 'freeze' | 'freeze-all' | 'end';

const STRONGEST_FIRST: Standstill[] = ['paused', 'locked', 'waiting'];

function binds(move: Move, instance: Instance): boolean {
  return bindsTask(move) ? move.task === instance.launch.task : move.made.instance === instance.id;
}

export function boundInstances(state: State, move: Move): Instance[] {
  return instancesOf(state, move.task).filter((instance) => !instance.end && binds(move, instance));
}

/** The moves that refuse this instance new work, oldest first. They do so from the moment they are journaled. */
export function blockingMoves(state: State, instance: Instance): Move[] {
  return movesOf(state, instance.launch.task).filter(
    (move) => !move.resolution && binds(move, instance) && isTransition(move),
  );
}

export function demandOf(move: Move, instance: Instance): Demand {
  const kind = move.made.move;
  if (move.made.freeze) return 'freeze-all';
  if (kind === 'archive' || instance.launch.unattended) return 'end';
  if (kind === 'pause') return 'freeze';
  return kind === 'clarify' ? 'list' : 'kill-commands';
}

export function mustStayFrozen(state: State, instance: Instance): boolean {
  return blockingMoves(state, instance).some((move) => move.made.move === 'pause');
}

/** How a paused instance is frozen again. */
export function freezingOf(state: State, instance: Instance): Demand {
  const kills = blockingMoves(state, instance).some(({ made }) => made.move === 'pause' && !made.freeze);
  return kills ? 'freeze' : 'freeze-all';
}

/** What ends this instance, if something does. */
export function endingOf(state: State, instance: Instance): MoveKind | 'stop' | undefined {
  const move = blockingMoves(state, instance).find((blocking) => demandOf(blocking, instance) === 'end');
  return move?.made.move ?? (instance.stopped ? 'stop' : undefined);
}

function strongest(moves: Move[]): Standstill | 'running' {
  const reached = moves.filter((move) => move.report).map(standstillOf);
  return STRONGEST_FIRST.find((standstill) => reached.includes(standstill)) ?? 'running';
}

/** A state is reported only once its move has settled. */
export function stateOf(state: State, instance: Instance): InstanceState {
  if (instance.end) return stateAfter(instance.end.endedBy);
  return strongest(blockingMoves(state, instance));
}

export function taskBlockers(state: State, task: string): Move[] {
  return movesOf(state, task).filter((move) => !move.resolution && bindsTask(move));
}

export function taskStateOf(state: State, task: string): Standstill | 'running' {
  return strongest(taskBlockers(state, task));
}

function isAbandoned(state: State, task: string): boolean {
  return instancesOf(state, task).every((instance) => instance.end);
}

/** The project's moves whose tasks something may try again: those that are locked, or wait with no instance left. */
export function strandedMoves(state: State, project: string): Move[] {
  return openMoves(state).filter(
    (move) =>
      move.made.project === project &&
      bindsTask(move) &&
      (standstillOf(move) === 'locked' || isAbandoned(state, move.task)),
  );
}

export function actionsFor(state: State, move: Move, hasOpenHolds: boolean): PersonAction[] {
  return actionsOf(move, { hasOpenHolds, bindsLiveInstance: boundInstances(state, move).length > 0 });
}

export function endingKeyOf(move: Move): string {
  return endingKey(move, { ...move.made, task: move.task });
}

/** The waits that end when a person stops these instances. A lock stays: only `unlock` lifts it. */
export function endedByStop(state: State, task: string, stopping: Instance[]): Move[] {
  const isWhole = instancesOf(state, task).every((instance) => instance.end || stopping.includes(instance));
  const weaker = movesOf(state, task).filter(
    ({ made, resolution }) => made.honor && !resolution && stopping.some(({ id }) => id === made.instance),
  );
  return [...(isWhole ? taskBlockers(state, task) : []), ...weaker].filter(endsWithStop);
}

/** How many objections the task had before this one, and the last of them. */
export function earlierObjections(state: State, move: Move, most: number): { count: number; latest: Move[] } {
  const ids = state.tasks.get(move.task)?.objections ?? [];
  const count = Math.max(0, ids.lastIndexOf(move.made.id));
  return { count, latest: lookUp(state.moves, ids.slice(Math.max(0, count - most), count)) };
}

/** Resolved moves that this instance has yet to hear of. A continuing instance hears what its forerunner missed. */
export function untoldMoves(state: State, instance: Instance): Move[] {
  const task = state.tasks.get(instance.launch.task);
  const unheard = new Set(task?.unheard);
  const ids = task?.moves.filter((id) => state.moves.kept.has(id) || unheard.has(id)) ?? [];
  return lookUp(state.moves, ids).filter((move) => {
    const { resolution, told } = move;
    if (!resolution || resolution.how === 'stopped' || told.includes(instance.id)) return false;
    if (!binds(move, instance) && !isObjection(move)) return false;
    if (move.made.instance === instance.id) return true;
    if (move.made.honor) return false;
    const sharedTheWait = !isObjection(move) && instance.launch.seq < move.made.seq;
    // Another machine's instance may still be live, and is then told there before a later one starts.
    const isMoverGone =
      isFromElsewhere(move) && isObjection(move)
        ? move.isMoverGone || instance.launch.at > resolution.at
        : !state.liveInstances.has(move.made.instance);
    return sharedTheWait || (isMoverGone && told.length === 0);
  });
}

export function hasFlagged(state: State, instance: Instance): boolean {
  return movesBy(state, instance).some(({ made }) => made.move === 'flag');
}

export function isOpenFor(state: State, instance: Instance, kind: MoveKind): boolean {
  return blockingMoves(state, instance).some((move) => move.made.move === kind);
}
