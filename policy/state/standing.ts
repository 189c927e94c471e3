// What the moves mean: which of them bind an instance, what each demands, and what a person can do about it.
import type { MoveKind } from './records.ts';
import type { Instance, Move, State, Task } from './state.ts';

export type InstanceState = 'running' | 'waiting' | 'paused' | 'locked' | 'archived' | 'ended';
export type Standstill = 'waiting' | 'paused' | 'locked';
export type PersonAction = 'answer' | 'once' | 'release' | 'uphold' | 'resume' | 'unlock' | 'stop' | 'override';

/** What must be done to an instance's processes before a move is true. */
export type Demand = 'list' | 'kill-commands' | 'freeze' | 'end';

const STANDSTILLS: Partial<Record<MoveKind, Standstill>> = {
  clarify: 'waiting',
  flag: 'waiting',
  pause: 'paused',
  decline: 'locked',
  revoke: 'locked',
};
const STRONGEST_FIRST: Standstill[] = ['paused', 'locked', 'waiting'];

export function isObjection({ made }: Move): boolean {
  return made.move === 'dissent' || made.approach;
}

export function standstillOf(move: Move): Standstill | undefined {
  return isObjection(move) ? undefined : STANDSTILLS[move.made.move];
}

/** Archive, a flag and a revocation concern the instance alone; the others bind its teammates too. */
function bindsTask({ made }: Move): boolean {
  return made.move === 'clarify' || made.move === 'pause' || made.move === 'decline';
}

function binds(move: Move, instance: Instance): boolean {
  return bindsTask(move) ? move.instance.task === instance.task : move.instance === instance;
}

export function boundInstances(move: Move): Instance[] {
  return move.instance.task.instances.filter((instance) => !instance.end && binds(move, instance));
}

/** The moves that refuse this instance new work, oldest first. They do so from the moment they are journaled. */
export function blockingMoves(instance: Instance): Move[] {
  return instance.task.moves.filter(
    (move) => !move.resolution && binds(move, instance) && (standstillOf(move) || move.made.move === 'archive'),
  );
}

export function demandOf(move: Move, instance: Instance): Demand {
  const kind = move.made.move;
  if (kind === 'archive' || instance.launch.unattended) return 'end';
  if (kind === 'pause') return 'freeze';
  return kind === 'clarify' ? 'list' : 'kill-commands';
}

export function mustStayFrozen(instance: Instance): boolean {
  return blockingMoves(instance).some((move) => move.made.move === 'pause');
}

/** What ends this instance, if something does. */
export function endingOf(instance: Instance): MoveKind | 'stop' | undefined {
  const move = blockingMoves(instance).find((blocking) => demandOf(blocking, instance) === 'end');
  return move?.made.move ?? (instance.stopped ? 'stop' : undefined);
}

function strongest(moves: Move[]): Standstill | 'running' {
  const reached = moves.filter((move) => move.report).map(standstillOf);
  return STRONGEST_FIRST.find((standstill) => reached.includes(standstill)) ?? 'running';
}

/** A state is reported only once its move has settled. */
export function stateOf(instance: Instance): InstanceState {
  if (instance.end) return instance.end.endedBy === 'archive' ? 'archived' : 'ended';
  return strongest(blockingMoves(instance));
}

export function taskBlockers(task: Task): Move[] {
  return task.moves.filter((move) => !move.resolution && bindsTask(move) && standstillOf(move));
}

export function taskStateOf(task: Task): Standstill | 'running' {
  return strongest(taskBlockers(task));
}

export function isAbandoned(task: Task): boolean {
  return task.instances.every((instance) => instance.end);
}

/** What refuses a launch. `own` are moves of the tasks that it would join or continue: no confirmation passes those. */
export function launchBlockers(
  state: State,
  launch: { project: string; continues: Task[]; named: boolean },
): { own: Move[]; others: Move[] } {
  const own = [...new Set(launch.continues)].flatMap(taskBlockers);
  const looksLikeRetry = (move: Move): boolean =>
    move.made.project === launch.project &&
    bindsTask(move) &&
    standstillOf(move) !== undefined &&
    (standstillOf(move) === 'locked' || isAbandoned(move.instance.task));
  const others = launch.named ? [] : [...state.openMoves].filter((move) => looksLikeRetry(move) && !own.includes(move));
  return { own, others };
}

export function actionsFor(move: Move, hasOpenHolds: boolean): PersonAction[] {
  const stop: PersonAction[] = boundInstances(move).length > 0 ? ['stop'] : [];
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
export function settledByStop(task: Task, stopping: Instance[]): Move[] {
  if (!task.instances.every((instance) => instance.end || stopping.includes(instance))) return [];
  return taskBlockers(task).filter((move) => standstillOf(move) !== 'locked');
}

/** The task's objections before this one. */
export function earlierObjections(move: Move): Move[] {
  const { moves } = move.instance.task;
  return moves.slice(0, moves.indexOf(move)).filter(isObjection);
}

/** Resolved moves that this instance has yet to hear of. A continuing instance hears what its forerunner missed. */
export function untoldMoves(instance: Instance): Move[] {
  return instance.task.moves.filter((move) => {
    const { resolution, told } = move;
    if (
      !resolution ||
      resolution.how === 'stopped' ||
      told.includes(instance.id) ||
      (!binds(move, instance) && !isObjection(move))
    )
      return false;
    if (move.instance === instance) return true;
    const sharedTheWait = !isObjection(move) && instance.launch.seq < move.made.seq;
    return sharedTheWait || (move.instance.end !== undefined && told.length === 0);
  });
}

export function hasFlagged(instance: Instance): boolean {
  return instance.task.moves.some((move) => move.instance === instance && move.made.move === 'flag');
}

export function isOpenFor(instance: Instance, kind: MoveKind): boolean {
  return blockingMoves(instance).some((move) => move.made.move === kind);
}
