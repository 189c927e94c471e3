// One project's holds and moves as its hub last sent them, beside the copies in this machine's clones.
import { FIRST_HOLD_FORMAT } from '../../client/hub/hold-format.ts';
import { claimsIn } from '../../client/hub/inbox.ts';
import type { SyncMessage, TeamHold, TeamMove } from '../../client/hub/views.ts';
import { isOpenMove } from '../../model/move-rules.ts';
import { type Hold, lookUp, type Move, openMoves } from '../../model/state.ts';
import type { Core } from '../core.ts';
import { findIn, hubIdOf, isHold } from './names.ts';
import { Scrubber } from './portable.ts';

export type Row = TeamHold | TeamMove;

export const isOpenRow = (row: Row): boolean => ('value' in row ? !row.released : isOpenMove(row));

export class Rows {
  readonly core: Core;
  readonly hub: string;
  /** The project's name there. */
  readonly name: string;
  readonly holds = new Map<string, TeamHold>();
  readonly moves = new Map<string, TeamMove>();
  /** The newest format of holds that the hub keeps whole. */
  holdFormat = FIRST_HOLD_FORMAT;
  /** The hub's clock in its last message, and this machine's two clocks when that came. */
  #heard = { hub: Date.now(), wall: Date.now(), steady: performance.now() };

  constructor(core: Core, hub: string, name: string) {
    this.core = core;
    this.hub = hub;
    this.name = name;
  }

  get clones(): string[] {
    return [...this.core.ledger.state.team.members].flatMap(([project, { hub, name }]) =>
      hub === this.hub && name === this.name ? project : [],
    );
  }

  get scrubber(): Scrubber {
    return new Scrubber(this.clones.flatMap((project) => this.core.binding.projects.treesOf(project)));
  }

  get all(): Row[] {
    return [...this.holds.values(), ...this.moves.values()];
  }

  /** The time by the hub's clock. The steady clock stands still during a suspend, and the wall clock can be set back. */
  get hubNow(): number {
    const { hub, wall, steady } = this.#heard;
    return hub + Math.max(Date.now() - wall, performance.now() - steady);
  }

  /** What is left of a time limit that the hub set. */
  msLeft({ until }: { until?: string }): number {
    return until === undefined ? Number.POSITIVE_INFINITY : Date.parse(until) - this.hubNow;
  }

  take({ holds, moves, acked, now, holdFormat = FIRST_HOLD_FORMAT }: SyncMessage): void {
    if (now !== undefined) this.#heard = { hub: Date.parse(now), wall: Date.now(), steady: performance.now() };
    if (acked !== undefined) {
      this.holdFormat = holdFormat;
      for (const table of [this.holds, this.moves]) table.clear();
    }
    for (const row of holds) this.holds.set(row.id, row);
    for (const row of moves) this.moves.set(row.id, row);
  }

  of(thing: Hold | Move): Row | undefined {
    return (isHold(thing) ? this.holds : this.moves).get(hubIdOf(thing));
  }

  holdsHere(id: string, clones = this.clones): Hold[] {
    return clones.flatMap((project) => findIn(this.core.ledger.state, 'holds', project, id) ?? []);
  }

  movesHere(id: string, clones = this.clones): Move[] {
    return clones.flatMap((project) => findIn(this.core.ledger.state, 'moves', project, id) ?? []);
  }

  /** What is open at the hub and was let go here for good, where the hub has no claim of this machine's. */
  unclaimed(machine: string): (Hold | Move)[] {
    return this.all
      .filter((row) => isOpenRow(row) && !claimsIn(row).some((claim) => claim.machine.id === machine))
      .flatMap((row): (Hold | Move)[] =>
        'value' in row
          ? this.holdsHere(row.id).filter(({ released }) => released)
          : this.movesHere(row.id).filter(({ resolvedBy, resolution }) => resolvedBy && resolution?.how !== 'released'),
      );
  }

  openHere(): { holds: Hold[]; moves: Move[] } {
    const [state, { clones }] = [this.core.ledger.state, this];
    return {
      holds: clones.flatMap((project) =>
        lookUp(state.holds, state.openHolds.get(project) ?? []).filter((hold) => hold.project === project),
      ),
      moves: openMoves(state).filter(({ made }) => !made.honor && clones.includes(made.project)),
    };
  }
}
