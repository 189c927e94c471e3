import { readFileSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { apply } from '../../model/apply.ts';
import { type JournalRecord, type RecordBody, type RecordOf, recordBody } from '../../model/records.ts';
import type { State } from '../../model/state.ts';
import { Failure, isFailure, messageOf } from '../../platform/failure.ts';
import { distFile, VERSION } from '../../platform/paths.ts';
import { orElse } from '../../platform/system/facts.ts';
import { atOnce } from '../pace.ts';
import { Cache } from './cache.ts';
import type { History } from './history.ts';
import { Journal } from './journal.ts';

/** A long replay puts away what is over after this many records, or as many as there are things in memory. */
const PUT_AWAY_RECORDS = 1000;
const RECENT_MS = 600_000;

// A damaged line may still tighten, since that errs on the safe side. It never lets go.
const TIGHTENING: ReadonlySet<string> = new Set(['hold', 'move', 'launch', 'start']);

function looksWhole(record: JournalRecord): boolean {
  if (record.kind !== 'hold' && record.kind !== 'move') return true;
  return (
    record.by !== undefined &&
    record.holds.every((hold) => typeof hold.id === 'string' && Array.isArray(hold.compiled.summary))
  );
}

const ownBuild = (): string => `${VERSION} ${crc32(readFileSync(distFile('daemon.cjs')))}`;

/** The journal and the state that is its replay. The state changes only through here. */
export class Ledger {
  readonly journal: Journal;
  /** Called when the state can no longer be read. Another start makes it again from the journal. */
  onLost: () => void = () => {};
  /** Whether the state was replayed from a damaged journal, and so may lack a hold. */
  isIncomplete: boolean;
  private cache: Cache;
  /** When this daemon last met each fault. */
  private readonly faults = new Map<string, number>();
  private readonly listeners = new Set<(record: JournalRecord) => void>();

  constructor(home: string, build = ownBuild()) {
    this.journal = new Journal(home);
    this.journal.onRepair = (message) => this.fault(message);
    this.journal.onChange = () => this.cache.stamp();
    this.cache = new Cache(home, this.journal, build);
    try {
      this.cache.load();
      this.replay();
    } catch (error) {
      if (isFailure(error)) throw error;
      this.cache.archive.close();
      this.cache.discard();
      this.cache = new Cache(home, this.journal, build);
      this.replay();
    }
    this.isIncomplete = this.journal.damage.length > 0;
    this.history.onDamage = (error) => {
      this.cache.discard();
      this.onLost();
      return new Failure(
        `the daemon's cache in ${home} cannot be read (${messageOf(error)}); it is made again from the journal, so try again`,
        'internal',
      );
    };
  }

  get state(): State {
    return this.cache.state;
  }

  get history(): History {
    return this.cache.history;
  }

  /** Resolves when the snapshot is recent enough. */
  async save(): Promise<void> {
    await this.cache.saveIfDue();
  }

  /** Reads the part of the journal that this start has not. */
  async audit(): Promise<void> {
    if (this.cache.saved) await this.journal.audit(this.cache.saved.mark);
  }

  /** Synced to disk, and only then in effect. */
  commit<E extends RecordBody>(entry: E): RecordOf<E['kind']> {
    return this.commitAll([entry])[0] as RecordOf<E['kind']>;
  }

  /** The same, with one sync for all. */
  commitAll(entries: RecordBody[]): JournalRecord[] {
    return entries.length === 0 ? [] : this.journal.commit(entries).map((record) => this.take(record));
  }

  /** In effect at once, and on disk as soon as it can be. Never for anything that lets go. */
  note(entry: RecordBody): void {
    this.take(this.journal.note(entry));
  }

  /** Those records from one number to another whose text is wanted, and that this release can read. */
  recordsWhere(firstSeq: number, lastSeq: number, isWanted: (line: string) => boolean): JournalRecord[] {
    return this.journal
      .recordsWhere(firstSeq, lastSeq, isWanted)
      .filter((record) => recordBody.safeParse(record).success);
  }

  fault(message: string, where: { project?: string; instance?: string } = {}): void {
    const isNews = !this.recentFaults().includes(message);
    this.faults.set(message, performance.now());
    if (isNews) this.note({ kind: 'fault', ...where, message });
  }

  /** For `status`. Older ones are in the log. */
  recentFaults(): string[] {
    for (const [message, at] of this.faults) if (performance.now() - at > RECENT_MS) this.faults.delete(message);
    return [...this.faults.keys()];
  }

  subscribe(listener: (record: JournalRecord) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  damageReport(): string | undefined {
    const [first, ...others] = this.journal.damage;
    if (first === undefined && !this.isIncomplete) return undefined;
    if (first === undefined)
      return `the journal ${this.journal.path} was mended after the daemon read it; restart the daemon with \`agency-hold daemon stop\``;
    const more = others.length > 0 ? ` (and ${others.length} more places)` : '';
    return `the journal ${this.journal.path} is damaged: ${first}${more}; restore it from a backup, or read \`agency-hold log\` and go on with what is readable: \`agency-hold log --accept-damage\``;
  }

  requireIntact(consequence: string): void {
    this.journal.inspect();
    const report = this.damageReport();
    if (report) throw new Failure(`${consequence}, because ${report}`, 'journal-damaged');
  }

  private take(record: JournalRecord): JournalRecord {
    apply(this.state, record);
    if (record.kind === 'accept-damage') this.isIncomplete = false;
    for (const listener of this.listeners) listener(record);
    return record;
  }

  private replay(): void {
    const { state, history } = this;
    let due = PUT_AWAY_RECORDS;
    let lastSeq = this.cache.saved?.mark.last.seq ?? 0;
    this.journal.replay((record, intact) => {
      if (intact) apply(state, record);
      // A line that cannot be salvaged is reported as damaged all the same.
      else if (TIGHTENING.has(record.kind)) orElse(undefined, () => this.salvage(record));
      if (intact) lastSeq = record.seq;
      if (--due > 0) return;
      atOnce(history.putAway(() => lastSeq));
      due = Math.max(PUT_AWAY_RECORDS, history.keptCount);
    }, this.cache.saved?.mark);
  }

  private salvage(record: JournalRecord): void {
    const { instances, moves } = this.state;
    const repeated = record.kind === 'launch' ? instances.has(record.instance) : moves.has(record.id);
    if (!repeated && looksWhole(record)) apply(this.state, record);
  }
}
