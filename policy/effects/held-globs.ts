// What a held glob matches, exactly and as patterns that are simple enough for the gate: `*` is any text within a
// name, and a name of `**` is any folders. Patterns may match more than their glob, which costs a question, never less.
import { relative } from 'node:path';
import picomatch from 'picomatch';
import type { HeldPath } from '../holds/stored-hold.ts';

type HeldGlob = Pick<HeldPath, 'kind' | 'glob'>;

/** A held command's glob means what it does to a shell. */
const AS_A_SHELL = { nobrace: true, noextglob: true, nonegate: true, posix: true };
const isCommands = (kind: HeldPath['kind']): boolean => kind !== 'change' && kind !== 'read';
const MOST_PATTERNS = 64;
const PLAIN = String.raw`[^\\"()[\]{}|+\0]`;
/** What picomatch takes as a negation, or as it would be taken in a regular expression. */
const IRREGULAR = /^!|[)\]}]\+|\)[?*]|([$^+])\1/;
/** `{pem,key}`, `@(pem|key)` and `[ch]`. */
const CHOICE = new RegExp(String.raw`(?:\{(${PLAIN}*,${PLAIN}*)\}|@\(([\w.-]+(?:\|[\w.-]+)*)\)|\[(\w{1,8})\])(?!\()`);
/** One character, or a group, that cannot be a slash. */
const WITHIN_A_NAME = /\?(?!\()|\[[!^]?(?:\w-\w|[\w.])+\]|[!?*+]\([\w.*-]+(?:\|[\w.*-]+)*\)/g;
const SIMPLE = /^[^\\"()[\]{}|\0]*$/;

/** It takes a path that is relative to the glob's folder. */
export function matcherOf({ kind, glob = '**' }: HeldGlob): (path: string) => boolean {
  // Without the flag, `**` stops at a name that has a newline.
  return picomatch(glob, { ...(isCommands(kind) ? AS_A_SHELL : { dot: true }), flags: 's' });
}

type PlacedGlob = Pick<HeldPath, 'path' | 'glob'> & Partial<HeldGlob>;
const matchers = new WeakMap<PlacedGlob, (path: string) => boolean>();

/** For a path in the glob's folder: whether it matches, or with `isDeep`, lies below a match. */
export function fitsGlob(path: string, held: PlacedGlob, isDeep = true): boolean {
  const isMatch = matchers.get(held) ?? matcherOf({ kind: 'change', ...held });
  matchers.set(held, isMatch);
  let rest = path.slice(held.path === '/' ? 1 : held.path.length + 1);
  for (; rest !== ''; rest = isDeep ? rest.slice(0, Math.max(0, rest.lastIndexOf('/'))) : '')
    if (isMatch(rest)) return true;
  return false;
}

/** How many levels below its folder a held path can match. */
export function depthOf({ glob }: HeldGlob): number {
  if (glob === undefined) return 0;
  return /\*\*|\(/.test(glob) ? Infinity : glob.split('/').length;
}

function choicesOf(glob: string): string[] | undefined {
  const found = CHOICE.exec(glob);
  if (!found) return [glob];
  const [whole, braces, group, set = ''] = found;
  const [before, after] = [glob.slice(0, found.index), glob.slice(found.index + whole.length)];
  if (braces?.includes('..')) return undefined;
  const rests = choicesOf(after);
  // A set also matches its own text.
  const choices = braces?.split(',') ?? group?.split('|') ?? [...set, `?${set}?`];
  if (!rests || rests.length * choices.length > MOST_PATTERNS) return undefined;
  return choices.flatMap((choice) => rests.map((rest) => before + choice + rest));
}

function patternOf(glob: string): string | undefined {
  const names = glob.split('/').map((name) => {
    if (name === '**') return name;
    // Beside other text, picomatch lets `**` cross folders in some places and not in others.
    if (name.includes('**') || /^\.{0,2}$/.test(name)) return undefined;
    const simple = name.replace(WITHIN_A_NAME, '*').replace(/\*+/g, '*');
    return SIMPLE.test(simple) ? simple : undefined;
  });
  if (names.includes(undefined)) return undefined;
  // What is below a match is watched anyway.
  return names.join('/').replace(/((^|\/)\*\*(\/\*)?)+$/, '') || undefined;
}

/** Undefined where anything in the glob's folder may match. */
export function patternsOf({ kind, glob = '**' }: HeldGlob): string[] | undefined {
  if (IRREGULAR.test(glob) || (isCommands(kind) && glob.includes('('))) return undefined;
  // picomatch also takes a path that is spelt like the glob, whatever it means.
  const asWritten = glob.replace(/[[\]{}()|]/g, '?');
  const patterns = [...(choicesOf(glob) ?? ['']), asWritten].map(patternOf);
  return patterns.every((pattern) => pattern !== undefined) ? [...new Set(patterns)] : undefined;
}

/** For a folder in the glob's own: whether a match may lie in it. */
export function mayMatchBelow(folder: string, held: HeldPath): boolean {
  const names = relative(held.path, folder).split('/');
  const mayLeadOn = (pattern: string): boolean => {
    const parts = pattern.split('/');
    const unlike = names.findIndex((name, at) => {
      const part = parts[at];
      return part === undefined || part === '**' || !matcherOf({ kind: 'change', glob: part })(name);
    });
    // A pattern leaves off the `**` near its glob's end, below which any folder may have a match.
    return unlike < 0 || parts[unlike] === '**' || (unlike === parts.length && !!held.glob?.includes('**/'));
  };
  return patternsOf(held)?.some(mayLeadOn) ?? true;
}

/** Matches every path that one of the globs matches, and few others, in one quick pass. */
export function sieveOf(globs: HeldGlob[]): RegExp {
  const longestText = (pattern: string): string =>
    pattern.split(/[*/]/).reduce((longest, text) => (text.length > longest.length ? text : longest));
  const texts = new Set(globs.flatMap((glob) => patternsOf(glob) ?? '**').map(longestText));
  return new RegExp([...texts].map((text) => text.replace(/[$^.+]/g, '\\$&')).join('|'));
}
