import { basename, dirname, isAbsolute, join, normalize, resolve } from 'node:path';
import type { World } from './types.ts';

type Listing = { paths: string[]; complete: boolean };

export const MAX_LINK_HOPS = 40;
/** Twice the kernel's limit on a path, since a relative one is joined to its working folder. */
const LONGEST_PATH = 8192;

/** Leaves `..` in place, since only the kernel knows where it leads after a link. */
export function absolute(path: string, cwd: string | undefined): string | undefined {
  if (isAbsolute(path)) return path;
  return cwd === undefined ? undefined : `${cwd}/${path}`;
}

/** Where the kernel would arrive, whether or not anything is there yet. */
export function destination(path: string, world: World, hops = 0): string {
  if (path.length > LONGEST_PATH) return normalize(path).slice(0, LONGEST_PATH);
  const real = world.realPath(path);
  if (real !== undefined || path === '/') return real ?? path;
  const entry = join(destination(dirname(path), world, hops), basename(path));
  const target = hops < MAX_LINK_HOPS && world.lstat(entry)?.kind === 'link' ? world.readLink(entry) : undefined;
  return target === undefined ? entry : destination(resolve(dirname(entry), target), world, hops + 1);
}

/** The directory entry itself: a link at the end is not followed. */
export function entryOf(path: string, world: World): string {
  return join(destination(dirname(path), world), basename(path));
}

/** What is in a folder. A link is no folder. */
export function entriesIn(folder: string, world: World): { path: string; isFolder: boolean }[] {
  const start = folder === '/' ? folder : `${folder}/`;
  return (world.readEntries(folder) ?? []).map((entry) => ({
    path: start + entry.name,
    isFolder: entry.isDirectory(),
  }));
}

/** Up to `limit` paths below a folder, shallowest first, without the names that are `skipped`. Links are not followed. */
export function listBelow(folder: string, world: World, limit: number, skipped?: RegExp): Listing {
  const paths: string[] = [];
  for (let at: string | undefined = folder, next = 0; at !== undefined; at = paths[next++]) {
    if (world.lstat(at)?.kind !== 'folder') continue;
    for (const name of world.readFolder(at) ?? []) {
      if (paths.length >= limit) return { paths, complete: false };
      if (!skipped?.test(name)) paths.push(join(at, name));
    }
  }
  return { paths, complete: true };
}

/** Devices and the kernel's own views, which no hold infers. */
export function isPseudoFile(path: string): boolean {
  return /^\/(dev\/(null|zero|full|u?random|tty|std(in|out|err)|(fd|pts|tcp|udp)\/.*)|proc\/.*)$/.test(path);
}

export function isFullFolder(path: string, world: World): boolean {
  return world.lstat(path)?.kind === 'folder' && (world.readFolder(path)?.length ?? 0) > 0;
}
