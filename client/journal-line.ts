// A line is a record's JSON, whose last two fields are `prev`, the hash of the line before, and `hash`, the SHA-256 of
// the line's own text up to the comma before it.
import { hash } from 'node:crypto';
import type { JournalRecord } from '../model/records.ts';
import { orElse } from '../platform/system/facts.ts';

export const JOURNAL_NAME = 'journal.jsonl';
export const JOURNAL_VERSION = 1;

const HASH_FIELD_LENGTH = ',"hash":""}'.length + 64;

export type StoredRecord = JournalRecord & { v: number; prev?: string; hash?: string };

export function parseRecord(line: string): StoredRecord | undefined {
  const record = orElse(undefined, () => JSON.parse(line));
  return typeof record?.seq === 'number' && typeof record.kind === 'string' ? record : undefined;
}

export function isSealed(line: string, record: StoredRecord): record is StoredRecord & { hash: string } {
  return hash('sha256', line.slice(0, -HASH_FIELD_LENGTH)) === record.hash;
}
