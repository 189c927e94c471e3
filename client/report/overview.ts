// Folds journal records into the report's overview. Unlike a run's row, it has a person's moves and steps of `shell` too.

import { REFUSED_BY_PERSON } from '../../model/ask.ts';
import { isPersonal } from '../../model/move-rules.ts';
import { holdName } from '../../model/phrases.ts';
import type { JournalRecord, PlacedHold, RecordOf } from '../../model/records.ts';
import { HoldTally, WaitingTally } from '../../platform/pure/report/overview.ts';
import type { Overview, WaitingItem } from '../../platform/pure/report/schema.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { isIn, type Period } from './runs.ts';

/** What a first reading of the journal has found, so that nothing is kept in vain. Each may err towards true. */
export interface Foresight {
  mayBeAnswered(id: string): boolean;
  mayBeMet(hold: string): boolean;
}

/** For an objection, `holds` are those that are not yet released. */
type Open = WaitingItem & { holds: Set<string> };

export class OverviewReader {
  private readonly period: Period;
  private readonly foresight: Foresight;
  private readonly waiting = new WaitingTally();
  private readonly holds = new HoldTally();
  private readonly names = new Map<string, string>();
  private readonly open = new Map<string, Open>();
  /** By each of its holds. */
  private readonly objections = new Map<string, Open>();
  /** By instance: the flags, revocations and asks, which end with it. */
  private readonly own = new Map<string, string[]>();

  constructor(period: Period, foresight: Foresight) {
    this.period = period;
    this.foresight = foresight;
  }

  /** `isInScope` is asked only about the records that begin something. */
  take(record: JournalRecord, isInScope: (record: JournalRecord & { project: string }) => boolean): void {
    switch (record.kind) {
      case 'hold': {
        this.name(record.holds);
        const objection = record.replaces && this.objections.get(record.replaces);
        if (objection) this.await(objection, record.holds);
        break;
      }
      case 'move':
        this.name(record.holds);
        if (record.move !== 'archive' && isInScope(record)) this.move(record);
        break;
      case 'ask': {
        const { id, at, attempt: text, holds, instance } = record;
        if (!isInScope(record)) break;
        this.open.set(id, { id, kind: 'ask', at, text, holds: new Set(holds) });
        this.endWith(instance, id);
        break;
      }
      case 'ask-end':
        if (record.how === 'released' && isIn(this.period, record.at))
          for (const hold of this.open.get(record.ask)?.holds ?? []) this.holds.allow(hold);
        this.open.delete(record.ask);
        break;
      case 'refusal':
        for (const hold of isIn(this.period, record.at) && isInScope(record) ? record.holds : []) {
          this.holds.refuse(hold, record.at);
          if (record.cause === REFUSED_BY_PERSON) this.holds.uphold(hold);
        }
        break;
      case 'release':
        this.release(record);
        break;
      case 'uphold':
        for (const hold of record.holds) this.holds.uphold(hold);
        if (record.move) this.close(record.move);
        break;
      case 'resolve':
        for (const move of record.moves) this.close(move);
        break;
      case 'end':
        for (const id of this.own.get(record.instance) ?? []) this.open.delete(id);
        this.own.delete(record.instance);
    }
  }

  finish(): Overview {
    for (const item of this.open.values()) this.count(item);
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
    const item = { id, kind, at, text, holds: new Set<string>() };
    if (isPersonal({ made })) this.endWith(instance, id);
    else if (![made, ...holds].some((each) => this.foresight.mayBeAnswered(each.id))) {
      this.count(item);
      return;
    }
    this.open.set(id, item);
    this.await(item, holds);
  }

  private endWith(instance: string, id: string): void {
    if (instance !== '' && !this.own.get(instance)?.push(id)) this.own.set(instance, [id]);
  }

  private await(objection: Open, holds: PlacedHold[]): void {
    for (const { id } of holds) {
      objection.holds.add(id);
      this.objections.set(id, objection);
    }
  }

  private release({ hold, at, once, until }: RecordOf<'release'>): void {
    this.holds.release(hold, at);
    const objection = !once && !until && this.objections.get(hold);
    if (!objection) return;
    this.objections.delete(hold);
    objection.holds.delete(hold);
    if (objection.holds.size === 0) this.close(objection.id);
  }

  private close(move: string): void {
    for (const hold of this.open.get(move)?.holds ?? []) this.objections.delete(hold);
    this.open.delete(move);
  }
}
