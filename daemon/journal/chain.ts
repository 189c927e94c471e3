// Each line of the journal has the hash of the one before it.

import { hash } from 'node:crypto';
import { isSealed, JOURNAL_VERSION, parseRecord, type StoredRecord } from '../../client/journal-line.ts';
import type { JournalRecord } from '../../model/records.ts';
import { Failure } from '../../platform/failure.ts';
import { readLines } from '../../platform/lines.ts';

export { isSealed, JOURNAL_VERSION, parseRecord };

/** `intact` says whether the record's line is as it was written. */
export type Visit = (record: JournalRecord, intact: boolean) => void;

export interface Link {
  seq: number;
  hash: string;
}

export const ORIGIN: Link = { seq: 0, hash: '' };

export interface Scan {
  /** The last record that could be read. */
  last: Link;
  lines: number;
  /** The offset just past the last whole line. */
  end: number;
  /** One sentence for each damaged place that no person has accepted. */
  damage: string[];
  hasAcceptedDamage?: boolean;
  /** The last whole line, when it is no record at all. */
  unreadableTail?: string;
}

export function seal(record: JournalRecord, prev: string): { line: string; link: Link } {
  const body = JSON.stringify({ v: JOURNAL_VERSION, ...record, prev }).slice(0, -1);
  const digest = hash('sha256', body);
  return { line: `${body},"hash":"${digest}"}\n`, link: { seq: record.seq, hash: digest } };
}

function requireKnownVersion({ v }: StoredRecord, line: number): void {
  if (v > JOURNAL_VERSION)
    throw new Failure(`the journal's line ${line} is from a newer agency-hold; upgrade this one`);
}

/** The record as it was before it was sealed. */
export function unchained(record: StoredRecord): JournalRecord {
  return Object.assign(record, { v: undefined, prev: undefined, hash: undefined });
}

export const newScan = (): Scan => ({ last: ORIGIN, lines: 0, end: 0, damage: [] });

/**
 * Carries `scan` on to the end of the file, a step a line, and hands over every record that can be read. The hashes in
 * the first `checked` bytes are known to be right.
 */
export function* scanChain(fd: number, scan: Scan, visit: Visit, checked = 0): Generator<void> {
  let chained = true;
  for (const batch of readLines(fd, scan.end)) {
    for (const line of batch.lines) {
      yield;
      scan.lines++;
      const record = parseRecord(line);
      const intact = record !== undefined && (batch.end <= checked || isSealed(line, record));
      scan.unreadableTail = record ? undefined : line;
      if (!record) scan.damage.push(`line ${scan.lines} is not a record`);
      else if (!intact) scan.damage.push(`line ${scan.lines} was changed after it was written`);
      else if (chained && record.prev !== scan.last.hash) {
        scan.damage.push(`line ${scan.lines} does not follow the line before it: records were removed, added or moved`);
      }
      if (intact) requireKnownVersion(record, scan.lines);
      chained = intact;
      if (!record) continue;
      // A copy of an old release, put at the end, has a good hash of its own.
      const inOrder = record.seq > scan.last.seq;
      if (intact && inOrder) scan.last = { seq: record.seq, hash: record.hash as string };
      if (intact && inOrder && record.kind === 'accept-damage')
        Object.assign(scan, { damage: [], hasAcceptedDamage: true });
      visit(unchained(record), intact && inOrder);
    }
    scan.end = batch.end;
  }
}
