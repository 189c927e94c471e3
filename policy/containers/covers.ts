// How a container's mounts must change so that it cannot change a held path. A read-only mount covers the path, and
// each folder above it is mounted on itself, since the kernel renames no mount point.

import { basename, join, relative } from 'node:path';
import { isWithin } from '../../platform/pure/paths.ts';
import { fitsGlob, mayMatchBelow } from '../effects/held-globs.ts';
import { showPath } from '../effects/held-paths.ts';
import { isExceptedPath } from '../exceptions/paths.ts';
import type { HeldPath, WithHold } from '../holds/stored-hold.ts';
import { destination, listBelow } from '../locations.ts';
import type { Container, Mount } from '../messages/kinds.ts';
import type { World } from '../types.ts';

export type Bind = Required<Mount>;

/** One way in which a container could change one held path. */
export interface Exposure {
  holdId: string;
  step?: number;
  why: string;
  /** The mounts that would close it, each in the place of any with its target. Absent if none would. */
  covers?: Bind[];
}

const NARROW = 'make this mount read-only, or mount only the folders that the container writes';
const MOST_NAMES = 20_000;

type Remedy = Bind[] | { obstacle: string };

/** The mounts of this machine's files, each with the path that the kernel would reach. */
export function bindsOf({ mounts }: Container, world: World): Bind[] {
  return mounts.flatMap(({ source, ...rest }) =>
    source === undefined ? [] : { ...rest, source: destination(source, world) },
  );
}

/** The mount through which a container reaches `target`, narrowed to that path. */
export function mountAround(target: string, mounts: Mount[]): Mount | undefined {
  const above = mounts.filter((mount) => isWithin(target, mount.target));
  const [nearest] = above.sort((one, other) => other.target.length - one.target.length);
  const source = nearest?.source && join(nearest.source, relative(nearest.target, target));
  return nearest && { source, target, isReadOnly: nearest.isReadOnly };
}

/** Whether the glob may match the path, or something above or below it. */
function meetsGlob(held: HeldPath, path: string, world: World): boolean {
  return fitsGlob(path, held) || (world.lstat(path)?.kind !== 'file' && mayMatchBelow(path, held));
}

function reaches({ source }: Bind, held: HeldPath, world: World): boolean {
  if (isExceptedPath(held, source)) return false;
  // What is not there cannot be removed, and has no mode.
  const isAboutExisting = held.kind === 'removal' || held.kind === 'mode';
  if (isAboutExisting && !world.lstat(held.path)) return false;
  if (isWithin(held.path, source)) return true;
  if (!isWithin(source, held.path)) return false;
  if (held.glob !== undefined) return meetsGlob(held, source, world);
  if (held.kind === 'mode') return held.deep;
  if (held.kind !== 'removal') return true;
  if (held.spares !== undefined && isWithin(source, held.spares)) return false;
  return held.bornBeforeMs !== undefined || held.names.includes(relative(held.path, source));
}

/** Each path from below the bind's source down to `path`, mounted on itself, as far as no other mount takes over. */
export function pinsDownTo(path: string, { source, target }: Bind, mounts: Mount[]): Bind[] {
  const pins: Bind[] = [];
  for (const name of relative(source, path).split('/')) {
    [source, target] = [join(source, name), join(target, name)];
    // That mount is examined in its own turn.
    if (mounts.some((mount) => mount.target === target)) break;
    pins.push({ source, target, isReadOnly: false });
  }
  return pins;
}

/** For a mount that reaches the held path. Empty if the path is safe from it as it is. */
function remedyFor(bind: Bind, held: HeldPath, { mounts, isPrivileged }: Container, world: World): Remedy {
  const isInside = isWithin(bind.source, held.path);
  if (isPrivileged) return { obstacle: 'a privileged container can undo a read-only mount; drop that privilege' };
  if (isInside && !world.lstat(bind.source))
    return { obstacle: 'the engine would make that folder; leave this mount out' };
  if (bind.isReadOnly) return [];
  if (held.glob !== undefined) return { obstacle: `no mount can cover a pattern; ${NARROW}` };
  const isOnlyRemoval = held.kind === 'removal' && world.lstat(isInside ? bind.source : held.path)?.kind === 'file';
  if (isInside) return isOnlyRemoval ? [] : [{ ...bind, isReadOnly: true }];
  if (!world.lstat(held.path)) return { obstacle: `no mount can cover a path that does not exist yet; ${NARROW}` };
  const pins = pinsDownTo(held.path, bind, mounts);
  const link = pins.find(({ source }) => world.lstat(source)?.kind === 'link');
  if (link) return { obstacle: `no mount can cover the link ${basename(link.source)}; ${NARROW}` };
  return pins.map((pin) => ({ ...pin, isReadOnly: pin.source === held.path && !isOnlyRemoval }));
}

