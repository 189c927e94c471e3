// Turns a path that was given, or a held command's plain effect, into what is protected.
import { join, relative, resolve } from 'node:path';
import picomatch from 'picomatch';
import { isWithin } from '../../platform/pure/paths.ts';
import { quoteWord } from '../../platform/pure/quote.ts';
import type { PlainEffect } from '../grammar/action.ts';
import { type HeldPath, HoldError } from '../holds/stored-hold.ts';
import { absolute, destination, entryOf, isPseudoFile, listBelow } from '../locations.ts';
import type { HoldOrigin, World } from '../types.ts';

const MAX_SNAPSHOT_NAMES = 2000;

/** A link on the way is held too, or replacing it would change what the name means. */
function namesOf(path: string, world: World): string[] {
  return [
    ...new Set([destination(path, world), entryOf(path, world), ...(path.includes('..') ? [] : [resolve(path)])]),
  ];
}

/** Bytes that are not UTF-8 reach the daemon as U+FFFD, so the gate could not be told which name is meant. */
export function requireUtf8(name: string): void {
  if (!name.includes('\ufffd')) return;
  throw new HoldError(
    `${quoteWord(name)} has a name that is not UTF-8, which a hold cannot keep; rename it, or go to a folder above it and hold that`,
  );
}

export function compilePath(kind: 'change' | 'read', value: string, origin: HoldOrigin, world: World): HeldPath[] {
  const held = (path: string, glob?: string): HeldPath => {
    requireUtf8(glob === undefined ? path : join(path, glob));
    return { kind, path, glob };
  };
  const given = value.replace(/^~(?=\/|$)/, (tilde) => origin.env.HOME ?? tilde);
  const path = absolute(given, origin.cwd) ?? given;
  const { isGlob, base, glob, negated } = picomatch.scan(given, { unescape: true });
  // Names such as `app/[id]/page.tsx` are meant as they are written.
  if (!isGlob || world.lstat(path)) {
    if (isPseudoFile(resolve(path))) throw new HoldError(`${quoteWord(value)} stores nothing; hold a file or folder`);
    return namesOf(path, world).map((name) => held(name));
  }
  if (negated) throw new HoldError('a held glob cannot start with "!"; name the paths to hold');
  const folder = destination(absolute(base, origin.cwd) ?? base, world);
  return [held(folder, glob.replace(/\/+$/, ''))];
}

function snapshot(path: string, world: World, root: string | undefined): HeldPath {
  const bornBeforeMs = world.now() + 1;
  const { paths, complete } = listBelow(path, world, MAX_SNAPSHOT_NAMES);
  const names = paths.map((each) => relative(path, each));
  const spares = root !== undefined && root !== path && isWithin(root, path) ? root : undefined;
  return { kind: 'removal', path, names, spares, ...(complete ? {} : { bornBeforeMs }) };
}

/** Undefined for a plain path. A name that exists, such as `app/[id]`, is meant as it is written. */
function patternIn(path: string, world: World): { path: string; glob: string } | undefined {
  const parts = path.split('/');
  const upTo = (count: number): string => parts.slice(0, count).join('/') || '/';
  const first = parts.findIndex((part, at) => /[*?]|\[.+\]/.test(part) && !world.lstat(upTo(at + 1)));
  if (first < 0) return undefined;
  const glob = parts.slice(first).join('/');
  return { path: destination(upTo(first), world), glob: glob.replace(/\*{2,}/g, '*') };
}

/** For an effect on the files that a shell's pattern matches, now or later. */
function inferPattern({ kind, deep }: PlainEffect, at: { path: string; glob: string }, root?: string): HeldPath[] {
  // A `*` over the whole project would also hold every future temporary file, so only today's files are held, by name.
  if (at.glob.replace(/^\./, '') === '*' && root !== undefined && isWithin(root, at.path)) return [];
  if (kind === 'delete' || kind === 'move')
    return [{ kind: 'removal', ...at, names: [], deep: deep || kind === 'move' }];
  return [kind === 'mode' ? { kind, ...at, deep } : { kind: 'content', ...at }];
}

/** `root` is the project's: a held delete of a folder above it leaves the work inside it free. */
export function inferPaths(effect: PlainEffect, world: World, root?: string): HeldPath[] {
  const { kind, path, deep } = effect;
  requireUtf8(path);
  const pattern = patternIn(path, world);
  if (pattern) return inferPattern(effect, pattern, root);
  if (isPseudoFile(resolve(path))) return [];
  if (kind === 'delete' || kind === 'move') {
    const entry = entryOf(path, world);
    const facts = world.lstat(entry);
    const removable = facts && (facts.kind !== 'folder' || deep || kind === 'move');
    return removable ? [snapshot(entry, world, root)] : [];
  }
  const target = destination(path, world);
  if (isPseudoFile(target) || world.stat(target)?.kind === 'other') return [];
  return [kind === 'mode' ? { kind, path: target, deep } : { kind: 'content', path: target }];
}

export function showPath(held: HeldPath, root?: string): string {
  const path = held.glob !== undefined ? join(held.path, held.glob) : held.path;
  const short = root !== undefined && path !== root && isWithin(path, root) ? relative(root, path) : path;
  return /\p{C}/u.test(short) ? quoteWord(short) : short;
}

export function describePath(held: HeldPath, root: string, world: World): string {
  const shown = showPath(held, root);
  const isFolder = held.glob === undefined && world.lstat(held.path)?.kind === 'folder';
  const whole = isFolder ? `${shown} or anything in it` : shown;
  const named = held.glob === undefined ? whole : `a path that matches ${shown}`;
  switch (held.kind) {
    case 'change':
      return `any change to ${named}`;
    case 'read':
      return `reading, renaming or linking ${named}`;
    case 'content':
      return `writing, replacing or deleting ${whole}, with any tool`;
    case 'mode':
      return `changing the mode of ${held.deep ? whole : shown}, with any tool`;
    case 'removal':
      return `deleting or moving ${shown}${isFolder ? ' or what is in it now' : ''}, with any tool${held.spares ? '; work inside this project stays free' : ''}`;
  }
}
