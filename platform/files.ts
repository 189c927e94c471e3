import { isUtf8 } from 'node:buffer';
import {
  accessSync,
  closeSync,
  constants,
  fsyncSync,
  lstatSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { programCandidates } from './pure/search-path.ts';
import { orElse } from './system/facts.ts';

export function isProgram(file: string): boolean {
  return orElse(false, () => {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  });
}

/** The file that a shell would run for this name. */
export function findProgram(name: string, path: string | undefined, cwd = process.cwd()): string | undefined {
  return programCandidates(name, path, cwd).find(isProgram);
}

/** Waits until a file's bytes, or a folder's entries, are on the disk. */
export function syncPath(path: string): void {
  const fd = openSync(path, 'r');
  try {
    fsyncSync(fd);
  } finally {
    closeSync(fd);
  }
}

/** A file's bytes, or undefined as soon as it has given more than `limit`. It may be a pipe or a device that never ends. */
export function readAtMost(path: string, limit: number): Buffer | undefined {
  const bytes = Buffer.allocUnsafe(limit + 1);
  const fd = openSync(path, 'r');
  try {
    for (let size = 0; size <= limit; ) {
      const count = readSync(fd, bytes, size, bytes.length - size, null);
      if (count === 0) return bytes.subarray(0, size);
      size += count;
    }
    return undefined;
  } finally {
    closeSync(fd);
  }
}

/** The path free of links, or as given when it leads nowhere. */
export function realOrGiven(path: string): string {
  return orElse(path, () => realpathSync.native(path));
}

const MOST_REMEMBERED_NAMES = 100_000;
const namesOnDisk = new Map<string, Buffer>();

/** The bytes of an absolute path in which a name that is not UTF-8 was read with U+FFFD. */
export function onDisk(path: string): string | Buffer {
  if (!path.includes('\ufffd')) return path;
  const remembered = namesOnDisk.get(path);
  if (remembered && lstatSync(remembered, { throwIfNoEntry: false })) return remembered;
  if (namesOnDisk.size > MOST_REMEMBERED_NAMES) namesOnDisk.clear();
  const folder = Buffer.concat([Buffer.from(onDisk(dirname(path))), Buffer.from('/')]);
  const below = (name: Buffer): Buffer => Buffer.concat([folder, name]);
  if (!basename(path).includes('\ufffd')) return below(Buffer.from(basename(path)));
  for (const name of readdirSync(folder, 'buffer')) {
    if (!isUtf8(name)) namesOnDisk.set(join(dirname(path), name.toString()), below(name));
  }
  return namesOnDisk.get(path) ?? below(Buffer.from(basename(path)));
}
