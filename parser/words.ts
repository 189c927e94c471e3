import { quoteWord } from '../platform/pure/quote.ts';
import type { Invocation, KnownWord, UnknownWord, Word } from './types.ts';

export function known(text: string): KnownWord {
  return { known: true, text };
}

export function unknown(source: string, shape: Partial<Omit<UnknownWord, 'known' | 'source'>> = {}): UnknownWord {
  return { known: false, source, prefix: '', suffix: '', splits: false, ...shape };
}

export function textOf(word: Word | undefined): string | undefined {
  return word?.known ? word.text : undefined;
}

/** False for a word that is absent or unknown. */
export function spells(word: Word | undefined, pattern: RegExp): boolean {
  return word?.known === true && pattern.test(word.text);
}

/** The last part of a program's path, which is known for `"$dir"/git` too. */
export function programName(word: Word | undefined): string | undefined {
  if (!word) return undefined;
  const end = word.known ? word.text : word.suffix;
  const slash = end.lastIndexOf('/');
  return word.known || slash >= 0 ? end.slice(slash + 1) : undefined;
}

/** A word for people: quoted when known, as it was written when not. */
export function showWord(word: Word): string {
  if (!word.known) return word.source;
  return word.glob !== undefined && /^[\w@%+=:,./*?[\]-]+$/.test(word.glob) ? word.glob : quoteWord(word.text);
}

export function showWords(words: readonly Word[]): string {
  return words.map(showWord).join(' ');
}

/** Every invocation of a tree, each before its children. */
export function flatten(invocations: readonly Invocation[]): Invocation[] {
  return invocations.flatMap((invocation) => [invocation, ...flatten(invocation.children)]);
}
