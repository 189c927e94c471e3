// Turns a path that was given, or a held command's plain effect, into what is protected.
import { join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { quoteWord } from '../../platform/pure/quote.ts';
import type { PlainEffect } from '../grammar/action.ts';
import { type HeldPath, HoldError } from '../holds/stored-hold.ts';
import { absolute, destination, entryOf, isPseudoFile, isWithin, listBelow } from '../locations.ts';
import type { HoldOrigin, World } from '../types.ts';

const MAX_SNAPSHOT_NAMES = 2000;

/** A link on the way is held too, or replacing it would change what the name means. */
function namesOf(path: string, world: World): string[] {
  return [
    ...new Set([destination(path, world), entryOf(path, world), ...(path.includes('..') ? [] : [resolve(path)])]),
  ];
}

export function compilePath(value: string, origin: HoldOrigin, world: World): HeldPath[] {
  const given = origin.env.HOME === undefined ? value : value.replace(/^~(?=\/|$)/, () => origin.env.HOME ?? '');
  const path = absolute(given, origin.cwd) ?? given;
  const { isGlob, base, glob, negated } = picomatch.scan(given, { unescape: true });
  // Names such as `app/[id]/page.tsx` are meant as they are written.
  if (!isGlob || world.lstat(path)) {
    if (isPseudoFile(resolve(path))) throw new HoldError(`${quoteWord(value)} stores nothing; hold a file or folder`);
    return namesOf(path, world).map((name) => ({ kind: 'change', path: name }));
  }
  if (negated) throw new HoldError('a held glob cannot start with "!"; name the paths to hold');
  const folder = destination(absolute(base, origin.cwd) ?? base, world);
  return [{ kind: 'change', path: folder, glob: glob.replace(/\/+$/, '') }];
}

function snapshot(path: string, world: World): HeldPath {
  const bornBeforeMs = world.now() + 1;
  const { paths, complete } = listBelow(path, world, MAX_SNAPSHOT_NAMES);
  const names = paths.map((each) => relative(path, each));
  return { kind: 'removal', path, names, ...(complete ? {} : { bornBeforeMs }) };
}

export function inferPaths({ kind, path, deep }: PlainEffect, world: World): HeldPath[] {
  if (isPseudoFile(resolve(path))) return [];
  if (kind === 'delete' || kind === 'move') {
    const entry = entryOf(path, world);
    const facts = world.lstat(entry);
    const removable = facts && (facts.kind !== 'folder' || deep || kind === 'move');
    return removable ? [snapshot(entry, world)] : [];
  }
  const target = destination(path, world);
  if (isPseudoFile(target) || world.stat(target)?.kind === 'other') return [];
  return [kind === 'mode' ? { kind, path: target, deep } : { kind: 'content', path: target }];
}

export function showPath(held: HeldPath, root?: string): string {
  const path = held.kind === 'change' && held.glob !== undefined ? join(held.path, held.glob) : held.path;
  const short = root !== undefined && path !== root && isWithin(path, root) ? relative(root, path) : path;
  return /\p{C}/u.test(short) ? quoteWord(short) : short;
}

export function describePath(held: HeldPath, root: string, world: World): string {
  const shown = showPath(held, root);
  const isFolder = world.lstat(held.path)?.kind === 'folder';
  switch (held.kind) {
    case 'change':
      if (held.glob !== undefined) return `any change to a path that matches ${shown}`;
      return `any change to ${shown}${isFolder ? ' or anything in it' : ''}`;
    case 'content':
      return `writing, replacing or deleting ${shown}${isFolder ? ' or anything in it' : ''}, with any tool`;
    case 'mode':
      return `changing the mode of ${shown}${isFolder && held.deep ? ' or anything in it' : ''}, with any tool`;
    case 'removal':
      return `deleting or moving ${shown}${isFolder ? ' or what is in it now' : ''}, with any tool`;
  }
}
