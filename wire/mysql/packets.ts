// The layouts of MySQL's and MariaDB's packets. A payload that is cut short throws a RangeError.

export const HEADER = 4;
/** A packet of this length is continued by the next. */
export const FULL = 0xffffff;
export const ERROR = 0xff;

export const CAN = {
  database: 1 << 3,
  protocol41: 1 << 9,
  tls: 1 << 11,
  countedAuth: 1 << 15,
  longAuth: 1 << 21,
  attributes: 1 << 27,
} as const;
/** zlib and zstd. */
const COMPRESSION = (1 << 5) | (1 << 26);

/** The length of a query attribute's value, by its type. A value of any other type states its length. */
const WIDTHS: Record<number, number> = { 1: 1, 2: 2, 3: 4, 4: 4, 5: 8, 6: 0, 8: 8, 9: 4, 13: 2 };

/** The length of a length-encoded integer, by its first byte. */
const COUNT_WIDTHS: Record<number, number> = { 252: 3, 253: 4, 254: 9 };
const MORE_RESULTS = 8;

class Cursor {
  private readonly bytes: Buffer;
  at: number;

  constructor(bytes: Buffer, at: number) {
    this.bytes = bytes;
    this.at = at;
  }

  integer(width: number): number {
    this.at += width;
    return this.bytes.readUIntLE(this.at - width, Math.min(width, 6));
  }

  /** A length-encoded integer. */
  count(): number {
    const first = this.integer(1);
    return first < 0xfc ? first : this.integer(first === 0xfc ? 2 : first === 0xfd ? 3 : 8);
  }

  skip(length: number): void {
    this.at += length;
  }

  /** Up to a zero byte, or to the end. */
  text(): Buffer {
    const start = this.at;
    const end = this.bytes.indexOf(0, start);
    this.at = end < 0 ? this.bytes.length : end + 1;
    return this.bytes.subarray(start, end < 0 ? undefined : end);
  }
}

export function packet(sequence: number, ...parts: Buffer[]): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(HEADER, sequence), ...parts]);
  bytes.writeUIntLE(bytes.length - HEADER, 0, 3);
  return bytes;
}

/** Error 1227, ER_SPECIFIC_ACCESS_DENIED_ERROR, which no client retries. */
export const errorPacket = (sequence: number, reason: string): Buffer =>
  packet(sequence, Buffer.from([ERROR, 0xcb, 0x04]), Buffer.from(`#42000${reason}`));

/** Strikes compression from the 16 capabilities at `at`, which are the lower or the upper ones, and gives the rest. */
function strike(payload: Buffer, at: number, shift: 0 | 16): number {
  const left = payload.readUInt16LE(at) & ~(COMPRESSION >> shift);
  payload.writeUInt16LE(left, at);
  return left << shift;
}

/** The server's capabilities. It changes the payload, so that compression is not offered. */
export function readGreeting(payload: Buffer): number {
  const cursor = new Cursor(payload, 1);
  cursor.text();
  const lower = cursor.at + 13;
  return strike(payload, lower, 0) | strike(payload, lower + 5, 16);
}

/** The client's capabilities. It changes the payload, so that compression is not asked for. */
export const readWishes = (payload: Buffer): number => strike(payload, 0, 0) | strike(payload, 2, 16);

export interface Login {
  /** Empty for none. */
  database: Buffer;
  collation: number | undefined;
}

export function readLogin(payload: Buffer, can: number): Login {
  const cursor = new Cursor(payload, 32);
  cursor.text();
  if (can & CAN.longAuth) cursor.skip(cursor.count());
  else if (can & CAN.countedAuth) cursor.skip(cursor.integer(1));
  else cursor.text();
  return { database: can & CAN.database ? cursor.text() : payload.subarray(0, 0), collation: payload[8] };
}

export function readChangeUser(payload: Buffer, can: number): Login {
  const cursor = new Cursor(payload, 1);
  cursor.text();
  if (can & CAN.countedAuth) cursor.skip(cursor.integer(1));
  else cursor.text();
  const database = cursor.text();
  return { database, collation: cursor.at + 2 <= payload.length ? cursor.integer(2) : undefined };
}

/** Where the text of a COM_QUERY starts, behind its attributes. */
export function startOfQuery(payload: Buffer, can: number): number {
  if (!(can & CAN.attributes)) return 1;
  const cursor = new Cursor(payload, 1);
  const count = cursor.count();
  cursor.count();
  if (count === 0) return cursor.at;
  const nulls = cursor.at;
  cursor.skip(Math.ceil(count / 8) + 1);
  const types: number[] = [];
  for (let index = 0; index < count; index++) {
    const type = cursor.integer(2) & 0xff;
    cursor.skip(cursor.count());
    if (!((payload.readUInt8(nulls + (index >> 3)) >> (index & 7)) & 1)) types.push(type);
  }
  for (const type of types) cursor.skip(WIDTHS[type] ?? cursor.count());
  return cursor.at;
}

/** Whether the `length` bytes at `start` begin an OK packet that no more results follow. */
export function isFinalOk(bytes: Buffer, start: number, length: number): boolean {
  let at = start + 1;
  for (let field = 0; field < 2; field++) at += COUNT_WIDTHS[bytes[at] as number] ?? 1;
  return at < start + length && !((bytes[at] as number) & MORE_RESULTS);
}
