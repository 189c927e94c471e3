// Divides the client's side of an HTTP/1 connection into requests, and keeps their bytes as they were sent.

import type { Duplex } from 'node:stream';
import { NOTHING } from '../pump.ts';
import { byName, type Head, LONGEST_HEAD, Parser } from './parser.ts';

/** Work that yields nothing to wait for the client's next bytes, or a promise to wait for that with the client paused. */
export type Coroutine<Result = void> = Generator<Promise<unknown> | undefined, Result, unknown>;

export function* waitFor<Value>(promise: Promise<Value>): Coroutine<Value> {
  return (yield promise) as Value;
}

export interface Request {
  /** The request line and the headers. */
  head: Buffer;
  method: string;
  target: string;
  headers: Map<string, string>;
  keepsAlive: boolean;
}

const REQUEST_LINE = /^[\r\n]*([\w!#$%&'*+.^`|~-]+) ([!-~\x80-\xff]+) (HTTP\/\d\.\d\r\n)/;
const MAY_START_REQUEST = /^[\r\n]*(?:[\w!#$%&'*+.^`|~-]+(?: |$)|$)/;

export class RequestReader {
  /** Set while the pieces of a body are wanted without their framing. */
  onBody: ((piece: Buffer) => void) | undefined;
  /** Whether all of the latest request has been taken. */
  isComplete = true;
  private bytes: Buffer = NOTHING;
  private at = 0;
  private head: Head | undefined;
  /** What is left of a body whose length was given. Undefined for one in chunks. */
  private left: number | undefined;
  private readonly parser = new Parser('REQUEST', {
    onHead: (head) => {
      this.head = head;
      return false;
    },
    onBody: (piece) => this.onBody?.(piece),
    onEnd: () => {
      this.isComplete = true;
    },
  });

  /**
   * Runs `work` on the client's bytes. `onEnd` is called if it waits for more when the client has sent its last.
   * When it finishes, the client is left paused, with what it has not taken put back.
   */
  run<Result>(client: Duplex, work: Coroutine<Result>, onEnd: () => void): Promise<Result> {
    return new Promise((resolve, reject) => {
      let isWaiting = false;
      const advance = (value?: unknown): void => {
        try {
          const step = work.next(value);
          isWaiting = step.value !== undefined;
          if (step.done) {
            client.off('data', onData).off('end', onLast).pause();
            if (this.hasBytes && !client.readableEnded) client.unshift(this.takeAll());
            resolve(step.value);
          } else if (step.value) {
            client.pause();
            step.value.then(advance, reject);
          } else if (client.readableEnded) onEnd();
          else client.resume();
        } catch (error) {
          reject(error);
        }
      };
      const onData = (bytes: Buffer): void => {
        this.bytes = this.hasBytes ? Buffer.concat([this.takeAll(), bytes]) : bytes;
        this.at = 0;
        if (!isWaiting) advance();
      };
      const onLast = (): unknown => isWaiting || onEnd();
      client.on('data', onData).on('end', onLast);
      advance();
    });
  }

  get hasBytes(): boolean {
    return this.at < this.bytes.length;
  }

  /** Gives what has arrived and has not been taken. */
  takeAll(): Buffer {
    return this.takeTo(this.bytes.length);
  }

  private takeTo(end: number): Buffer {
    const taken = this.bytes.subarray(this.at, end);
    this.at += taken.length;
    return taken;
  }

  /** Where the next empty line ends, or -1. `before` is what came just before the bytes that are not yet taken. */
  private endOfHead(before: string): number {
    const seam = /\n\r?\n/.exec(before + this.bytes.toString('latin1', this.at, this.at + 2));
    if (seam && seam.index + seam[0].length > before.length)
      return this.at + seam.index + seam[0].length - before.length;
    const { bytes } = this;
    for (let end = bytes.indexOf(10, this.at); end >= 0; end = bytes.indexOf(10, end + 1)) {
      if (bytes[end + 1] === 10) return end + 2;
      if (bytes[end + 1] === 13 && bytes[end + 2] === 10) return end + 3;
    }
    return -1;
  }

  /** Gives the next request as far as its body, or else the bytes that were taken and why they are not one. */
  *nextHead(): Coroutine<Request | { head: Buffer; why: string }> {
    const parts: Buffer[] = [];
    let [length, before] = [0, ''];
    for (;;) {
      while (!this.hasBytes) yield;
      const end = this.endOfHead(before);
      const part = end < 0 ? this.takeAll() : this.takeTo(end);
      parts.push(part);
      length += part.length;
      if (length > LONGEST_HEAD)
        return { head: Buffer.concat(parts), why: `its headers take more than ${LONGEST_HEAD >> 20} MiB` };
      if (end >= 0 || (parts.length === 1 && !MAY_START_REQUEST.test(part.toString('latin1', 0, 64)))) {
        const head = parts.length === 1 ? part : Buffer.concat(parts);
        return this.parse(head) ?? { head, why: 'it is not well-formed HTTP' };
      }
      before = (before + part.toString('latin1', Math.max(0, part.length - 2))).slice(-2);
    }
  }

  private parse(head: Buffer): Request | undefined {
    const text = head.toString('latin1');
    const [line, method, target, version] = REQUEST_LINE.exec(text) ?? [];
    if (line === undefined || method === undefined || target === undefined) return undefined;
    this.isComplete = false;
    this.parser.reset();
    // The parser knows a fixed list of methods, and servers have others, such as Vault's LIST.
    const isSound = this.parser.read(Buffer.from(`PUT / ${version}${text.slice(line.length)}`, 'latin1'));
    const parsed = this.head;
    this.head = undefined;
    if (!isSound || !parsed) return undefined;
    const headers = byName(parsed.fields);
    this.left = headers.has('content-length') ? Number(headers.get('content-length')) : undefined;
    return { head, method, target, headers, keepsAlive: parsed.keepsAlive };
  }

  /** Gives the next bytes of the body, framing included. */
  *nextPiece(): Coroutine<Buffer> {
    while (!this.hasBytes) yield;
    if (this.left !== undefined) {
      const piece = this.takeTo(this.at + this.left);
      this.left -= piece.length;
      this.isComplete = this.left === 0;
      this.onBody?.(piece);
      return piece;
    }
    // The parser does not say where a body ends, so it is given pieces that stop wherever one could: at an empty line.
    // In the first three bytes, that line may have begun in the bytes before.
    const { bytes, at } = this;
    const seam = bytes.subarray(0, 3).indexOf(10, at);
    const empty = seam < 0 ? bytes.indexOf('\r\n\r\n', Math.max(0, at - 3)) : -1;
    const piece = this.takeTo(seam >= 0 ? seam + 1 : empty >= 0 ? empty + 4 : bytes.length);
    if (!this.parser.read(piece)) throw new Error("a request's chunks are not well-formed");
    return piece;
  }
}
