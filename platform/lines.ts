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

/**
 * A listener for a stream's chunks that calls `take` with each whole line. Only the byte 0x0A ends a line: from Node 24 on,
 * `readline` also splits at U+2028 and U+2029, which JSON leaves as they are. What follows the last newline is left out.
 */
export function byLines(take: (line: string) => void): (chunk: Buffer) => void {
  let unfinished: Buffer[] = [];
  return (chunk) => {
    const end = chunk.lastIndexOf(NEWLINE);
    if (end < 0) return void unfinished.push(chunk);
    const text = Buffer.concat([...unfinished, chunk.subarray(0, end)]).toString();
    unfinished = [chunk.subarray(end + 1)];
    for (const line of text.split('\n')) take(line);
  };
}

/** The lines of a stream, as `byLines` frames them. Leaving the loop destroys the stream. */
export async function* linesOf(chunks: AsyncIterable<Buffer>): AsyncGenerator<string> {
  const lines: string[] = [];
  const take = byLines((line) => lines.push(line));
  for await (const chunk of chunks) {
    take(chunk);
    yield* lines.splice(0);
  }
}
