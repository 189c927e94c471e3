import type { CompiledHold } from '../../model/hold.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import type { ExceptedPath, HeldPath, StoredHold } from '../holds/stored-hold.ts';

/** The nearest, since a worktree may lie inside another. */
export function treeAround(path: string, trees: readonly string[]): string | undefined {
  return trees.filter((tree) => isWithin(path, tree)).sort((a, b) => b.length - a.length)[0];
}

/**
 * A held path in `placedIn`, the working tree in which it was given, is held in each of the project's trees. One in
 * another tree singles that tree out, and git's own folder is in only one. An excepted path goes with the held ones,
 * but a hold on all around a worktree excepts only the one that the actor works in.
 */
export function inEveryTree(
  compiled: CompiledHold,
  trees: readonly string[],
  placedIn: string,
  actsIn = placedIn,
): CompiledHold {
  const { paths, exceptions } = compiled as Partial<StoredHold>;
  if (trees.length < 2 || !paths) return compiled;
  const spread = (held: HeldPath): HeldPath[] => {
    const own = held.kind === 'change' || held.kind === 'read' ? treeAround(held.path, trees) : undefined;
    if (own === undefined || isWithin(held.path, `${own}/.git`)) return [held];
    if (own !== placedIn && trees.includes(placedIn)) return [held];
    return trees.map((tree) => ({ ...held, path: tree + held.path.slice(own.length) }));
  };
  const isFence = paths.some((held) => 'isFence' in held);
  const freeIn = isFence ? [trees.includes(actsIn) ? actsIn : placedIn] : trees;
  const follow = (excepted: ExceptedPath): ExceptedPath[] =>
    treeAround(excepted.path, trees) !== placedIn || isWithin(excepted.path, `${placedIn}/.git`)
      ? [excepted]
      : freeIn.map((tree) => ({ ...excepted, path: tree + excepted.path.slice(placedIn.length) }));
  const free = exceptions && { ...exceptions, paths: exceptions.paths.flatMap(follow) };
  return { ...compiled, paths: paths.flatMap(spread), exceptions: free } as StoredHold;
}
