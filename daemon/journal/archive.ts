// A file of JSON lines that only grows, and an index that finds them by 32-bit keys. Keys collide, so a caller checks
// what it is given. The index takes 12 bytes of memory a key.
import fs from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { crc32 } from 'node:zlib';
import { type Checksum, extended, fingerprint, hasPrefix, NOTHING_CHECKED } from './checksum.ts';

/** A key's upper bits choose its chain. */
export const FINE_BITS = 15;
const CHAINS = 2 ** (32 - FINE_BITS);
const ENTRY_BYTES = 8;
const CRC_DIGITS = 8;
const LARGEST_BYTES = 2 ** 32 - 1;

/** The keys from one to another. */
export type KeyRange = readonly [number, number];

/** How far the two files went at some moment. */
export interface Extent {
  lines: Checksum;
  index: Checksum;
}

export class DamagedCache extends Error {}

const crcText = (json: string | Buffer): string => crc32(json).toString(16).padStart(CRC_DIGITS, '0');

export class Archive {
  /** Of the file of lines, as this daemon left it. */
  fingerprint = '';
  private readonly folder: string;
  private files: { lines: number; index: number } | undefined;
  private extent: Extent = { lines: NOTHING_CHECKED, index: NOTHING_CHECKED };
  /** Pairs of a key and its line's offset, in the order of the lines. */
  private entries = new Uint32Array();
  private count = 0;
  /** Each chain's newest entry, and each entry's next older one, counted from 1. They are linked when first needed. */
  private readonly newest = new Uint32Array(CHAINS);
  private older = new Uint32Array();
  private linked = 0;

  constructor(folder: string) {
    this.folder = folder;
  }

  /** Takes up the files as they were at `extent`, or throws. The lines are read only if their file is not `trusted`. */
  resume(extent: Extent, trusted: string | undefined): void {
    const { lines, index } = this.open();
    this.reserve(extent.index.size / ENTRY_BYTES);
    const bytes = Buffer.from(this.entries.buffer, 0, extent.index.size);
    const isWhole =
      fs.readSync(index, bytes, 0, bytes.length, 0) === bytes.length &&
      crc32(bytes) === extent.index.crc &&
      (fingerprint(fs.fstatSync(lines)) === trusted || hasPrefix(lines, extent.lines));
    if (!isWhole) throw new DamagedCache('its archive is not as it was written');
    this.extent = extent;
    this.count = bytes.length / ENTRY_BYTES;
    this.fingerprint = fingerprint(fs.fstatSync(lines));
  }

  /** When it throws, nothing was added. */
  add(items: { value: unknown; keys: number[] }[]): void {
    const { lines } = this.open();
    const texts = items.map(({ value }) => JSON.stringify(value)).map((json) => `${crcText(json)}${json}\n`);
    const bytes = Buffer.from(texts.join(''));
    let offset = this.extent.lines.size;
    if (offset + bytes.length > LARGEST_BYTES) throw new Error('the archive is full');
    writeAt(lines, bytes, offset);
    this.fingerprint = fingerprint(fs.fstatSync(lines));
    this.extent = { ...this.extent, lines: extended(this.extent.lines, bytes) };
    items.forEach(({ keys }, item) => {
      this.reserve(this.count + keys.length);
      for (const key of keys) this.entries.set([key, offset], 2 * this.count++);
      offset += Buffer.byteLength(texts[item] as string);
    });
  }

  /** Puts all that was added on disk. */
  async flush(): Promise<Extent> {
    const { lines, index } = this.open();
    const { size } = this.extent.index;
    const bytes = Buffer.from(this.entries.buffer, size, this.count * ENTRY_BYTES - size);
    writeAt(index, bytes, size);
    const extent = { ...this.extent, index: extended(this.extent.index, bytes) };
    this.extent = extent;
    await Promise.all([lines, index].map((fd) => promisify(fs.fdatasync)(fd)));
    return extent;
  }

  /** The entries with a key in the range. Those of one chain come newest first. */
  *find([first, last]: KeyRange): Generator<number> {
    for (; this.linked < this.count; this.linked++) {
      const chain = (this.entries[2 * this.linked] as number) >>> FINE_BITS;
      this.older[this.linked] = this.newest[chain] as number;
      this.newest[chain] = this.linked + 1;
    }
    for (let chain = first >>> FINE_BITS; chain <= last >>> FINE_BITS; chain++) {
      for (let next = this.newest[chain]; next; next = this.older[next - 1]) {
        const key = this.entries[2 * (next - 1)] as number;
        if (key >= first && key <= last) yield next - 1;
      }
    }
  }

  /** The same for all the entries of one line. */
  offsetOf(entry: number): number {
    return entry < this.count ? (this.entries[2 * entry + 1] as number) : this.extent.lines.size;
  }

  read(entry: number): unknown {
    const offset = this.offsetOf(entry);
    let next = entry + 1;
    while (this.offsetOf(next) === offset) next++;
    const line = Buffer.allocUnsafe(this.offsetOf(next) - offset - 1);
    const isRead = fs.readSync(this.open().lines, line, 0, line.length, offset) === line.length;
    const json = line.subarray(CRC_DIGITS);
    if (!isRead || line.toString('latin1', 0, CRC_DIGITS) !== crcText(json))
      throw new DamagedCache(`its archive was changed near byte ${offset}`);
    return JSON.parse(json.toString());
  }

  close(): void {
    for (const fd of Object.values(this.files ?? {})) fs.closeSync(fd);
    this.files = undefined;
  }

  private open(): { lines: number; index: number } {
    if (this.files) return this.files;
    if (!fs.existsSync(this.folder)) fs.mkdirSync(this.folder, 0o700);
    const open = (name: string): number =>
      fs.openSync(join(this.folder, name), fs.constants.O_RDWR | fs.constants.O_CREAT, 0o600);
    this.files = { lines: open('archive'), index: open('archive.index') };
    return this.files;
  }

  /** Room that is never written takes no memory. */
  private reserve(count: number): void {
    if (count <= this.older.length) return;
    const [entries, older] = [new Uint32Array(4 * count), new Uint32Array(2 * count)];
    entries.set(this.entries.subarray(0, 2 * this.count));
    older.set(this.older.subarray(0, this.linked));
    [this.entries, this.older] = [entries, older];
  }
}

function writeAt(fd: number, bytes: Buffer, offset: number): void {
  for (let done = 0; done < bytes.length; ) done += fs.writeSync(fd, bytes, done, bytes.length - done, offset + done);
}
