// A push to a remote that is a folder changes files there, whichever program makes it. A change to those files is
// judged by what it does to the refs, so packing them, as `git gc` does, is no push.

import { posix } from 'node:path';
import { exceptedActions, isOnActions, withoutActions } from '../exceptions/actions.ts';
import type { Action } from '../grammar/action.ts';
import { closest, compareActions } from '../grammar/compare.ts';
import { placeOfUrl } from '../grammar/repository-urls.ts';
import { findUp, named } from '../grammar/targets.ts';
import type { HeldCommand } from '../holds/stored-hold.ts';
import type { Held } from '../match/command-index.ts';
import type { Finding } from '../match/finding.ts';
import { pushesOf, type RefUpdate } from '../programs/forges/ref-updates.ts';
import type { Environment, Layer, World } from '../types.ts';

const NO_REF = '0';
const PACKED = 'packed-refs';
const PUSHED = /^refs\/(?:heads|tags)\/.*(?<!\.lock)$/s;

/** As git's words name a remote that is a folder. */
const placeOf = (gitFolder: string): string => gitFolder.replace(/\/\.git$/, '');

/** The git folders that a held command's pushes go to. With no remote named, those of all the project's remotes. */
export function remoteFoldersOf(actions: Action[], cwd: string | undefined, env: Environment, world: World): string[] {
  const pushes = actions.filter(({ family, verb }) => family === 'git' && verb === 'push');
  const top = pushes.length > 0 && cwd !== undefined ? findUp(world, cwd, '.git') : undefined;
  const configured = (): string[] => {
    const rows = top && world.git(['config', '--get-regexp', '^remote\\..*url$'], top, env);
    const local = (path: string): string => posix.resolve(String(top), path.replace(/^~(?=\/)/, env.HOME ?? '~'));
    return (rows?.match(/(?<=^\S+ ).+/gm) ?? []).flatMap((url) => placeOfUrl(url, () => undefined, local) ?? []);
  };
  const places = pushes.flatMap(
    ({ targets }) => targets.remote?.flatMap((each) => (each.kind === 'name' ? each.value : [])) ?? configured(),
  );
  const folders = places.flatMap((place) => {
    const ends = place.startsWith('/') ? ['/.git', '', '.git/.git', '.git'] : [];
    const end = ends.find((each) => world.stat(`${place}${each}/HEAD`));
    return (end !== undefined && world.realPath(place + end)) || [];
  });
  // In the project's own repository, every commit changes a ref.
  return [...new Set(folders)].filter((folder) => placeOf(folder) !== top);
}

export function watchedRefs(commands: HeldCommand[]): string[] {
  const folders = new Set(commands.flatMap(({ remoteFolders = [] }) => remoteFolders));
  return [...folders].flatMap((folder) => [`${folder}/refs`, `${folder}/${PACKED}`]);
}

function packedRefs(text: string | undefined): Map<string, string> {
  const rows = [...(text?.matchAll(/^([\da-f]+) (.+)$/gm) ?? [])];
  return new Map(rows.flatMap(([, id, ref]) => (id && ref ? [[ref, id] as const] : [])));
}

function updatesOf({ operation, path, from }: Layer<'file'>, folder: string, world: World): RefUpdate[] {
  const name = path.slice(folder.length + 1);
  if (!path.startsWith(`${folder}/`) || (name !== PACKED && !PUSHED.test(name))) return [];
  if (operation === 'mode' || operation === 'link' || world.lstat(path)?.kind === 'folder') return [];
  const isRemoval = operation === 'delete' || operation === 'rename-from';
  // A writer puts the new text in a lock file, and then renames or links that into place.
  const text = isRemoval ? '' : world.readText(from ?? `${path}.lock`);
  const packed = packedRefs(world.readText(`${folder}/${PACKED}`));
  if (name === PACKED) {
    const next = packedRefs(text);
    return [...new Set([...packed.keys(), ...next.keys()])].flatMap((ref) => {
      const [from, to] = [packed.get(ref) ?? NO_REF, text === undefined ? text : (next.get(ref) ?? NO_REF)];
      return from !== to && PUSHED.test(ref) && !world.lstat(`${folder}/${ref}`) ? { ref, from, to } : [];
    });
  }
  const idIn = (content: string | undefined): string | undefined => /^[\da-f]{40,64}\b/.exec(String(content))?.[0];
  const before = world.lstat(path) ? idIn(world.readText(path)) : (packed.get(name) ?? NO_REF);
  const after = isRemoval ? (before === packed.get(name) ? before : NO_REF) : idIn(text);
  return before !== undefined && before === after ? [] : [{ ref: name, from: before, to: after }];
}

/** The held pushes that a change to a file would be. */
export function remoteRefFindings(change: Layer<'file'>, commands: Held[], world: World): Finding[] {
  return commands.flatMap((held) => {
    const { holdId, step, actions = [], remoteFolders = [] } = held;
    return (isOnActions(held) ? remoteFolders : []).flatMap((folder) => {
      const git = (...args: string[]): string | undefined => world.git(args, folder, {});
      const all = pushesOf(updatesOf(change, folder, world), [named(placeOf(folder))], git);
      const pushes = withoutActions(all, exceptedActions(held));
      const found = closest(actions.flatMap((action) => pushes.map((push) => compareActions(action, push))));
      return found.result === 'different' ? [] : { holdId, step, ...found };
    });
  });
}
