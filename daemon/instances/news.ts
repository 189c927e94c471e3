// What a person has done that an idle agent would go on for, and who is to bring it to that agent.

import type { Notice } from '../../client/views.ts';
import { holdStanding, openStepsFor } from '../../model/pass.ts';
import { blockingMoves, untoldMoves } from '../../model/standing.ts';
import { type Hold, type Instance, lookUp, moveOfHold, type State } from '../../model/state.ts';
import { now } from '../../platform/clock.ts';
import { releaseLine, releaseNotice, resolutionLine } from '../words/news.ts';

export class News {
  /** The host's open `news` request. Calling it ends that request with nothing. */
  dismissListener?: () => void;
  private readonly state: State;
  private readonly instance: Instance;
  /** Holds that it ran into, and whose release no move's resolution tells of. */
  private readonly released = new Set<string>();
  /** The moves and holds whose notice is on its way by another call. */
  private readonly claimed = new Set<string>();

  constructor(state: State, instance: Instance) {
    this.state = state;
    this.instance = instance;
  }

  noteRelease(holdId: string, isItsPass: boolean): void {
    const hold = this.state.holds.get(holdId);
    if (!hold) return;
    const { id } = this.instance;
    const move = moveOfHold(this.state, hold);
    const isOwn = move?.made.instance === id;
    this.claimed.delete(holdId);
    if (isOwn && move.resolution?.how === 'released') this.forget(move.holds);
    else if (
      !hold.replacedBy &&
      (isOwn || isItsPass || hold.refusedInstances?.[id] || hold.refused?.some(({ instance }) => instance === id))
    )
      this.released.add(holdId);
  }

  /** Read from the state each time, so that none tells of a release that is over. */
  notices(): Notice[] {
    return this.openReleases().map((hold) => ({ id: hold.placed.id, text: releaseNotice(hold, this.instance.id) }));
  }

  forget(holds: string[]): void {
    for (const id of holds) this.released.delete(id);
  }

  claim(ids: string[]): void {
    for (const id of ids) this.claimed.add(id);
  }

  unclaim(id: string): void {
    this.claimed.delete(id);
  }

  /** Each reason to go on that nobody brings yet, as the person would put it. There is none while work is refused. */
  untold(): string[] {
    const { state, instance, claimed } = this;
    if (instance.end || blockingMoves(state, instance).length > 0) return [];
    const moves = untoldMoves(state, instance).filter(({ made }) => !claimed.has(made.id));
    const holds = this.openReleases().filter(({ placed }) => !claimed.has(placed.id));
    return [
      ...moves.flatMap((move) => resolutionLine(move) ?? []),
      ...holds.map((hold) => releaseLine(hold, instance.id)),
    ];
  }

  private openReleases(): Hold[] {
    return lookUp(this.state.holds, this.released).filter(
      (hold) => holdStanding(hold, now()) !== 'held' || openStepsFor(hold, now(), this.instance.id).length > 0,
    );
  }
}
