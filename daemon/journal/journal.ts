// The journal's files. Records are only ever added; the one thing taken out is a torn last line, which is kept beside it.

import fs from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { JOURNAL_NAME } from '../../client/journal-line.ts';
import type { JournalRecord, RecordBody } from '../../model/records.ts';
import { newId } from '../../platform/clock.ts';
import { errorCode, Failure, messageOf } from '../../platform/failure.ts';
import { syncPath } from '../../platform/files.ts';
import { type Batch, readLines } from '../../platform/lines.ts';
import { orElse } from '../../platform/system/facts.ts';
import { atOnce, inSlices } from '../pace.ts';
import { type Link, newScan, ORIGIN, type Scan, scanChain, seal, type Visit } from './chain.ts';
import {
  type Checksum,
  checksumOf,
  extended,
  fingerprint,
  hasPrefix,
  hasPrefixInBackground,
  NOTHING_CHECKED,
} from './checksum.ts';
import { readHead, writeHead } from './head.ts';
import { mendTail, putBack } from './repair.ts';
import { recordsBetween } from './seek.ts';

const MAX_BACKLOG = 10_000;

/** A place in the journal, with no damage before it that is not accepted. */
export interface Mark {
  last: Link;
  lines: number;
  sum: Checksum;
  hasAcceptedDamage: boolean;
}

export class Journal {
  readonly path: string;
  /** Damage that no person has accepted, a sentence each. */
  damage: string[] = [];
  /** Why the last write failed, until one succeeds. */
  writeError: string | undefined;
  onRepair: (message: string) => void = () => {};
  /** Called when the file, or what is known of it, has changed. */
  onChange: () => void = () => {};
  /** Whether the file has just the records that were replayed and added since, but for those that wait for the disk. */
  isFaithful = true;
  /** Of the file as it was last seen. */
  fingerprint = '';
  private readonly home: string;
  private fd: number;
  /** `last` counts the records that wait for the disk too. */
  private end: Mark = { last: ORIGIN, lines: 0, sum: NOTHING_CHECKED, hasAcceptedDamage: false };
  /** Records of things that have happened, waiting for a disk that takes them. */
  private backlog: string[] = [];

  constructor(home: string) {
    this.home = home;
    this.path = join(home, JOURNAL_NAME);
    this.fd = this.openFile();
  }

  get size(): number {
    return this.end.sum.size;
  }

  /** Visits the records after `from`, which the journal must pass through. */
  replay(visit: Visit, from?: Mark): void {
    const head = readHead(this.home);
    const checked = from?.sum ?? (head.checked && hasPrefix(this.fd, head.checked) ? head.checked : NOTHING_CHECKED);
    const scan = { ...newScan(), ...from, end: from?.sum.size ?? 0 };
    atOnce(scanChain(this.fd, scan, visit, checked.size));
    const repair = mendTail(this.fd, this.home, scan, head, visit);
    this.adopt(scan, head, checked);
    if (repair) this.onRepair(repair);
  }

  /** The journal's end. Undefined unless the state is the replay of what is on disk. */
  mark(): Mark | undefined {
    const isSound = this.isFaithful && this.damage.length === 0 && this.backlog.length === 0;
    return isSound ? { ...this.end } : undefined;
  }

  /** Whether the file has the bytes that it had at the mark. A file with the `trusted` fingerprint is not read. */
  passesThrough({ sum }: Mark, trusted: string | undefined): boolean {
    return fingerprint(fs.fstatSync(this.fd)) === trusted || hasPrefix(this.fd, sum);
  }

  /** Looks for a change before the mark that left no trace in the fingerprint, as a failing disk makes. */
  async audit({ sum }: Mark): Promise<void> {
    if (!(await hasPrefixInBackground(this.path, sum))) this.recheck();
  }

  /** On disk when it returns. When it throws, nothing was recorded. */
  commit(entries: RecordBody[]): JournalRecord[] {
    this.inspect();
    let { last } = this.end;
    const sealed = entries.map((entry) => {
      const next = this.next(entry, last);
      last = next.link;
      return next;
    });
    const error = this.write([...this.backlog, ...sealed.map(({ line }) => line)], true);
    if (error)
      throw new Failure(
        `cannot write ${this.path} (${error}), so nothing was recorded or changed; make room on that disk, or make it writable, and try again`,
        'journal-unwritable',
      );
    this.end.last = last;
    if (entries.some(({ kind }) => kind === 'accept-damage')) {
      this.damage = [];
      this.end.hasAcceptedDamage = true;
    }
    this.writeHead();
    return sealed.map(({ record }) => record);
  }

  /** For what has happened whether or not the disk takes it. It is written as soon as it can be. */
  note(entry: RecordBody): JournalRecord {
    this.inspect();
    const { record, line, link } = this.next(entry);
    if (this.backlog.length >= MAX_BACKLOG && (entry.kind === 'refusal' || entry.kind === 'attempt')) {
      this.isFaithful = false;
      return record;
    }
    this.end.last = link;
    this.backlog.push(line);
    this.write(this.backlog, false);
    return record;
  }

  flush(): void {
    if (this.backlog.length === 0) return;
    this.inspect();
    this.write(this.backlog, false);
  }

