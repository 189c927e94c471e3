import { isAscii } from 'node:buffer';
import { readSync } from 'node:fs';

/** Small enough for its text to die young, which costs the collector nothing. */
const CHUNK_BYTES = 1 << 16;
const NEWLINE = 0x0a;

export interface Batch {
  lines: string[];
  /** The offset just past these lines. */
  end: number;
}

/** The newline-terminated lines of a file, a chunk at a time. What follows the last newline is left out. */
export function* readLines(fd: number, from = 0, to = Number.POSITIVE_INFINITY): Generator<Batch> {
  let buffer = Buffer.allocUnsafe(CHUNK_BYTES);
  for (let offset = from; offset < to; ) {
    const size = readSync(fd, buffer, 0, Math.min(buffer.length, to - offset), offset);
    const last = size === 0 ? -1 : buffer.lastIndexOf(NEWLINE, size - 1);
    if (last >= 0) {
      offset += last + 1;
      const bytes = buffer.subarray(0, last);
      yield { lines: bytes.toString(isAscii(bytes) ? 'latin1' : 'utf8').split('\n'), end: offset };
    } else if (size === buffer.length) buffer = Buffer.allocUnsafe(buffer.length * 2);
    else return;
  }
}
