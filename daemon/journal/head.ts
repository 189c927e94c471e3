// The head names the last confirmed record, which is how a journal cut short is told from a short one. It also has a
// checksum of the bytes up to there, so that a start need not check the same chain again.
import fs from 'node:fs';
import { join } from 'node:path';
import { orElse } from '../../platform/system/facts.ts';
import { JOURNAL_VERSION, type Link, ORIGIN } from './chain.ts';
import type { Checksum } from './checksum.ts';

const HEAD_NAME = 'journal.head';
const HEAD_BYTES = 192;

export interface Head extends Link {
  /** Absent for a journal that has a damaged place, accepted or not. */
  checked?: Checksum;
}

export function readHead(home: string): Head {
  const { seq, hash, checked } = orElse({}, () => JSON.parse(fs.readFileSync(join(home, HEAD_NAME), 'utf8'))) ?? {};
  return Number.isInteger(seq) && typeof hash === 'string' ? { seq, hash, checked } : ORIGIN;
}

/** The record itself is safe if this fails, and an older head is still a true lower bound. */
export function writeHead(home: string, head: Head): void {
  overwrite(join(home, HEAD_NAME), { v: JOURNAL_VERSION, ...head }, HEAD_BYTES);
}

/** Writes in place, so that it needs no new block on a full disk. The old value must be harmless, should it fail. */
export function overwrite(path: string, value: object, bytes: number): void {
  const options = { flag: (fs.constants.O_WRONLY | fs.constants.O_CREAT) as never, mode: 0o600 };
  orElse(undefined, () => fs.writeFileSync(path, `${JSON.stringify(value).padEnd(bytes - 1)}\n`, options));
}
