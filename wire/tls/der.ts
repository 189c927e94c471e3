// As much of DER (X.690) as a certificate needs. Every launch makes some, and a library for them takes longer to load than a launch may.

export const TAG = {
  boolean: 0x01,
  integer: 0x02,
  bits: 0x03,
  octets: 0x04,
  identifier: 0x06,
  text: 0x0c,
  time: 0x17,
  longTime: 0x18,
  sequence: 0x30,
  set: 0x31,
  /** `[0]` of a primitive type. */
  first: 0x80,
  version: 0xa0,
  extensions: 0xa3,
} as const;

/** One element. Content that is given as text is hexadecimal. */
export function element(tag: number, ...parts: (Buffer | string)[]): Buffer {
  const content = Buffer.concat(parts.map((part) => (typeof part === 'string' ? Buffer.from(part, 'hex') : part)));
  const digits: number[] = [];
  for (let rest = content.length; rest > 0; rest >>= 8) digits.unshift(rest & 0xff);
  const length = content.length < 0x80 ? [content.length] : [0x80 | digits.length, ...digits];
  return Buffer.concat([Buffer.from([tag, ...length]), content]);
}

export const sequence = (...parts: (Buffer | string)[]): Buffer => element(TAG.sequence, ...parts);

function extentOf(bytes: Buffer): { start: number; end: number } {
  const first = bytes.readUInt8(1);
  if (first < 0x80) return { start: 2, end: 2 + first };
  const start = 2 + (first & 0x7f);
  return { start, end: start + bytes.readUIntBE(2, first & 0x7f) };
}

/** The elements inside a constructed one, each with its tag and length. */
export function partsOf(whole: Buffer): Buffer[] {
  const parts: Buffer[] = [];
  const { start, end } = extentOf(whole);
  for (let at = start; at < end; ) {
    const part = whole.subarray(at, at + extentOf(whole.subarray(at)).end);
    parts.push(part);
    at += part.length;
  }
  return parts;
}
