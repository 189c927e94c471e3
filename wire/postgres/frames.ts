// Passes PostgreSQL's messages one way. Each is a type byte and a length that counts itself, then a body.
import type { Duplex } from 'node:stream';

/** What goes on in the place of a message. With undefined, the message itself does. */
export type Replacement = Buffer | undefined;

export interface FrameReader {
  /** How much of a body must have come before the message is read. The rest streams through. */
  wanted(type: string, length: number): number;
  /** The body's start is `bytes` from `start` to `end`. Nothing more passes until a promise is kept. */
  read(type: string, bytes: Buffer, start: number, end: number): Replacement | Promise<Replacement>;
}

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

/** Resolves when `from` has ended or closed. Rejects at a length that no message has. */
export function passFrames(from: Duplex, to: Duplex, reader: FrameReader): Promise<void> {
  const kept: Buffer[] = [];
  /** How many more bytes must be kept before the next message can be read. */
  let lacking = 0;
  /** How much of the current message is still to pass, or to be dropped. */
  let left = 0;
  let isDropping = false;
  let isWaiting = false;
  let hasEnded = false;

  return new Promise((resolve, reject) => {
    const send = (bytes: Buffer, start = 0, end = bytes.length): void => {
      if (start === end || !to.writable) return;
      if (!to.write(end - start === bytes.length ? bytes : bytes.subarray(start, end))) from.pause();
    };
    const goOn = (): void => {
      if (isWaiting) return;
      if (hasEnded) {
        to.end();
        resolve();
      } else if (!to.writableNeedDrain) from.resume();
    };
    const replace = (replacement: Replacement): void => {
      isDropping = replacement !== undefined;
      if (replacement) send(replacement);
    };
    const wait = (replacement: Promise<Replacement>, rest: Buffer): void => {
      isWaiting = true;
      from.pause();
      replacement
        .then((given) => {
          isWaiting = false;
          replace(given);
          pass(rest);
          goOn();
        })
        .catch(reject);
    };
    const pass = (bytes: Buffer): void => {
      let [unsent, at] = [0, 0];
      while (at < bytes.length) {
        if (left > 0) {
          const count = Math.min(left, bytes.length - at);
          left -= count;
          at += count;
          if (isDropping) unsent = at;
          continue;
        }
        lacking = at + HEADER - bytes.length;
        if (lacking > 0) break;
        const type = String.fromCharCode(bytes.readUInt8(at));
        const length = bytes.readInt32BE(at + 1) - 4;
        if (length < 0) throw new Error('a PostgreSQL message has an impossible length');
        const end = at + HEADER + Math.min(length, reader.wanted(type, length));
        lacking = end - bytes.length;
        if (lacking > 0) break;
        left = HEADER + length;
        isDropping = false;
        const replacement = reader.read(type, bytes, at + HEADER, end);
        if (replacement === undefined) continue;
        send(bytes, unsent, at);
        unsent = at;
        if (replacement instanceof Promise) return void wait(replacement, bytes.subarray(at));
        replace(replacement);
      }
      send(bytes, unsent, at);
      if (at < bytes.length) kept.push(bytes.subarray(at));
    };
    const end = (): void => {
      hasEnded = true;
      goOn();
    };

    from.on('data', (chunk: Buffer) => {
      try {
        if (kept.length === 0) return pass(chunk);
        kept.push(chunk);
        lacking -= chunk.length;
        if (lacking <= 0) pass(Buffer.concat(kept.splice(0)));
      } catch (error) {
        from.destroy();
        reject(error);
      }
    });
    from.on('end', end).on('close', end);
    to.on('drain', goOn).on('close', goOn);
    if (from.readableEnded || from.destroyed) end();
    else from.resume();
  });
}
