// Inside the parser a value is a string in which UNKNOWN stands for each stretch that is unknown, so that what is known
// around it survives joining, piping and being read again as shell text. It never leaves the parser.
import { singleQuote } from '../platform/pure/quote.ts';
import type { UnknownWord, Word } from './types.ts';
import { known, unknown } from './words.ts';

/** A Unicode noncharacter. Where a text has one of its own, that word is unknown, which is safe. */
export const UNKNOWN = '\uffff';

const values = new WeakMap<UnknownWord, string>();

export function isKnown(value: string): boolean {
  return !value.includes(UNKNOWN);
}

export function toWord(value: string, source?: string, splits = false): Word {
  if (isKnown(value)) return known(value);
  const word = unknown((source ?? value).replaceAll(UNKNOWN, '…'), {
    prefix: value.slice(0, value.indexOf(UNKNOWN)),
    suffix: value.slice(value.lastIndexOf(UNKNOWN) + 1),
    splits,
  });
  // With one unknown stretch, its two ends say it all.
  if (word.prefix.length + word.suffix.length + 1 < value.length) values.set(word, value);
  return word;
}

/** The word as it stands, with a glob left as it was written. */
export function spelling(word: Word): string {
  return word.known ? word.text : (values.get(word) ?? word.prefix + UNKNOWN + word.suffix);
}

/** The value of one of the words that this one becomes. */
export function valueIn(word: Word): string {
  if (!word.known) return word.splits ? UNKNOWN : spelling(word);
  return word.glob === undefined ? word.text : word.text.replace(/[*?[](.*[*?\]])?/s, UNKNOWN);
}

/** Whether it may become no word or several. */
export function mayVary(word: Word): boolean {
  return word.known ? word.glob !== undefined : word.splits;
}

export function anyWords(source: string): Word {
  return toWord(UNKNOWN, source, true);
}

/** The word at an index, which is unknown behind one that may vary. */
export function wordAt(words: readonly Word[], index: number): Word | undefined {
  const varying = words.slice(0, index + 1).some(mayVary);
  return varying ? toWord(UNKNOWN) : words[index];
}

/** The words joined by spaces, as `eval` and `ssh` join them. */
export function joined(words: readonly Word[]): string {
  return words.map((word) => (word.known ? valueIn(word) : spelling(word))).join(' ');
}

/** Shell text that gives these words back. */
export function requoted(words: readonly Word[]): string {
  return words.map((word) => (mayVary(word) ? UNKNOWN : singleQuote(spelling(word)))).join(' ');
}

/** The runs of values before, between and after the separators. */
export function splitAt(values: string[], separator: string): string[][] {
  const groups: string[][] = [[]];
  for (const value of values) {
    if (value === separator) groups.push([]);
    else groups.at(-1)?.push(value);
  }
  return groups;
}
