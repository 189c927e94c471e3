// Reading a stretch of the journal without reading all that comes before it. Its lines are in the order of their numbers.

import type { JournalRecord } from '../../model/records.ts';
import { readLines } from '../../platform/lines.ts';
import { parseRecord } from './chain.ts';

const WORTH_SCANNING_BYTES = 1 << 17;

/** NaN for part of a line, or a damaged one. */
function seqOf(line: string): number {
  return Number(/^\{"v":\d+,"seq":(\d+),/.exec(line)?.[1]);
}

function firstSeqAfter(fd: number, offset: number, size: number): number {
  for (const { lines } of readLines(fd, offset, size)) {
    for (const line of lines) if (seqOf(line) > 0) return seqOf(line);
  }
  return Number.POSITIVE_INFINITY;
}

export function recordsBetween(
  fd: number,
  size: number,
  firstSeq: number,
  lastSeq: number,
  isWanted: (line: string) => boolean,
): JournalRecord[] {
  let [low, high] = [0, size];
  while (high - low > WORTH_SCANNING_BYTES) {
    const middle = Math.floor((low + high) / 2);
    if (firstSeqAfter(fd, middle, size) <= firstSeq) low = middle;
    else high = middle;
  }
  const records: JournalRecord[] = [];
  for (const { lines } of readLines(fd, low, size)) {
    for (const line of lines) {
      const seq = seqOf(line);
      const record = seq >= firstSeq && seq <= lastSeq && isWanted(line) ? parseRecord(line) : undefined;
      if (record) records.push(record);
      if (seq === lastSeq) return records;
    }
  }
  return records;
}
