// Folds journal records into the report's overview. Unlike a run's row, it has a person's moves and steps of `shell` too.

import { REFUSED_BY_PERSON } from '../../model/ask.ts';
import { isPersonal } from '../../model/move-rules.ts';
import { holdName } from '../../model/phrases.ts';
import type { JournalRecord, PlacedHold, RecordOf } from '../../model/records.ts';
import { HoldTally, WaitingTally } from '../../platform/pure/report/overview.ts';
import type { Overview, WaitingItem } from '../../platform/pure/report/schema.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { OpenMoves } from './open-moves.ts';
import { isIn, type Period } from './runs.ts';

/** What a first reading of the journal has found, so that nothing is kept in vain. Each may err towards true. */
export interface Foresight {
  mayBeAnswered(id: string): boolean;
  mayBeMet(hold: string): boolean;
}

export class OverviewReader {
  private readonly period: Period;
  private readonly foresight: Foresight;
  private readonly waiting = new WaitingTally();
  private readonly holds = new HoldTally();
  private readonly names = new Map<string, string>();
  /** An ask is kept here too, with the holds under which it waits. */
  private readonly open = new OpenMoves<WaitingItem & { under?: string[] }>();
  /** By instance: the flags, revocations and asks, which end with it. */
  private readonly own = new Map<string, string[]>();

  constructor(period: Period, foresight: Foresight) {
    this.period = period;
    this.foresight = foresight;
  }

  /** `isInScope` is asked only about the records that begin something. */
  take(record: JournalRecord, isInScope: (record: JournalRecord & { project: string }) => boolean): void {
    this.open.take(record);
    switch (record.kind) {
      case 'hold':
        this.name(record.holds);
        break;
      case 'move':
        this.name(record.holds);
        if (record.move !== 'archive' && isInScope(record)) this.move(record);
        break;
      case 'ask': {
        const { id, at, attempt: text, holds, instance } = record;
        if (!isInScope(record)) break;
        this.open.add(id, { id, kind: 'ask', at, text, under: holds }, []);
        this.endWith(instance, id);
        break;
      }
      case 'ask-end':
        for (const hold of new Set(this.open.close(record.ask)[0]?.under))
          if (record.how === 'released' && isIn(this.period, record.at)) this.holds.allow(hold);
        break;
      case 'refusal':
        for (const hold of isIn(this.period, record.at) && isInScope(record) ? record.holds : []) {
          this.holds.refuse(hold, record.at);
          if (record.cause === REFUSED_BY_PERSON) this.holds.uphold(hold);
        }
        break;
      case 'release':
        this.holds.release(record.hold, record.at);
        break;
      case 'uphold':
        for (const hold of record.holds) this.holds.uphold(hold);
        break;
      case 'end':
        for (const id of this.own.get(record.instance) ?? []) this.open.close(id);
        this.own.delete(record.instance);
    }
  }

  finish(): Overview {
    for (const item of this.open.items) this.count(item);
    const holds = this.holds.outcomes().map((hold) => ({ ...hold, name: this.names.get(hold.id) ?? 'unknown' }));
    return { waiting: this.waiting.waiting, holds };
  }

  private count(item: WaitingItem): void {
    this.waiting.add({ ...item, text: item.text && maskSecrets(item.text) });
  }

  private name(holds: PlacedHold[]): void {
    for (const hold of holds)
      if (this.foresight.mayBeMet(hold.id)) this.names.set(hold.id, maskSecrets(holdName(hold)));
  }

  private move(made: RecordOf<'move'>): void {
    const { id, move: kind, at, text, holds, instance } = made;
    const item = { id, kind, at, text };
    if (isPersonal({ made })) this.endWith(instance, id);
    const mayEnd = isPersonal({ made }) || [made, ...holds].some((each) => this.foresight.mayBeAnswered(each.id));
    if (mayEnd) this.open.add(id, item, holds);
    else this.count(item);
  }

  private endWith(instance: string, id: string): void {
    if (instance !== '' && !this.own.get(instance)?.push(id)) this.own.set(instance, [id]);
  }
}
