// PostgreSQL's messages. Each is a type byte and a length that counts itself, then a body.
import type { Framer } from '../pump.ts';

/** What goes on in the place of a message. With undefined, the message itself does. */
export type Replacement = Buffer | undefined;

const HEADER = 5;

export function frame(type: string, ...parts: (string | Buffer)[]): Buffer {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const header = Buffer.alloc(HEADER, type);
  header.writeInt32BE(body.length + 4, 1);
  return Buffer.concat([header, body]);
}

export function errorResponse(severity: 'ERROR' | 'FATAL', code: string, text: string): Buffer {
  return frame('E', `S${severity}\0V${severity}\0C${code}\0M${text.replaceAll('\0', ' ')}\0\0`);
}

/**
 * `wanted` says how much of a body must have come before the message is read, and the rest streams through. `read` is
 * given that much, as `bytes` from `start` to `end`.
 */
export function framerOf(
  wanted: (type: string, size: number) => number,
  read: (type: string, bytes: Buffer, start: number, end: number) => Replacement | Promise<Replacement>,
): Framer {
  return (bytes, at) => {
    const start = at + HEADER;
    if (bytes.length < start) return undefined;
    const type = String.fromCharCode(bytes.readUInt8(at));
    const size = bytes.readInt32BE(at + 1) - 4;
    if (size < 0) throw new Error('a PostgreSQL message has an impossible length');
    const end = start + Math.min(size, wanted(type, size));
    if (bytes.length < end) return undefined;
    const length = HEADER + size;
    const replacement = read(type, bytes, start, end);
    if (replacement instanceof Promise) return replacement.then((instead) => ({ length, instead }));
    return replacement ? { length, instead: replacement } : length;
  };
}
