// A Redis server's side of a connection: counts its replies, and puts the reasons in the place of the stand-ins' errors.
import { randomInt } from 'node:crypto';
import type { Framer } from '../pump.ts';

const LINE_FEED = 10;
const [BULK, VERBATIM, BULK_ERROR, ARRAY, SET, PUSH, MAP, ATTRIBUTES, ERROR] = Buffer.from('$=!*~>%|-');

/** The number on the line from `at` to its line feed at `end`, behind the sign of its type. NaN if there is none. */
export function numberOn(bytes: Buffer, at: number, end: number): number {
  if (end - at < 3 || bytes[end - 1] !== 13) return Number.NaN;
  const isNegative = bytes[at + 1] === 45;
  let value = 0;
  for (let index = at + (isNegative ? 2 : 1); index < end - 1; index++) {
    const digit = (bytes[index] as number) - 48;
    value = digit >= 0 && digit <= 9 ? value * 10 + digit : Number.NaN;
  }
  return isNegative ? -value : value;
}

export const errorReply = (text: string): Buffer => Buffer.from(`-${text.replace(/[\r\n]+/g, ' ')}\r\n`);

export class Replies {
  /** How many replies have begun. Pushes are none. */
  count = 0;
  /** Called as each reply begins. */
  onReply: ((isError: boolean) => void) | undefined;
  /** How many values the current reply still has. */
  private left = 0;
  private readonly errors = new Map<string, string>();

  /**
   * A command that no server knows. Its error comes in the refused command's turn and names it, whatever is pipelined or
   * published meanwhile, and it makes the server discard an open transaction.
   */
  standIn(error: string): Buffer {
    const mark = String(randomInt(1e13, 1e14));
    this.errors.set(mark, error);
    const name = `refused-by-agency-hold-${mark}`;
    return Buffer.from(`*1\r\n$${name.length}\r\n${name}\r\n`);
  }

  readonly framer: Framer = (bytes, at) => {
    const end = bytes.indexOf(LINE_FEED, at);
    if (end < 0) return undefined;
    const type = bytes[at];
    const length = end + 1 - at;
    if (this.left > 0) this.left--;
    else if (type !== PUSH) {
      this.count++;
      this.onReply?.(type === ERROR || type === BULK_ERROR);
    }
    if (type === BULK || type === VERBATIM || type === BULK_ERROR) {
      const size = numberOn(bytes, at, end);
      return size >= 0 ? length + size + 2 : length;
    }
    const isPaired = type === MAP || type === ATTRIBUTES;
    if (isPaired || type === ARRAY || type === SET || type === PUSH) {
      const size = numberOn(bytes, at, end);
      if (size > 0) this.left += isPaired ? 2 * size : size;
      if (type === ATTRIBUTES) this.left++;
    } else if (type === ERROR && this.errors.size > 0) {
      const mark = /\d{14}/.exec(bytes.toString('latin1', at, end))?.[0];
      const error = mark && this.errors.get(mark);
      if (error && this.errors.delete(mark)) return { length, instead: errorReply(error) };
    }
    return length;
  };
}
