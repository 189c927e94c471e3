// From words to targets: the one spelling of a path, a URL or an image.
import { posix } from 'node:path';
import type { UnknownWord, Word } from '../../parser/types.ts';
import { absolute } from '../locations.ts';
import type { FileFacts, World } from '../types.ts';
import type { Target } from './action.ts';
import { startOf } from './words.ts';

export interface Where {
  cwd: string | undefined;
  world: World;
}

export const EVERY: Target = { kind: 'every' };
const LONGEST_PATH = 4096;
const LONGEST_IMAGE = 512;
/** These paths name a different file in each process, so they are not resolved. */
const CALLERS_OWN = /^\/(?:dev\/(?:std(?:in|out|err)$|fd\/)|proc\/(?:thread-)?self\/)/;

export function named(value: string): Target {
  return { kind: 'name', value };
}

export function unknownFact(why: string): Target {
  return { kind: 'unknown fact', why };
}

/** A target of which nothing is known. Use it for normalised values too, as a word's known ends may not survive that. */
export function unknownWord(source: string): Target {
  return { kind: 'unknown word', source, prefix: '', suffix: '' };
}

export function nameTarget(word: Word, normalise?: (text: string) => string): Target {
  if (word.known) return named(normalise ? normalise(word.text) : word.text);
  if (normalise || word.splits) return unknownWord(word.source);
  return { kind: 'unknown word', source: word.source, prefix: word.prefix, suffix: word.suffix };
}

/** The path that the kernel would reach, whether or not it exists. `..` is taken after links, not before. */
export function resolvePath(world: World, given: string, followLast: boolean): string {
  if (given.length > LONGEST_PATH || CALLERS_OWN.test(given)) return posix.normalize(given);
  const whole = followLast ? world.realPath(given) : undefined;
  if (whole !== undefined) return whole;
  const name = posix.basename(given);
  if (name === '') return '/';
  const path = posix.join(resolvePath(world, posix.dirname(given), true), name);
  return followLast ? (world.realPath(path) ?? path) : path;
}

/** Undefined when the word or the working folder is unknown. A trailing slash follows a link, as in the kernel. */
export function pathOf({ cwd, world }: Where, word: Word | undefined, followLast = true): string | undefined {
  if (!word?.known || word.text === '') return undefined;
  const path = absolute(word.text, cwd);
  return path && resolvePath(world, path, followLast || word.text.endsWith('/'));
}

function unknownPath(where: Where, word: UnknownWord): Target {
  const cut = word.prefix.lastIndexOf('/') + 1;
  const folder =
    word.prefix === '' ? undefined : pathOf(where, { known: true, text: word.prefix.slice(0, cut) || '.' });
  if (word.splits) return unknownWord(word.source);
  const prefix = folder === undefined ? '' : `${folder === '/' ? '' : folder}/${word.prefix.slice(cut)}`;
  const suffix = /(?:^|\/)\.{0,2}(?:\/|$)/.test(word.suffix.replace(/^\//, '')) ? '' : word.suffix;
  return { kind: 'unknown word', source: word.source, prefix, suffix };
}

export function pathTarget(where: Where, word: Word, { follow = true, deep = false } = {}): Target {
  if (!word.known) return unknownPath(where, word);
  if (word.text === '') return named('');
  const value = pathOf(where, word, follow);
  if (value === undefined) return unknownWord(`the folder of ${word.text}`);
  // Nothing is below a file, or below a link that is not followed.
  const kind = deep ? where.world.lstat(value)?.kind : undefined;
  return { kind: 'path', value, deep: deep && (kind === undefined || kind === 'folder') };
}

/** Undefined when nothing is there, or the place is unknown. */
export function factsAt(where: Where, word: Word, followLast = true): FileFacts | undefined {
  const path = pathOf(where, word, followLast);
  return path === undefined ? undefined : where.world[followLast ? 'stat' : 'lstat'](path);
}

export const isFolder = (where: Where, word: Word): boolean => factsAt(where, word)?.kind === 'folder';

/** The word's path, if a folder is there. */
export const folderAt = (where: Where, word: Word): string | undefined =>
  isFolder(where, word) ? pathOf(where, word) : undefined;

/** The nearest folder at or above `start` that has an entry of one of these names. */
export function findUp(world: World, start: string, ...names: string[]): string | undefined {
  for (let folder = start; ; folder = posix.dirname(folder)) {
    if (names.some((name) => world.stat(posix.join(folder, name)))) return folder;
    if (folder === posix.dirname(folder)) return undefined;
  }
}

export function readText(where: Where, word: Word | undefined): string | undefined {
  const path = pathOf(where, word);
  if (path === undefined || CALLERS_OWN.test(path)) return undefined;
  return where.world.readText(path)?.replace(/^\uFEFF/, '');
}

export function hostName(host: string): string {
  const name = host.toLowerCase().replace(/^\[|\]$|\.$/g, '');
  return name === '127.0.0.1' || name === '::1' || name === '0.0.0.0' ? 'localhost' : name;
}

export function parseUrl(text: string, scheme = 'http'): URL | undefined {
  const full = /^[a-z][a-z0-9+.-]*:\//i.test(text) ? text : `${scheme}://${text}`;
  return URL.canParse(full) ? new URL(full) : undefined;
}

export function urlPath(path: string): string {
  const decoded = path.replace(/%[0-9a-f]{2}/gi, (code) => {
    const character = String.fromCharCode(Number.parseInt(code.slice(1), 16));
    return /[\w.~:@-]/.test(character) ? character : code.toUpperCase();
  });
  return decoded.replace(/\/+/g, '/').replace(/(.)\/$/, '$1') || '/';
}

/** Without the scheme, which only chooses the default port: a server sends http on to https. */
export function urlServer(url: URL): string {
  const host = hostName(url.hostname);
  const port = url.port === '80' || url.port === '443' ? '' : url.port;
  return (host.includes(':') ? `[${host}]` : host) + (port && `:${port}`);
}

export function normaliseUrl(text: string): string {
  const url = parseUrl(text);
  return url ? urlServer(url) + urlPath(url.pathname).replace(/^\/$/, '') + url.search : text;
}

export function imageRepository(text: string): string {
  if (text.length > LONGEST_IMAGE) return text;
  return text
    .replace(/@.*$/s, '')
    .replace(/:[^:/]*$/, '')
    .replace(/^[^/]*[.:][^/]*\//, (registry) => registry.toLowerCase())
    .replace(/^(?:(?:index\.|registry-1\.)?docker\.io|localhost)\//, '')
    .replace(/^library\/(?=[^/]*$)/, '');
}

export function normaliseImage(text: string): string {
  if (text.length > LONGEST_IMAGE) return text;
  return imageRepository(text) + (/@.*$|:[^:/@]*$/s.exec(text)?.[0] ?? ':latest');
}

/** A name that stands for those below it, such as a bucket or a remote folder. */
export function treeTarget(word: Word, deep: boolean): Target {
  return word.known ? { kind: 'name', value: startOf(word).replace(/(.)\/$/, '$1'), deep } : nameTarget(word);
}
