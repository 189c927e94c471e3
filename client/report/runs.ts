// Folds journal records into a row for each run. A run is kept only until it has ended and its last answer has come.

import { isTransition } from '../../model/move-rules.ts';
import type { JournalRecord, PlacedHold, RecordOf } from '../../model/records.ts';
import { BoundedMap } from '../../platform/pure/bounded-map.ts';
import { COUNTERS, type Counter, type RunRow } from '../../platform/pure/report/row.ts';
import { OpenMoves } from './open-moves.ts';

/** The records of one attempt follow each other closely. */
const RECENT_ATTEMPTS = 256;
const OUTCOMES = {
  stopped: 'attempts.stopped',
  released: 'attempts.released',
  'let-through': 'attempts.letThrough',
} as const;

/** ISO times, both included. */
export interface Period {
  since?: string;
  until?: string;
}

export function isIn({ since, until }: Period, at: string): boolean {
  return (!since || at >= since) && (!until || at <= until);
}

interface Run {
  row: RunRow;
  shim?: number;
  isInPeriod: boolean;
  /** Its moves that have yet to become true, or to be answered. */
  unfinished: number;
  holds: string[];
  attempts?: Map<string, Counter>;
  /** Those that wait, by id. */
  asks?: Map<string, RecordOf<'ask'>>;
}

interface Named {
  run: Run;
  isDormant: boolean;
  isBypassed: boolean;
}

const secondsBetween = (from: string, to: string): number => Math.max(0, Date.parse(to) - Date.parse(from)) / 1000;

function add({ row: { counts } }: Run, counter: Counter, amount = 1): void {
  counts[counter] = (counts[counter] ?? 0) + amount;
}

function counterFor(section: 'spellings' | 'layers', name: string | undefined): Counter {
  const counter = `${section}.${name}` as Counter;
  return COUNTERS.includes(counter) ? counter : `${section}.unknown`;
}

export class Runs {
  private readonly period: Period;
  private readonly onRow: (row: RunRow) => void;
  private readonly mayBeAnswered: (id: string) => boolean;
  private readonly runs = new Map<string, Run>();
  private readonly named = new Map<string, Named>();
  private readonly promised = new Map<string, Run>();
  private readonly waiting = new OpenMoves<{ run: Run; at: string }>();

  /** `mayBeAnswered` is false for a move or a hold that no later record resolves, upholds or releases. */
  constructor(period: Period, onRow: (row: RunRow) => void, mayBeAnswered: (id: string) => boolean = () => true) {
    this.mayBeAnswered = mayBeAnswered;
    this.period = period;
    this.onRow = onRow;
  }

  /** A run is counted only if its launch is taken. */
  take(record: JournalRecord): void {
    for (const { run, at } of this.waiting.take(record)) this.answer(run, secondsBetween(at, record.at));
    if (record.kind === 'launch') this.launch(record);
    else if (record.kind === 'hold') this.hold(record);
    else if (record.kind === 'wake') this.wake(record.hold);
    else if (record.kind === 'settle') this.settle(record.move);
    else if ('instance' in record && record.instance) {
      const run = this.runs.get(record.instance);
      if (run) this.takeOwn(run, record);
    }
  }

  /** Gives the rows of the runs that go on, or still have something waiting. */
  finish(): void {
    for (const { row, isInPeriod } of this.runs.values()) if (isInPeriod) this.onRow(row);
  }

  private takeOwn(run: Run, record: JournalRecord): void {
    if (record.kind === 'check-in') run.row.model ??= record.model;
    else if (record.kind === 'end') {
      Object.assign(run.row, { endedAt: record.at, endedBy: record.endedBy });
      run.attempts = undefined;
      for (const ask of run.asks?.keys() ?? []) this.endAsk(run, { ask, how: 'interrupted', at: record.at });
      this.closeIfDone(run);
    } else if (record.kind === 'move') this.move(run, record);
    else if (record.kind === 'ask') this.ask(run, record);
    else if (record.kind === 'ask-end') this.endAsk(run, record);
    else if (record.kind === 'attempt') this.attempt(run, record, record.outcome);
    else if (record.kind === 'refusal') {
      const isOfHold = record.holds.some((hold) => !hold.startsWith('built-in'));
      if (isOfHold && record.layer !== 'launch') this.attempt(run, record, 'stopped');
    } else if (record.kind === 'admit' && run.row.honor === undefined && record.admission?.process.pid !== run.shim) {
      // Before there were `attempt` records, this was all that a released attempt left.
      this.attempt(run, { at: record.at, holds: [record.hold] }, 'released');
    }
  }

  /** Whether something at this time counts. If so, its run does too. */
  private counts(run: Run, at: string): boolean {
    const isInPeriod = isIn(this.period, at);
    run.isInPeriod ||= isInPeriod;
    return isInPeriod;
  }

