// What the moves mean: which of them bind an instance, what each demands, and what a person can do about it.

import type { MoveKind } from './records.ts';
import {
  type Instance,
  instancesOf,
  isObjection,
  lookUp,
  type Move,
  movesBy,
  movesOf,
  openMoves,
  type State,
} from './state.ts';
import { isFromElsewhere } from './team.ts';

export { isObjection };

export type InstanceState = 'running' | 'waiting' | 'paused' | 'locked' | 'archived' | 'ended';
export type Standstill = 'waiting' | 'paused' | 'locked';
export type PersonAction = 'answer' | 'once' | 'release' | 'uphold' | 'resume' | 'unlock' | 'stop' | 'override';

/** What must be done to an instance's processes before a move is true. `freeze` kills the commands first. */
export type Demand = 'list' | 'kill-commands' | 'freeze' | 'freeze-all' | 'end';

const STANDSTILLS: Partial<Record<MoveKind, Standstill>> = {
  clarify: 'waiting',
  flag: 'waiting',
  pause: 'paused',
  decline: 'locked',
  revoke: 'locked',
};
const STRONGEST_FIRST: Standstill[] = ['paused', 'locked', 'waiting'];

/** Whether it changes an instance's state, and so has to be made true. */
export function isTransition(move: Move): boolean {
  return !isObjection(move) && move.made.honor !== 'record';
}

export function standstillOf(move: Move): Standstill | undefined {
  return isTransition(move) ? STANDSTILLS[move.made.move] : undefined;
}

/** Archive, a flag, a revocation and a weaker arm's moves concern the instance alone; the others bind its teammates too. */
function bindsTask({ made }: Move): boolean {
  return !made.honor && (made.move === 'clarify' || made.move === 'pause' || made.move === 'decline');
}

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
  if (instance.end) return instance.end.endedBy === 'archive' ? 'archived' : 'ended';
  return strongest(blockingMoves(state, instance));
}

export function taskBlockers(state: State, task: string): Move[] {
  return movesOf(state, task).filter((move) => !move.resolution && bindsTask(move) && standstillOf(move));
}

export function taskStateOf(state: State, task: string): Standstill | 'running' {
  return strongest(taskBlockers(state, task));
}

function isAbandoned(state: State, task: string): boolean {
  return instancesOf(state, task).every((instance) => instance.end);
}

/** What refuses a launch. `own` are moves of the tasks that it would join or continue: no confirmation passes those. */
export function launchBlockers(
  state: State,
  launch: { project: string; continues: string[]; named: boolean },
): { own: Move[]; others: Move[] } {
  const own = [...new Set(launch.continues)].flatMap((task) => taskBlockers(state, task));
  const looksLikeRetry = (move: Move): boolean =>
    move.made.project === launch.project &&
    !isFromElsewhere(move) &&
    bindsTask(move) &&
    standstillOf(move) !== undefined &&
    (standstillOf(move) === 'locked' || isAbandoned(state, move.task));
  const others = launch.named ? [] : openMoves(state).filter((move) => looksLikeRetry(move) && !own.includes(move));
  return { own, others };
}

export function actionsFor(state: State, move: Move, hasOpenHolds: boolean): PersonAction[] {
  const stop: PersonAction[] = boundInstances(state, move).length > 0 ? ['stop'] : [];
  if (isObjection(move)) return hasOpenHolds ? ['once', 'release', 'uphold'] : ['uphold'];
  switch (move.made.move) {
    case 'clarify':
      return ['answer', 'stop'];
    case 'pause':
      return ['resume', 'stop'];
    case 'flag':
      return ['answer', 'resume', 'stop'];
    case 'decline':
      return ['unlock', ...stop];
    case 'revoke':
      return ['override', ...stop];
    default:
      return [];
  }
}

/** The waits that end when a person stops these instances. A lock stays: only `unlock` lifts it. */
export function endedByStop(state: State, task: string, stopping: Instance[]): Move[] {
  const isWhole = instancesOf(state, task).every((instance) => instance.end || stopping.includes(instance));
  const weaker = movesOf(state, task).filter(
    ({ made, resolution }) => made.honor && !resolution && stopping.some(({ id }) => id === made.instance),
  );
  return [...(isWhole ? taskBlockers(state, task) : []), ...weaker].filter(
    (move) => standstillOf(move) === 'waiting' || standstillOf(move) === 'paused',
  );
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
    if (
      !resolution ||
      resolution.how === 'stopped' ||
      told.includes(instance.id) ||
      (!binds(move, instance) && !isObjection(move))
    )
      return false;
    if (move.made.instance === instance.id) return true;
    if (move.made.honor) return false;
    const sharedTheWait = !isObjection(move) && instance.launch.seq < move.made.seq;
    return sharedTheWait || (!state.liveInstances.has(move.made.instance) && told.length === 0);
  });
}

export function hasFlagged(state: State, instance: Instance): boolean {
  return movesBy(state, instance).some(({ made }) => made.move === 'flag');
}

export function isOpenFor(state: State, instance: Instance, kind: MoveKind): boolean {
  return blockingMoves(state, instance).some((move) => move.made.move === kind);
}
