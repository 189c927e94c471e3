// How a container's mounts must change so that it cannot read a held path. A mask is mounted over the path: a note for
// a file, and for a folder a folder with only that note. The folders above it are pinned as for any cover.
import { join } from 'node:path';
import { isWithin } from '../../platform/pure/paths.ts';
import { showPath } from '../effects/held-paths.ts';
import { isAtOrBelow } from '../exceptions/paths.ts';
import type { HeldPath, WithHold } from '../holds/stored-hold.ts';
import type { Container, Mount } from '../messages/kinds.ts';
import { heldBelow, type Met } from '../reads/sweep.ts';
import type { World } from '../types.ts';
import { type Bind, bindsOf, type Exposure, hardLinksIn, mountAround, pinsDownTo } from './covers.ts';

const NARROW = 'mount only the folders that the container needs';
const FOLDER = 'mask';
const NOTE = 'HELD';

export function masksIn(stateFolder: string): { folder: string; file: string } {
  return { folder: join(stateFolder, FOLDER), file: join(stateFolder, FOLDER, NOTE) };
}

const isMask = ({ source }: Mount, stateFolder: string): boolean =>
  source !== undefined && isWithin(source, masksIn(stateFolder).folder);

/** The path of this machine that a mount hides, if it is a mask. */
export function maskedBy(mount: Mount, mounts: Mount[], stateFolder: string): string | undefined {
  const others = mounts.filter(({ target }) => target !== mount.target);
  return isMask(mount, stateFolder) ? mountAround(mount.target, others)?.source : undefined;
}

/** Podman copies from a stopped container through this machine's own folders, where no mask is. */
export function unmasked(container: Container, stateFolder: string): Container {
  return { ...container, mounts: container.mounts.filter((mount) => !isMask(mount, stateFolder)) };
}

/** What the mount has of the held paths. Only for a hold or folder that has not been searched is there a walk. */
function heldIn({ source }: Bind, { searched }: Container, reads: WithHold<HeldPath>[], world: World): Met[] {
  const folder = searched?.folders.find((each) => isWithin(source, each));
  const known = folder === undefined ? [] : reads.filter(({ holdId }) => searched?.holdIds.includes(holdId));
  const found = (searched?.finds ?? []).flatMap((find): Met | [] => {
    const { holdId, path } = find;
    const held = known.find((each) => each.holdId === holdId && (path === undefined || isAtOrBelow(path, each)));
    if (!held || find.folder !== folder) return [];
    if (path === undefined || isWithin(path, source)) return { held, path };
    return isWithin(source, path) ? { held, path: source } : [];
  });
  const others = reads.filter((held) => !known.includes(held));
  return [...found, ...[...heldBelow(source, others, world)].flatMap((met) => met ?? [])];
}

/** `mask` is the last of `covers`. */
type Masking = Exposure & { mask?: Bind };

export function readExposuresOf(
  container: Container,
  paths: WithHold<HeldPath>[],
  stateFolder: string,
  world: World,
): Masking[] {
  const masks = masksIn(stateFolder);
  const exposure = (bind: Bind, { held, path }: Met): Masking | [] => {
    const found = (why: string): Masking => ({ holdId: held.holdId, step: held.step, why });
    const through = `through its mount ${bind.source}:${bind.target}`;
    if (path === undefined)
      return found(`the container may read ${showPath(held)} ${through}, which is too large to search; ${NARROW}`);
    const why = `the container could read ${path} ${through}`;
    const kind = world.lstat(path)?.kind;
    // What a link leads to is held, and is masked where it is.
    if (kind === 'link') return [];
    if (path === bind.source) return found(`${why}; leave that out`);
    if (container.isPrivileged) return found(`${why}, and a privileged container can undo a mask; drop that privilege`);
    const pins = pinsDownTo(path, bind, container.mounts);
    const last = pins.pop();
    // Another mount takes over on the way to it.
    if (last?.source !== path) return [];
    const mask = { source: kind === 'folder' ? masks.folder : masks.file, target: last.target, isReadOnly: true };
    return { ...found(why), covers: [...(bind.isReadOnly ? [] : pins), mask], mask };
  };
  const otherNames = (bind: Bind, held: WithHold<HeldPath>): Met[] =>
    hardLinksIn({ ...bind, isReadOnly: false }, held, world)?.map(({ path }) => ({ held, path })) ?? [{ held }];
  const reads = paths.filter(({ kind }) => kind === 'read');
  return bindsOf(container, world).flatMap((bind) =>
    [...heldIn(bind, container, reads, world), ...reads.flatMap((held) => otherNames(bind, held))].flatMap((met) =>
      exposure(bind, met),
    ),
  );
}

/** A mask takes the place of every other cover at or below it. Parents come first. */
export function withMasks(covers: Bind[], maskings: Masking[]): Bind[] {
  const all = new Map(maskings.flatMap(({ mask }) => (mask ? [[mask.target, mask] as const] : [])));
  const masks = [...all.values()];
  const outermost = masks.filter((one) => !masks.some((other) => other !== one && isWithin(one.target, other.target)));
  const others = covers.filter(({ target }) => !outermost.some((mask) => isWithin(target, mask.target)));
  return [...others, ...outermost].sort((one, other) => one.target.length - other.target.length);
}
