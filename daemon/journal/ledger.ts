import { Failure } from '../../platform/failure.ts';
import { shortId } from '../../platform/short-id.ts';
import { apply } from '../../policy/state/apply.ts';
import { summaryOf } from '../../policy/state/history.ts';
import { type JournalRecord, type RecordBody, type RecordOf, recordBody } from '../../policy/state/records.ts';
import { emptyState, type Instance, type State } from '../../policy/state/state.ts';
import { Journal } from './journal.ts';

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

/** The journal and the state that is its replay. The state changes only through here. */
export class Ledger {
  readonly state: State = emptyState();
  readonly journal: Journal;
  /** When this daemon last met each fault. */
  private readonly faults = new Map<string, number>();
  private readonly listeners = new Set<(record: JournalRecord) => void>();
  private replayedDamage: boolean;

  constructor(home: string) {
    this.journal = new Journal(home);
    this.journal.onRepair = (message) => this.fault(message);
    this.journal.replay((record, intact) => {
      if (intact) apply(this.state, record);
      else if (TIGHTENING.has(record.kind)) this.salvage(record);
    });
    this.replayedDamage = this.journal.damage.length > 0;
  }

  /** Synced to disk, and only then in effect. */
  commit<E extends RecordBody>(entry: E): RecordOf<E['kind']> {
    return this.take(this.journal.commit(entry)) as RecordOf<E['kind']>;
  }

  /** In effect at once, and on disk as soon as it can be. Never for anything that lets go. */
  note(entry: RecordBody): void {
    this.take(this.journal.note(entry));
  }

  /** An instance in full. A past one is read from the journal; it is undefined if its records are damaged. */
  findInstance(id: string): Instance | undefined {
    const past = this.state.past.get(id);
    if (!past) return this.state.instances.get(id);
    const replayed = emptyState();
    this.journal.inspect();
    for (const record of this.recordsWhere(past.firstSeq, past.lastSeq, (line) => line.includes(id)))
      apply(replayed, record);
    const instance = replayed.instances.get(id);
    // Its folder may have moved since.
    return instance?.end && { ...instance, launch: { ...instance.launch, project: past.project, cwd: past.cwd } };
  }

  /** Those records from one number to another whose text is wanted, and that this release can read. */
  recordsWhere(firstSeq: number, lastSeq: number, isWanted: (line: string) => boolean): JournalRecord[] {
    return this.journal
      .recordsWhere(firstSeq, lastSeq, isWanted)
      .filter((record) => recordBody.safeParse(record).success);
  }

  /** For an instance that the state has, or has a summary of. */
  instance(id: string): Instance {
    const instance = this.findInstance(id);
    if (instance) return instance;
    const problem = `the records of instance ${shortId(id)} cannot be read`;
    throw new Failure(`${problem}; check the journal with \`agency-hold log --verify\``, 'journal-damaged');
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
    if (first === undefined && !this.replayedDamage) return undefined;
    if (first === undefined)
      return `the journal ${this.journal.path} was mended after the daemon read it; restart the daemon with \`agency-hold daemon stop\``;
    const more = others.length > 0 ? ` (and ${others.length} more places)` : '';
    return `the journal ${this.journal.path} is damaged: ${first}${more}; restore it from a backup, or read \`agency-hold log\` and go on with what is readable: \`agency-hold log --accept-damage\``;
  }

  /** Whether the state was replayed from a damaged journal, and so may lack a hold. */
  get isIncomplete(): boolean {
    return this.replayedDamage;
  }

  requireIntact(consequence: string): void {
    this.journal.inspect();
    const report = this.damageReport();
    if (report) throw new Failure(`${consequence}, because ${report}`, 'journal-damaged');
  }

  private take(record: JournalRecord): JournalRecord {
    apply(this.state, record);
    if (record.kind === 'accept-damage') {
      this.journal.damage = [];
      this.replayedDamage = false;
    }
    for (const listener of this.listeners) listener(record);
    return record;
  }

  private salvage(record: JournalRecord): void {
    try {
      const repeated =
        record.kind === 'launch' ? summaryOf(this.state, record.instance) : this.state.moves.has(record.id);
      if (!repeated && looksWhole(record)) apply(this.state, record);
    } catch {
      // The line is reported as damaged either way.
    }
  }
}
