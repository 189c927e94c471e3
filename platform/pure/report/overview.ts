// What a team lead asks first: what waits now, and which holds are worth having.
import { shortened } from '../text.ts';
import type { HoldOutcome, Overview, WaitingItem } from './schema.ts';

const MOST_WAITING = 10;
const MOST_HOLDS = 100;
const LONGEST_TEXT = 200;
/** A release this soon after a refusal overrules it. A later one means that the hold has done its job. */
const OVERRULING_MS = 3_600_000;

export class WaitingTally {
  readonly waiting: Overview['waiting'] = { moves: 0, asks: 0, oldest: [] };

  /** Secrets must be masked already, since the text is cut. */
  add({ id, kind, at, text }: WaitingItem): void {
    const { oldest } = this.waiting;
    this.waiting[kind === 'ask' ? 'asks' : 'moves']++;
    const place = oldest.findLastIndex((each) => each.at <= at) + 1;
    if (place >= MOST_WAITING) return;
    oldest.splice(place, 0, { id, kind, at, text: text && shortened(text, LONGEST_TEXT) });
    oldest.splice(MOST_WAITING);
  }
}

/** `recent` counts the refusals that a release would overrule, of which the last was at `refusedAt`. */
type Met = Pick<HoldOutcome, 'met' | 'overruled'> & { recent: number; refusedAt: number };

/** Takes what happened to holds, in its order. */
export class HoldTally {
  private readonly holds = new Map<string, Met>();

  refuse(id: string, at: string): void {
    const hold = this.of(id);
    const time = Date.parse(at);
    hold.met++;
    hold.recent = time - hold.refusedAt > OVERRULING_MS ? 1 : hold.recent + 1;
    hold.refusedAt = time;
  }

  /** A person said yes to attempts that asked. */
  allow(id: string, attempts = 1): void {
    const hold = this.of(id);
    hold.met += attempts;
    hold.overruled += attempts;
  }

  release(id: string, at: string): void {
    const hold = this.holds.get(id);
    if (hold && Date.parse(at) - hold.refusedAt <= OVERRULING_MS) hold.overruled += hold.recent;
    this.uphold(id);
  }

  uphold(id: string): void {
    const hold = this.holds.get(id);
    if (hold) hold.recent = 0;
  }

  /** Those that were met most often, still without their names. */
  outcomes(): Omit<HoldOutcome, 'name'>[] {
    return [...this.holds]
      .filter(([id]) => !id.startsWith('built-in'))
      .sort(([, a], [, b]) => b.met - a.met)
      .slice(0, MOST_HOLDS)
      .map(([id, { met, overruled }]) => ({
        id,
        met,
        overruled,
        verdict: overruled === 0 ? 'bites' : overruled === met ? 'annoys' : 'mixed',
      }));
  }

  private of(id: string): Met {
    const hold = this.holds.get(id) ?? { met: 0, overruled: 0, recent: 0, refusedAt: 0 };
    this.holds.set(id, hold);
    return hold;
  }
}
