// One project's holds and moves as its hub last sent them, beside the copies in this machine's clones.
import { bindsTeam, isOpenMove, type SyncMessage, type TeamHold, type TeamMove } from '../../client/hub/views.ts';
import { type Hold, lookUp, type Move, openMoves, type State } from '../../model/state.ts';
import { findIn, hubIdOf, isHold } from './names.ts';

export type Row = TeamHold | TeamMove;

export const isOpenRow = (row: Row): boolean => ('value' in row ? !row.released : isOpenMove(row));

export function moveBindsTeam(state: State, { made, task }: Move): boolean {
  return !made.honor && bindsTeam({ task: state.tasks.get(task)?.name, kind: made.move, approach: made.approach });
}

export class Rows {
  readonly hub: string;
  /** The project's name there. */
  readonly name: string;
  readonly holds = new Map<string, TeamHold>();
  readonly moves = new Map<string, TeamMove>();
  readonly #state: State;

  constructor(state: State, hub: string, name: string) {
    this.#state = state;
    this.hub = hub;
    this.name = name;
  }

  get clones(): string[] {
    return [...this.#state.team.members].flatMap(([project, { hub, name }]) =>
      hub === this.hub && name === this.name ? project : [],
    );
  }

  get all(): Row[] {
    return [...this.holds.values(), ...this.moves.values()];
  }

  take({ holds, moves, acked }: SyncMessage): void {
    if (acked !== undefined) for (const table of [this.holds, this.moves]) table.clear();
    for (const row of holds) this.holds.set(row.id, row);
    for (const row of moves) this.moves.set(row.id, row);
  }

  of(thing: Hold | Move): Row | undefined {
    return (isHold(thing) ? this.holds : this.moves).get(hubIdOf(thing));
  }

  holdsHere(id: string, clones = this.clones): Hold[] {
    return clones.flatMap((project) => findIn(this.#state, this.#state.holds, project, id) ?? []);
  }

  movesHere(id: string, clones = this.clones): Move[] {
    return clones.flatMap((project) => findIn(this.#state, this.#state.moves, project, id) ?? []);
  }

  openHere(): { holds: Hold[]; moves: Move[] } {
    const [state, { clones }] = [this.#state, this];
    return {
      holds: clones.flatMap((project) =>
        lookUp(state.holds, state.openHolds.get(project) ?? []).filter((hold) => hold.project === project),
      ),
      moves: openMoves(state).filter(({ made }) => !made.honor && clones.includes(made.project)),
    };
  }
}