/** With a writable mount over each excepted path that the last of these covers makes read-only. */
function withExcepted(covers: Bind[], held: WithHold<HeldPath>, { mounts }: Container, world: World): Bind[] {
  const cover = covers.at(-1);
  if (!cover?.isReadOnly) return covers;
  const free = (held.exceptions?.paths ?? []).flatMap(({ path, glob }): Bind | [] => {
    if (glob !== undefined || !isWithin(path, cover.source) || !isExceptedPath(held, path)) return [];
    const target = join(cover.target, relative(cover.source, path));
    const isTakenOver = mounts.some((mount) => isWithin(target, mount.target) && !isWithin(cover.target, mount.target));
    return isTakenOver || world.realPath(path) !== path ? [] : { source: path, target, isReadOnly: false };
  });
  return [...covers, ...free];
}

/** The mount's other names for a held file. Undefined if it has too many files to tell. */
export function hardLinksIn(
  { source, isReadOnly }: Bind,
  held: WithHold<HeldPath>,
  world: World,
): WithHold<HeldPath>[] | undefined {
  const facts = isReadOnly || held.kind === 'removal' ? undefined : world.lstat(held.path);
  if (facts?.kind !== 'file' || facts.links < 2) return [];
  const { paths, complete } = listBelow(source, world, MOST_NAMES);
  const names = [source, ...paths].filter((path) => world.lstat(path)?.identity === facts.identity);
  if (!complete && names.length < facts.links) return undefined;
  return names.filter((path) => path !== held.path).map((path) => ({ ...held, path }));
}

export function exposuresOf(container: Container, paths: WithHold<HeldPath>[], world: World): Exposure[] {
  const exposure = (bind: Bind, held: WithHold<HeldPath>, remedy: Remedy): Exposure[] => {
    const { holdId, step } = held;
    const why = `the container could change ${showPath(held)} through its mount ${bind.source}:${bind.target}`;
    if ('obstacle' in remedy) return [{ holdId, step, why: `${why}, and ${remedy.obstacle}` }];
    return remedy.length > 0 ? [{ holdId, step, why, covers: withExcepted(remedy, held, container, world) }] : [];
  };
  return bindsOf(container, world).flatMap((bind) =>
    paths.flatMap((held) => {
      if (held.kind === 'read') return [];
      const links = hardLinksIn(bind, held, world);
      if (!links) return exposure(bind, held, { obstacle: `it may have another name there; ${NARROW}` });
      return [held, ...links]
        .filter((each) => reaches(bind, each, world))
        .flatMap((each) => exposure(bind, each, remedyFor(bind, each, container, world)));
    }),
  );
}

/** The mounts that close these exposures, parents first. */
export function coversOf(exposures: Exposure[]): Bind[] {
  const all = exposures.flatMap(({ covers = [] }) => covers);
  const isBelow = (bind: Bind, { source, target }: Bind): boolean =>
    isWithin(bind.target, target) && bind.source === join(source, relative(target, bind.target));
  // A writable mount below a read-only one would open that part again, which only that hold's own exception may.
  const isCovered = (bind: Bind): boolean =>
    exposures.some(({ covers = [] }) => {
      const nearest = covers.findLast((cover) => isBelow(bind, cover));
      return nearest?.isReadOnly && (bind.target !== nearest.target || !bind.isReadOnly);
    });
  const byTarget = new Map(all.filter((bind) => !isCovered(bind)).map((bind) => [bind.target, bind]));
  return [...byTarget.values()].sort((one, other) => one.target.length - other.target.length);
}

export function withCovers(container: Container, covers: Bind[]): Container {
  const kept = container.mounts.filter(({ target }) => !covers.some((cover) => cover.target === target));
  return { ...container, mounts: [...kept, ...covers] };
}

/**
 * What a copy to `path` in the container can write. Podman copies into a stopped container through this machine's own
 * folders, where no mount covers another.
 */
export function reachOfCopy(container: Container, path: string, isRunning: boolean): Container {
  const to = join('/', path);
  const around = mountAround(to, container.mounts);
  const below = container.mounts.filter(({ target }) => target !== to && isWithin(target, to));
  const mounts = [...(around ? [around] : []), ...below].filter(({ isReadOnly }) => isRunning || !isReadOnly);
  return { name: container.name, mounts, isPrivileged: false };
}

/**
 * When a covered path is replaced from outside, as an editor does, the kernel drops its mount, and the engine still
 * lists it. `table` is the text of the container's /proc/PID/mountinfo.
 */
export function stillMounted(container: Container, table: string): Container {
  const unescaped = (text: string): string =>
    text.replace(/\\([0-7]{3})/g, (_, code) => String.fromCharCode(Number.parseInt(code, 8)));
  const points = new Set(table.split('\n').flatMap((line) => line.split(' ').slice(4, 5).map(unescaped)));
  // A target that leads through a link of the image is listed under another path, and so is all below it.
  const listed = container.mounts.filter(({ target }) => points.has(target));
  const isDropped = ({ target }: Mount): boolean =>
    !points.has(target) && listed.some((above) => isWithin(target, above.target));
  return { ...container, mounts: container.mounts.filter((mount) => !isDropped(mount)) };
}
