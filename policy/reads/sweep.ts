// The files whose reading is held, as a walk through a folder would meet them.

import picomatch from 'picomatch';
import { isWithin, parentsOf } from '../../platform/pure/paths.ts';
import { depthOf, sieveOf } from '../effects/held-globs.ts';
import { isAtOrBelow, isExceptedPath } from '../exceptions/paths.ts';
import type { HeldPath, WithHold } from '../holds/stored-hold.ts';
import { destination, entriesIn } from '../locations.ts';
import type { Finding } from '../match/finding.ts';
import type { MatchContext } from '../match/hold-set.ts';
import { Multimap } from '../match/multimap.ts';
import type { Environment, Sweep, World } from '../types.ts';

type Held = WithHold<HeldPath>;
type Skips = (path: string, isFolder: boolean) => boolean;

/** A held file or folder. `path` is absent where the walk had no time to finish. */
export interface Met {
  held: Held;
  path?: string;
}

/** It has an empty step before each folder that is read, at which its caller may pause. */
type Steps = Generator<Met | undefined>;

/** A search that is refused can be narrowed, which a container's mount often cannot. */
const LONGEST_WALK_MS = { sweep: 2000, mount: 10_000 };

/** One walk serves all the holds that start at one folder. Links are not followed. */
function* walk(start: string, all: Held[], world: World, skips: Skips | undefined, deadline: number): Steps {
  const sieve = sieveOf(all);
  const mostNames = Math.max(...all.map((held) => held.path.split('/').length + depthOf(held)));
  const facts = world.lstat(start);
  const queue = facts ? [{ path: start, isFolder: facts.kind === 'folder' }] : [];
  for (const { path, isFolder } of queue) {
    if (skips?.(path, isFolder)) continue;
    const covers = (held: Held): boolean => isAtOrBelow(path, held) && !isExceptedPath(held, path);
    const covering = sieve.test(path) ? all.filter(covers) : [];
    const isWhole = !isFolder || (!skips && covering.some(({ exceptions }) => !exceptions?.paths.length));
    if (isWhole) yield* covering.map((held) => ({ held, path }));
    const mayHaveMore = covering.length > 0 || path.split('/').length < mostNames;
    if (isWhole || !mayHaveMore) continue;
    if (performance.now() > deadline) return yield* all.map((held) => ({ held }));
    yield undefined;
    for (const entry of entriesIn(path, world)) queue.push(entry);
  }
}

/** What exists at or below `folder` and may not be read. Without `skips`, a folder that is held whole stands for all in it. */
export function* heldBelow(folder: string, paths: Held[], world: World, skips?: Skips): Steps {
  const deadline = performance.now() + LONGEST_WALK_MS[skips ? 'sweep' : 'mount'];
  const byStart = new Multimap<string, Held>();
  for (const held of paths.filter(({ kind }) => kind === 'read')) {
    if (isWithin(held.path, folder)) byStart.add(held.path, held);
    else if (isWithin(folder, held.path)) byStart.add(folder, held);
  }
  for (const [start, all] of byStart) {
    const isCutOff = parentsOf(start).some((above) => isWithin(above, folder) && skips?.(above, true));
    if (!isCutOff) yield* walk(start, all, world, skips, deadline);
  }
}

/** Whether the sweep leaves out one name below its folder. As in ripgrep, a glob that takes a name wins over the rest. */
function skipperOf(sweep: Sweep, folder: string, env: Environment, world: World): Skips {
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

/** For each hold: a held file that the sweep would open, or that the folder is too large to tell. */
export function heldInSweep(sweep: Sweep, env: Environment, { set, world }: MatchContext): Finding[] {
  const folder = destination(sweep.folder, world);
  const tooLarge = `${sweep.folder} is too large to tell whether a file in it is held from reading`;
  const byHold = new Map<string, string>();
  for (const met of heldBelow(folder, set.paths.all, world, skipperOf(sweep, folder, env, world)))
    if (met && !byHold.has(met.held.holdId))
      byHold.set(met.held.holdId, met.path ? `it would open ${met.path}, whose reading is held` : tooLarge);
  return [...byHold].map(([holdId, why]) => ({ holdId, result: 'unknown word', why }));
}
