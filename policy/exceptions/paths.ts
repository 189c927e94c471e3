// The paths that a hold's exceptions leave free. Every path here is absolute and free of links.
import { basename, dirname } from 'node:path';
import { isWithin, parentsOf } from '../../platform/pure/paths.ts';
import { fitsGlob } from '../effects/held-globs.ts';
import type { ExceptedPath, Exceptions, HeldPath } from '../holds/stored-hold.ts';

type Excepting<T = unknown> = T & { exceptions?: Exceptions };

/** Whether the path is the named one or below it. With a glob: whether it is a match or below one. */
export function isAtOrBelow(path: string, named: ExceptedPath): boolean {
  return isWithin(path, named.path) && (named.glob === undefined || fitsGlob(path, named));
}

/** The nearer of the two counts, so a folder that is held inside an excepted one stays held. */
function applyingTo({ path, exceptions }: Excepting<{ path?: string }>): ExceptedPath[] {
  const isAbove = (each: ExceptedPath): boolean =>
    each.glob === undefined && path !== undefined && path !== each.path && isWithin(path, each.path);
  return exceptions?.paths.filter((each) => !isAbove(each)) ?? [];
}

export function isExceptedPath(held: Excepting<{ path?: string }>, path: string): boolean {
  return held.exceptions !== undefined && applyingTo(held).some((each) => isAtOrBelow(path, each));
}

/** Whether the path is a folder on the way to an excepted one, which may be made so that the exception can be used. */
export function leadsToExcepted(held: Excepting<HeldPath>, path: string): boolean {
  return applyingTo(held).some((each) => each.glob === undefined && isWithin(each.path, path));
}

/**
 * For `Watch`: a held folder without its excepted parts, so that the gate asks nothing about work in those. Undefined
 * if it has none. Each folder on the way to them is watched but for the names that lead on.
 */
export function watchedAround(held: Excepting<HeldPath>): string[] | undefined {
  const isPlain = ({ path, glob }: ExceptedPath): boolean =>
    glob === undefined && isWithin(path, held.path) && path !== held.path && !path.includes('|');
  const free = held.glob === undefined ? applyingTo(held).filter(isPlain) : [];
  const leading = new Map<string, Set<string>>();
  for (const step of free.flatMap(({ path }) => [path, ...parentsOf(path)])) {
    const folder = dirname(step);
    if (step === held.path || !isWithin(step, held.path) || free.some(({ path }) => isWithin(folder, path))) continue;
    leading.set(folder, (leading.get(folder) ?? new Set<string>()).add(basename(step)));
  }
  return leading.size > 0 ? [...leading].map(([folder, names]) => `${folder}//!(${[...names].join('|')})`) : undefined;
}
