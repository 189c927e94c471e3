// Which file a program is, and what it may be known by: its names, its inode, its bytes.
import { createHash } from 'node:crypto';
import { basename, dirname, join, resolve } from 'node:path';
import { programCandidates } from '../../platform/pure/search-path.ts';
import { field, readJson, textField } from '../grammar/inputs.ts';
import type { HeldFile } from '../holds/stored-hold.ts';
import { absolute, destination, entryOf, MAX_LINK_HOPS } from '../locations.ts';
import type { FileFacts, World } from '../types.ts';

const MAX_SCRIPT_BYTES = 1 << 20;
const MAX_MARKED_LINES = 500;
const DISPATCHERS = /^(busybox|toybox|coreutils|rustup|mise|snap|volta-shim|ccache|aqua-proxy|proto-shim|tenv)$/;

export function findProgram(
  name: string,
  cwd: string | undefined,
  path: string | undefined,
  world: World,
): string | undefined {
  if (name.includes('/')) return absolute(name, cwd);
  return programCandidates(name, path, cwd).find((candidate) => {
    const facts = world.stat(candidate);
    return facts?.kind === 'file' && facts.mode & 0o111;
  });
}

/** The path's own name, then that of each link's target. */
export function linkNames(path: string, world: World): string[] {
  const names = [basename(path)];
  for (let at = path; names.length < MAX_LINK_HOPS; names.push(basename(at))) {
    const target = world.lstat(at)?.kind === 'link' ? world.readLink(at) : undefined;
    if (target === undefined) break;
    at = resolve(world.realPath(dirname(at)) ?? dirname(at), target);
  }
  return names;
}

/** The commands that an installed npm package gives this file as, such as `prisma` for its `build/index.js`. */
export function packageCommands(path: string, world: World): string[] {
  const folder = /^.*\/node_modules\/(?:@[^/]+\/)?[^/.][^/]*(?=\/)/.exec(path)?.[0];
  if (folder === undefined) return [];
  const manifest = readJson({ cwd: folder, world }, 'package.json');
  const bin = field(manifest, 'bin');
  const commands = typeof bin === 'string' ? { [basename(textField(manifest, 'name') ?? folder)]: bin } : (bin ?? {});
  return Object.entries(commands).flatMap(([name, file]) =>
    typeof file === 'string' && resolve(folder, file) === resolve(path) ? name : [],
  );
}

/** An inode's number is used again after a deletion; its birth time is not. */
export function lastingIdentity({ identity, bornMs }: FileFacts): string | undefined {
  return bornMs > 0 ? `${identity}:${bornMs}` : undefined;
}

/** A script's lines without comments, blank lines and indentation. */
export function codeOf(text: string): string[] {
  const lines = text.length > MAX_SCRIPT_BYTES ? [] : text.split('\n').map((line) => line.trim());
  return lines.filter((line) => line !== '' && !/^(#|\/\/)/.test(line));
}

export function essenceOf(code: readonly string[]): string | undefined {
  return code.length === 0 ? undefined : createHash('sha256').update(code.join('\n')).digest('hex');
}

/** Short digests, so that the journal does not get a script's text. */
export function lineMarks(code: readonly string[]): string[] {
  return code.length > MAX_MARKED_LINES
    ? []
    : code.map((line) => createHash('sha256').update(line).digest('base64').slice(0, 8));
}

export function isText(path: string, world: World): boolean {
  return world.readStart(path)?.includes('\0') === false;
}

export function codeOfFile(path: string, world: World): string[] {
  const isSmallText = (world.stat(path)?.size ?? Infinity) <= MAX_SCRIPT_BYTES && isText(path, world);
  const text = isSmallText ? world.readText(path) : undefined;
  return text === undefined ? [] : codeOf(text);
}

export function describeFile(given: string, world: World): HeldFile {
  const path = destination(given, world);
  const entry = entryOf(given, world);
  const file: HeldFile = entry === path ? { path } : { path, entry };
  const facts = world.stat(path);
  if (facts?.kind !== 'file') return file;
  const digest = facts.size > 0 ? world.digest(path) : undefined;
  return { ...file, identity: lastingIdentity(facts), size: facts.size, digest };
}

/** A world that remembers gives one listing many times, and the holds of a batch mostly name the same few programs. */
const multiCallsIn = new WeakMap<string[], Map<string, boolean>>();

/** Whether other programs beside it have the same bytes, so that only the name says which one runs. */
export function isMultiCall(given: string, file: HeldFile, world: World): boolean {
  if (DISPATCHERS.test(basename(file.path))) return true;
  if (file.digest === undefined) return false;
  const [folder, name] = [dirname(given), basename(given)];
  const stem = (each: string): string => each.replace(/[-.\d]+$/, '');
  const isTwin = (other: string): boolean => {
    if (stem(other) === stem(name) || other.startsWith(`${name}-`)) return false;
    const sibling = join(folder, other);
    if (world.stat(sibling)?.size !== file.size || world.digest(sibling) !== file.digest) return false;
    // A link to it, or the file that it links to, is one program under two names.
    return !linkNames(sibling, world).includes(name) && !linkNames(given, world).includes(other);
  };
  const others = world.readFolder(folder) ?? [];
  const known = multiCallsIn.get(others) ?? new Map<string, boolean>();
  const answer = known.get(name) ?? others.some(isTwin);
  multiCallsIn.set(others, known.set(name, answer));
  return answer;
}