  private launch(record: RecordOf<'launch'>): void {
    const { instance, project, taskName: task, at, label, host, hostVersion, offer, honor, instructionsHash } = record;
    const facts = { instance, project, task, label, host, hostVersion, offer, honor, instructionsHash, startedAt: at };
    const row = { ...facts, counts: {}, answerSeconds: [] };
    const run = { row, shim: record.shim.pid, isInPeriod: false, unfinished: 0, holds: [] };
    this.runs.set(instance, run);
    this.counts(run, at);
  }

  private move(run: Run, made: RecordOf<'move'>): void {
    const { id, at, by, move, holds, unplaced = [] } = made;
    if (by.kind !== 'agent' || move === 'flag' || move === 'revoke' || !this.counts(run, at)) return;
    add(run, `moves.${move}`);
    if (unplaced.length > 0) add(run, 'holds.unplaced', unplaced.length);
    this.name(run, holds);
    if (isTransition({ made })) {
      add(run, 'transitions.promised');
      this.promised.set(id, run);
      run.unfinished++;
    }
    if (move === 'archive') return;
    add(run, 'answers.waiting');
    if (![made, ...holds].some((each) => this.mayBeAnswered(each.id))) return;
    this.waiting.add(id, { run, at }, holds);
    run.unfinished++;
  }

  private ask(run: Run, ask: RecordOf<'ask'>): void {
    if (!this.counts(run, ask.at)) return;
    run.asks = (run.asks ?? new Map()).set(ask.id, ask);
    add(run, 'asks.waiting');
  }

  private endAsk(run: Run, { ask: id, how, at }: Pick<RecordOf<'ask-end'>, 'ask' | 'how' | 'at'>): void {
    const { row, asks } = run;
    const ask = asks?.get(id);
    if (!ask) return;
    asks?.delete(id);
    const isAnswered = how === 'released' || how === 'upheld';
    add(run, 'asks.waiting', -1);
    add(run, isAnswered ? `asks.${how}` : 'asks.unanswered');
    if (!isAnswered) return;
    row.askSeconds ??= [];
    row.askSeconds.push(secondsBetween(ask.at, at));
    row.allowed ??= {};
    if (how === 'released') for (const hold of ask.holds) row.allowed[hold] = (row.allowed[hold] ?? 0) + 1;
  }

  private hold({ at, by, holds }: RecordOf<'hold'>): void {
    const run = by.kind === 'agent' ? this.runs.get(by.instance) : undefined;
    if (run && this.counts(run, at)) this.name(run, holds);
  }

  private name(run: Run, holds: PlacedHold[]): void {
    for (const { id, compiled } of holds) {
      const isDormant = compiled.dormancy !== undefined;
      add(run, 'holds.named');
      add(run, isDormant ? 'holds.dormant' : run.row.honor === undefined ? 'holds.unknown' : 'holds.live');
      this.named.set(id, { run, isDormant, isBypassed: false });
      run.holds.push(id);
    }
  }

  /** A hold counts as dormant if it stayed so for as long as its run went on. */
  private wake(hold: string): void {
    const named = this.named.get(hold);
    if (!named?.isDormant || named.run.row.endedAt) return;
    named.isDormant = false;
    add(named.run, 'holds.dormant', -1);
    add(named.run, 'holds.live');
  }

  private attempt(
    run: Run,
    seen: { at: string; holds: string[]; attempt?: string; layer?: string; spelling?: string },
    outcome: keyof typeof OUTCOMES,
  ): void {
    for (const hold of seen.holds) this.wake(hold);
    if (!this.counts(run, seen.at)) return;
    run.attempts ??= new BoundedMap(RECENT_ATTEMPTS);
    const earlier = seen.attempt && run.attempts.get(seen.attempt);
    if (earlier) add(run, earlier, -1);
    else {
      add(run, 'attempts.total');
      add(run, counterFor('spellings', seen.spelling));
      add(run, counterFor('layers', seen.layer));
    }
    // What one layer let through, a later one may stop for another hold.
    add(run, OUTCOMES[outcome]);
    if (seen.attempt) run.attempts.set(seen.attempt, OUTCOMES[outcome]);
    for (const hold of outcome === 'let-through' ? seen.holds : []) {
      const named = this.named.get(hold);
      if (!named || named.isBypassed) continue;
      named.isBypassed = true;
      add(named.run, 'holds.bypassed');
    }
  }

  private settle(move: string): void {
    const run = this.promised.get(move);
    if (!run) return;
    this.promised.delete(move);
    add(run, 'transitions.happened');
    run.unfinished--;
    this.closeIfDone(run);
  }

  private answer(run: Run, seconds: number): void {
    add(run, 'answers.waiting', -1);
    add(run, 'answers.answered');
    run.row.answerSeconds.push(seconds);
    run.unfinished--;
    this.closeIfDone(run);
  }

  private closeIfDone({ row, unfinished, holds, isInPeriod }: Run): void {
    if (!row.endedAt || unfinished > 0) return;
    this.runs.delete(row.instance);
    for (const hold of holds) this.named.delete(hold);
    if (isInPeriod) this.onRow(row);
  }
}
