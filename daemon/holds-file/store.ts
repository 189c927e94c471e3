// The holds file on disk. Whoever can write in the project chooses what is at its path, so no link is ever followed.
import { randomBytes } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { EXIT, errorCode, Failure, isFailure, messageOf } from '../../platform/failure.ts';
import { orElse } from '../../platform/system/facts.ts';
import { system } from '../../platform/system.ts';
import { escapeFalseSpaces, FILE_NAME, FOLDER, HOLDS_FILE, type HoldsDocument, MAX_FILE_BYTES } from './format.ts';
import { decodeHoldsFile, type HoldsSource, sourceOf } from './parse.ts';

const { O_RDONLY, O_NOFOLLOW, O_NONBLOCK, O_DIRECTORY } = fs.constants;
const FIXES: Record<string, string> = {
  EACCES: 'permission denied; correct its owner or mode',
  EROFS: 'the file system is read-only; use a writable checkout',
  ENOSPC: 'the disk is full; free some space',
};
const LIKE_THE_FOLDER = /^[._]?agency[-_ .]?holds?\s*$/i;
const LIKE_THE_FILE = /^\s*\.?holds?(?: ?\(\d\)| copy)?(?:\.(?:json[c5l]?|jsn|ya?ml|toml|txt))*[\s.]*$/i;
const LIKE_THE_FILE_AT_THE_ROOT = /^\.agency[-_]?hold[-_.\\]holds\.json$/i;

function unusable(path: string, problem: string): Failure {
  return new Failure(`${path} ${problem}`, EXIT.usage);
}

/** Hands `work` a path that stays with the folder even if its name is swapped meanwhile. */
function inFolder<T>(root: string, verb: 'read' | 'write', work: (folder: string, fd: number) => T): T | undefined {
  const path = join(root, FOLDER);
  let fd: number | undefined;
  try {
    const found = fs.lstatSync(path, { throwIfNoEntry: false });
    if (found?.isDirectory() === false) throw unusable(path, 'is a link or a file; replace it with a real folder');
    if (!found && verb === 'read') return undefined;
    if (!found) fs.mkdirSync(path);
    fd = fs.openSync(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
    return work(system.pathOfDescriptor(fd) ?? path, fd);
  } catch (error) {
    if (isFailure(error)) throw error;
    if (verb === 'read' && errorCode(error) === 'ENOENT') return undefined;
    const cause = FIXES[String(errorCode(error))] ?? messageOf(error);
    throw new Failure(`cannot ${verb} ${join(root, HOLDS_FILE)}: ${cause}`, EXIT.usage);
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}

function regularFile(folder: string, root: string): fs.Stats | undefined {
  const found = fs.lstatSync(join(folder, FILE_NAME), { throwIfNoEntry: false });
  if (!found || found.isFile()) return found;
  throw unusable(join(root, HOLDS_FILE), 'is a link or otherwise not a regular file; replace it with a real file');
}

/** Undefined only when there is no file. */
export function readHoldsText(root: string): string | undefined {
  const name = join(root, HOLDS_FILE);
  return inFolder(root, 'read', (folder) => {
    const found = regularFile(folder, root);
    if (!found) return undefined;
    if (found.size > MAX_FILE_BYTES) throw unusable(name, 'is over 8 MB; restore it from git');
    const flag = O_RDONLY | O_NOFOLLOW | O_NONBLOCK;
    return decodeHoldsFile(fs.readFileSync(join(folder, FILE_NAME), { flag: flag as never }), name);
  });
}

/** A file that was meant to be the holds file, as `holds.json.txt` or `.agency_hold/holds.json` is. */
function misnamedFile(root: string): string | undefined {
  const namesIn = (folder: string): string[] => {
    try {
      return fs.readdirSync(folder);
    } catch (error) {
      if (['ENOENT', 'ENOTDIR', 'EACCES'].includes(String(errorCode(error)))) return [];
      throw error;
    }
  };
  return namesIn(root).flatMap((name) => {
    if (LIKE_THE_FILE_AT_THE_ROOT.test(name)) return name;
    const inside = LIKE_THE_FOLDER.test(name) ? namesIn(join(root, name)) : [];
    return inside.filter((each) => LIKE_THE_FILE.test(each)).map((each) => `${name}/${each}`);
  })[0];
}

export function readHoldsFile(root: string): HoldsSource | undefined {
  const text = readHoldsText(root);
  if (text !== undefined) return sourceOf(text, join(root, HOLDS_FILE));
  const misnamed = misnamedFile(root);
  if (misnamed === undefined || misnamed === HOLDS_FILE) return undefined;
  throw unusable(join(root, misnamed), `holds nothing under that name; rename it to ${HOLDS_FILE}, or remove it`);
}

/** Changes whenever the file does. Undefined when that cannot be promised. */
export function fingerprintOf(root: string): string | undefined {
  return orElse(undefined, () => {
    const folder = fs.lstatSync(join(root, FOLDER), { throwIfNoEntry: false });
    if (folder?.isDirectory() === false) return undefined;
    const file = folder && fs.lstatSync(join(root, HOLDS_FILE), { throwIfNoEntry: false });
    if (!file) return misnamedFile(root) === undefined ? 'absent' : undefined;
    // A second write within the same tick of the file system's clock would look the same.
    const tickMs = file.ctimeMs % 1000 === 0 ? 2000 : 20;
    return Math.abs(Date.now() - file.ctimeMs) < tickMs ? undefined : `${file.ino} ${file.size} ${file.ctimeMs}`;
  });
}

export function folderIdentity(path: string): string | undefined {
  const found = fs.statSync(path, { throwIfNoEntry: false });
  return found && `${found.dev} ${found.ino} ${found.birthtimeMs}`;
}

/** Keeps the indentation and line ends that the file has, so that a diff shows only the change. */
function layOut(document: HoldsDocument, earlier = ''): string {
  const indent = /^[ \t]+(?=")/m.exec(earlier)?.[0] ?? 2;
  const text = `${escapeFalseSpaces(JSON.stringify(document, undefined, indent))}\n`;
  return earlier.includes('\r\n') ? text.replaceAll('\n', '\r\n') : text;
}

/** Replaces the file in one step: a reader sees the old one or the new one. */
export function writeHoldsFile(root: string, document: HoldsDocument): void {
  const text = layOut(document, readHoldsText(root));
  if (Buffer.byteLength(text) > MAX_FILE_BYTES) {
    throw unusable(join(root, HOLDS_FILE), 'would be over 8 MB; release the holds that are no longer needed');
  }
  inFolder(root, 'write', (folder, folderFd) => {
    const mode = regularFile(folder, root)?.mode;
    const draft = join(folder, `.${FILE_NAME}.${randomBytes(6).toString('hex')}`);
    try {
      fs.writeFileSync(draft, text, { flag: 'wx', flush: true });
      if (mode !== undefined) fs.chmodSync(draft, mode & 0o777);
      fs.renameSync(draft, join(folder, FILE_NAME));
      fs.fsyncSync(folderFd);
    } finally {
      fs.rmSync(draft, { force: true });
    }
  });
}
