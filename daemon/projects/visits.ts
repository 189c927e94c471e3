// Which projects a command acts in or on.
import { lstatSync, readdirSync } from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { realOrGiven } from '../../platform/files.ts';
import { orElse } from '../../platform/system/facts.ts';
import type { Reached } from '../../policy/types.ts';
import { HOLDS_FILE } from '../holds-file/format.ts';
import { gitFolderOf, type WorkingTree } from '../project.ts';
import type { Projects } from './projects.ts';

const MOST_FOLDERS_SEARCHED = 2000;
const SEARCH_DEPTH = 2;

const factsOf = (path: string): ReturnType<typeof lstatSync> =>
  orElse(undefined, () => lstatSync(path, { throwIfNoEntry: false }));

/** The place of each path that is reached. A path that tells nothing is left out, and so are files unless `withFiles`. */
export function placesReached(
  { folders, named }: Reached,
  projects: Projects,
  withFiles: boolean,
): Map<string, WorkingTree> {
  const byFolder = new Map<string, WorkingTree>();
  const placeOf = (folder: string): WorkingTree => {
    const place = byFolder.get(folder) ?? projects.placeOf(folder);
    byFolder.set(folder, place);
    return place;
  };
  const places = new Map(folders.map((folder) => [folder, placeOf(folder)]));
  for (const path of named) {
    const real = factsOf(path) && realOrGiven(path);
    const isFolder = real !== undefined && factsOf(real)?.isDirectory();
    if (!isFolder && !withFiles) continue;
    let folder = real && isFolder ? real : dirname(real ?? path);
    // A word such as a URL or `origin/main` is below no folder but the one at hand.
    while (!real && !byFolder.has(folder) && !factsOf(folder)) folder = dirname(folder);
    const place = placeOf(folder);
    // Programs and their settings live in HOME's dot folders, and using them is no work on HOME.
    const isTooling = /(^|\/)\.[^./]/.test(relative(place.root, real ?? resolve(path))) && !gitFolderOf(place.project);
    if (!isTooling) places.set(path, place);
  }
  return places;
}

/** Anyone may leave a holds file in a shared folder such as /tmp, so outside a repository only this user's counts. */
export function isProjectsHoldsFile(folder: string): boolean {
  return gitFolderOf(folder) !== undefined || factsOf(join(folder, HOLDS_FILE))?.uid === process.getuid?.();
}

/** This user's projects just below a folder that have a holds file. A deeper one is met when a command goes there. */
export function holdsFilesBelow(top: string): string[] {
  const found: string[] = [];
  const queue = [{ folder: top, depth: 0 }];
  for (const { folder, depth } of queue) {
    if (depth > 0 && factsOf(join(folder, HOLDS_FILE))?.uid === process.getuid?.()) found.push(folder);
    if (depth === SEARCH_DEPTH || factsOf(join(folder, '.git'))) continue;
    for (const entry of orElse([], () => readdirSync(folder, { withFileTypes: true }))) {
      const isWorthALook = entry.isDirectory() && !entry.name.startsWith('.') && queue.length < MOST_FOLDERS_SEARCHED;
      if (isWorthALook) queue.push({ folder: join(folder, entry.name), depth: depth + 1 });
    }
  }
  return found;
}