  /** Notices a file that was deleted, replaced or changed by anyone else. */
  inspect(): void {
    const found = fs.statSync(this.path, { throwIfNoEntry: false });
    if (found && fingerprint(found) === this.fingerprint) return;
    try {
      if (found) this.recheck();
      else this.restore();
    } catch (error) {
      this.writeError = errorCode(error) ?? messageOf(error);
    }
  }

  /** Checks every hash again, and returns how many lines there are. */
  async verify(): Promise<number> {
    this.inspect();
    const scan = newScan();
    const fd = fs.openSync(this.path, 'r');
    await inSlices(scanChain(fd, scan, () => {})).finally(() => fs.closeSync(fd));
    if (scan.damage.some((place) => !this.damage.includes(place))) this.rescan();
    return this.end.lines;
  }

  private recheck(): void {
    const fd = this.openFile();
    fs.closeSync(this.fd);
    this.fd = fd;
    const stats = fs.fstatSync(fd);
    if (stats.size === this.size && hasPrefix(fd, this.end.sum)) this.saw(stats);
    else this.rescan();
  }

  private rescan(): void {
    this.isFaithful = false;
    const head = this.backlog.length > 0 ? readHead(this.home) : this.end.last;
    const written = this.end.last;
    const scan = newScan();
    atOnce(scanChain(this.fd, scan, () => {}));
    const repair = mendTail(this.fd, this.home, scan, head, () => {});
    this.adopt(scan, head);
    if (this.backlog.length > 0) this.end.last = written;
    if (repair) this.onRepair(repair);
  }

  /** The lines written so far, through a descriptor of the reader's own. */
  *lines(): Generator<Batch> {
    const fd = fs.openSync(this.path, 'r');
    try {
      yield* readLines(fd, 0, this.size);
    } finally {
      fs.closeSync(fd);
    }
  }

  /** The records from one number to another whose text is wanted. */
  recordsWhere(firstSeq: number, lastSeq: number, isWanted: (line: string) => boolean): JournalRecord[] {
    return recordsBetween(this.fd, this.size, firstSeq, lastSeq, isWanted);
  }

  get lastSeq(): number {
    return this.end.last.seq;
  }

  /** Throws while a record waits for a disk that takes it. */
  requireWritten(): void {
    this.flush();
    if (this.backlog.length > 0)
      throw new Failure(`cannot write ${this.path} (${this.writeError}); make room on that disk`, 'journal-unwritable');
  }

  sync(): void {
    fs.fdatasyncSync(this.fd);
  }

  syncInBackground(): Promise<void> {
    return promisify(fs.fdatasync)(this.fd);
  }

  private saw(stats: fs.Stats): void {
    this.fingerprint = fingerprint(stats);
    this.onChange();
  }

  private openFile(): number {
    const existed = fs.existsSync(this.path);
    const fd = fs.openSync(this.path, 'a+', 0o600);
    if (!existed) syncPath(this.home);
    return fd;
  }

  private next(entry: RecordBody, last = this.end.last): { record: JournalRecord; line: string; link: Link } {
    const record = { seq: last.seq + 1, id: newId(), at: new Date().toISOString(), ...entry };
    return { record, ...seal(record, last.hash) };
  }

  private write(lines: string[], sync: boolean): string | undefined {
    const bytes = Buffer.from(lines.join(''));
    try {
      if (fs.fstatSync(this.fd).nlink === 0) throw new Error('it was deleted');
      fs.writeFileSync(this.fd, bytes);
      if (sync) fs.fdatasyncSync(this.fd);
      this.end.sum = extended(this.end.sum, bytes);
      this.end.lines += lines.length;
      this.backlog = [];
      this.writeError = undefined;
    } catch (error) {
      this.writeError = errorCode(error) ?? messageOf(error);
      // A disk that refuses this took none of the write either.
      orElse(undefined, () => fs.ftruncateSync(this.fd, this.size));
    }
    this.saw(fs.fstatSync(this.fd));
    return this.writeError;
  }

  private writeHead(): void {
    const isFlawless = this.damage.length === 0 && !this.end.hasAcceptedDamage;
    writeHead(this.home, {
      seq: this.end.last.seq,
      hash: this.end.last.hash,
      checked: isFlawless ? this.end.sum : undefined,
    });
  }

  private adopt(scan: Scan, head: Link, checked = NOTHING_CHECKED): void {
    this.damage = scan.damage;
    if (head.seq > scan.last.seq && scan.damage.length === 0) {
      this.damage = [
        `it ends at line ${scan.lines}, but confirmed records after that are missing, up to number ${head.seq}`,
      ];
    } else if (head.seq === scan.last.seq && head.hash !== scan.last.hash) {
      this.damage.push(`line ${scan.lines} is not the record that was confirmed there`);
    }
    // New records follow the confirmed one, so that a gap stays visible.
    const last = head.seq >= scan.last.seq ? head : scan.last;
    const stats = fs.fstatSync(this.fd);
    const sum = checksumOf(this.fd, stats.size, checked);
    this.end = { last, lines: scan.lines, sum, hasAcceptedDamage: scan.hasAcceptedDamage === true };
    this.saw(stats);
  }

  private restore(): void {
    putBack(this.fd, this.size, this.path);
    this.recheck();
    if (this.backlog.length === 0) this.writeHead();
    this.onRepair(`${this.path} was deleted while the daemon ran; it is restored whole from the daemon's open copy`);
  }
}
