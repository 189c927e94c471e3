// The state as JSON values, a row for each thing that is kept.
import { KINDS, type Kind, type State, type Things } from './state.ts';

function headOf(state: State) {
  const { holdCount, openHolds, openMoves, asks, liveInstances, projects, relocations, wellness, team } = state;
  return {
    holdCount,
    openHolds: [...openHolds].map(([project, ids]) => [project, [...ids]] as const),
    openMoves: [...openMoves],
    asks,
    liveInstances: [...liveInstances],
    projects: [...projects],
    relocations,
    wellness: { ...wellness, grants: [...wellness.grants] },
    team: { ...team, members: [...team.members] },
  };
}

export type Rows = [ReturnType<typeof headOf>, ...[Kind, string, Things[Kind]][]];

export function* rowsOf(state: State): Generator<Rows[number]> {
  yield headOf(state);
  for (const kind of KINDS) for (const [id, thing] of state[kind].kept) yield [kind, id, thing];
}

/** Fills an empty state. */
export function fillFromRows(state: State, [head, ...things]: Rows): void {
  const rest: Omit<State, Kind> = {
    ...head,
    openHolds: new Map(head.openHolds.map(([project, ids]) => [project, new Set(ids)])),
    openMoves: new Set(head.openMoves),
    liveInstances: new Set(head.liveInstances),
    projects: new Map(head.projects),
    wellness: { ...head.wellness, grants: new Map(head.wellness.grants) },
    team: { ...head.team, members: new Map(head.team.members) },
  };
  Object.assign(state, rest);
  for (const [kind, id, thing] of things) (state[kind].kept as Map<string, unknown>).set(id, thing);
}
