// The files whose reading is held, as a walk through a folder would meet them.
import { join, relative } from 'node:path';
import picomatch from 'picomatch';
import { isWithin } from '../../platform/pure/paths.ts';
import { matcherOf, sieveOf } from '../effects/held-globs.ts';
import type { HeldPath } from '../holds/stored-hold.ts';
import { destination } from '../locations.ts';
import type { HoldSet } from '../match/hold-set.ts';
import type { Environment, Sweep, World } from '../types.ts';

const LONGEST_WALK_MS = 600;

/** What to do with one name: `take` it, `enter` it if it is a folder, or `skip` it with all below. */
type Choice = 'take' | 'enter' | 'skip';

/** Undefined if there was no time to finish. Links are not followed. */
function walk(start: string, world: World, choose: (path: string, isFolder: boolean) => Choice): string[] | undefined {
  const deadline = performance.now() + LONGEST_WALK_MS;
  const facts = world.lstat(start);
  const queue = facts ? [{ path: start, isFolder: facts.kind === 'folder' }] : [];
  const taken: string[] = [];
  for (const { path, isFolder } of queue) {
    const choice = choose(path, isFolder);
    if (choice === 'take') taken.push(path);
    if (choice !== 'enter' || !isFolder) continue;
    if (performance.now() > deadline) return undefined;
    for (const entry of world.readEntries(path) ?? [])
      queue.push({ path: `${path === '/' ? '' : path}/${entry.name}`, isFolder: entry.isDirectory() });
  }
  return taken;
}

/** The outermost files and folders that exist at or below `folder` and that the held path covers. */
export function heldBelow(
  folder: string,
  held: HeldPath,
  world: World,
  skips: (path: string, isFolder: boolean) => boolean = () => false,
): string[] | undefined {
  const start = isWithin(held.path, folder) ? held.path : isWithin(folder, held.path) ? folder : undefined;
  if (start === undefined) return [];
  const [sieve, isMatch] = [sieveOf([held]), matcherOf(held)];
  const isCovered = (path: string): boolean => {
    if (held.glob === undefined) return true;
    const names = path !== held.path && sieve.test(path) ? relative(held.path, path).split('/') : [];
    return names.some((_, at) => isMatch(names.slice(0, at + 1).join('/')));
  };
  const depth = /\*\*|\(/.test(held.glob ?? '') ? Infinity : join(held.path, held.glob ?? '').split('/').length;
  return walk(start, world, (path, isFolder) => {
    if (skips(path, isFolder)) return 'skip';
    if (isCovered(path)) return 'take';
    return isFolder && path.split('/').length < depth ? 'enter' : 'skip';
  });
}

/** Whether the sweep leaves out one name below its folder. As in ripgrep, a glob that takes a name wins over the rest. */
function skipperOf(
  sweep: Sweep,
  folder: string,
  env: Environment,
  world: World,
): (path: string, isFolder: boolean) => boolean {
  const globs = sweep.globs.flatMap((given) => {
    const glob = given.replace(/^!?(?:\.?\/)*|\/$/g, '');
    const options = { dot: true, nonegate: true, basename: !glob.includes('/') };
    return glob === '' ? [] : { takes: !given.startsWith('!'), isMatch: picomatch(glob, options) };
  });
  const takesOnlySome = !sweep.takesTheRest && globs.some(({ takes }) => takes);
  const query = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  let ignored: Set<string> | undefined;
  return (path, isFolder) => {
    const name = path.slice(folder === '/' ? 1 : folder.length + 1);
    if (name === '') return false;
    const glob = globs.findLast(({ isMatch }) => isMatch(name));
    if (glob) return !glob.takes;
    if ((takesOnlySome && !isFolder) || (sweep.skipsHidden && /(?:^|\/)\.[^/]*$/.test(name))) return true;
    if (!sweep.skipsIgnored) return false;
    ignored ??= new Set(world.git(query, folder, env)?.split('\0'));
    return ignored.has(isFolder ? `${name}/` : name);
  };
}

/** For each hold, a held file that the sweep would open. `path` is absent if the folder is too large to tell. */
export function heldInSweep(
  sweep: Sweep,
  env: Environment,
  { paths }: HoldSet,
  world: World,
): { holdId: string; path?: string }[] {
  const folder = destination(sweep.folder, world);
  const skips = skipperOf(sweep, folder, env, world);
  return paths.all.flatMap((held) => {
    if (held.kind !== 'read') return [];
    const names = isWithin(held.path, folder) ? relative(folder, held.path).split('/').slice(0, -1) : [];
    if (names.some((_, at) => skips(join(folder, ...names.slice(0, at + 1)), true))) return [];
    const { holdId } = held;
    const isOpened = (path: string, isFolder: boolean): Choice => {
      if (skips(path, isFolder)) return 'skip';
      return !isFolder && paths.hits({ operation: 'read', path, deep: false }).some((hit) => hit.holdId === holdId)
        ? 'take'
        : 'enter';
    };
    const outermost = heldBelow(folder, held, world, skips);
    for (const start of outermost ?? []) {
      const opened = walk(start, world, isOpened);
      if (opened?.length !== 0) return { holdId, path: opened?.[0] };
    }
    return outermost ? [] : { holdId };
  });
}

export function sweepReason({ folder }: Sweep, path: string | undefined): string {
  return path === undefined
    ? `${join(folder)} is too large to tell whether a file in it is held from reading`
    : `it would open ${path}, whose reading is held`;
}
