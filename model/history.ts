// What is over, and so need not stay in memory. Nothing that a verdict reads is ever over.
import { holdsOfMove, type Kind, liveInstances, type State, type Things } from './state.ts';
import { awaitsTelling } from './team.ts';

/** A task that is longer would be written whole again after each of its runs. */
const LONGEST_TASK = 100;

export const IS_OVER: { [K in Kind]: (state: State, thing: Things[K]) => boolean } = {
  holds: (_, { released }) => released !== undefined,
  instances: (state, { end, moves }) => end !== undefined && !moves.some((id) => state.openMoves.has(id)),
  moves: (state, move) =>
    !state.openMoves.has(move.made.id) &&
    !awaitsTelling(state, move) &&
    !liveInstances(state).some(({ launch }) => launch.task === move.task && launch.seq < move.made.seq) &&
    holdsOfMove(state, move).every(({ released }) => released),
  tasks: (state, { instances, moves }) =>
    instances.length + moves.length <= LONGEST_TASK &&
    !instances.some((id) => state.liveInstances.has(id)) &&
    !moves.some((id) => state.openMoves.has(id)),
};
