// The head names the last confirmed record, which is how a journal cut short is told from a short one. It also has a
// checksum of the bytes up to there, so that a start need not check the same chain again.
import fs from 'node:fs';
import { join } from 'node:path';
import { crc32 } from 'node:zlib';
import { JOURNAL_VERSION, type Link, ORIGIN } from './chain.ts';

const HEAD_NAME = 'journal.head';
const HEAD_BYTES = 192;
const CHUNK_BYTES = 1 << 20;

export interface Checksum {
  size: number;
  crc: number;
}

export interface Head extends Link {
  /** Absent for a journal that has a damaged place, accepted or not. */
  checked?: Checksum;
}

export const NOTHING_CHECKED: Checksum = { size: 0, crc: 0 };

export function extended({ size, crc }: Checksum, bytes: Buffer): Checksum {
  return { size: size + bytes.length, crc: crc32(bytes, crc) };
}

/** Carries a checksum on through the file, up to `size` or its end. */
export function checksumOf(fd: number, size: number, from = NOTHING_CHECKED): Checksum {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  let sum = from;
  while (sum.size < size) {
    const length = fs.readSync(fd, chunk, 0, Math.min(chunk.length, size - sum.size), sum.size);
    if (length === 0) break;
    sum = extended(sum, chunk.subarray(0, length));
  }
  return sum;
}

export function readHead(home: string): Head {
  try {
    const { seq, hash, checked } = JSON.parse(fs.readFileSync(join(home, HEAD_NAME), 'utf8'));
    return Number.isInteger(seq) && typeof hash === 'string' ? { seq, hash, checked } : ORIGIN;
  } catch {
    return ORIGIN;
  }
}

export function writeHead(home: string, head: Head): void {
  const text = `${JSON.stringify({ v: JOURNAL_VERSION, ...head }).padEnd(HEAD_BYTES - 1)}\n`;
  try {
    // Overwritten in place, so that it needs no new block on a full disk.
    const fd = fs.openSync(join(home, HEAD_NAME), fs.constants.O_WRONLY | fs.constants.O_CREAT, 0o600);
    try {
      fs.writeSync(fd, text);
    } finally {
      fs.closeSync(fd);
    }
  } catch {
    // The record itself is safe, and an older head is still a true lower bound.
  }
}
