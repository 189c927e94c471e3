// Inside the parser a value is a string in which HOLE stands for each stretch that is unknown, so that what is known
// around it survives joining, piping and being read again as shell text. No hole leaves the parser.
import { singleQuote } from './quote.ts';
import type { UnknownWord, Word } from './types.ts';
import { known, unknown } from './words.ts';

/** A Unicode noncharacter. Where a text has one of its own, that word is unknown, which is safe. */
export const HOLE = '\uffff';

const values = new WeakMap<UnknownWord, string>();

export function isKnown(value: string): boolean {
  return !value.includes(HOLE);
}

export function toWord(value: string, source?: string, splits = false): Word {
  if (isKnown(value)) return known(value);
  const word = unknown((source ?? value).replaceAll(HOLE, '…'), {
    prefix: value.slice(0, value.indexOf(HOLE)),
    suffix: value.slice(value.lastIndexOf(HOLE) + 1),
    splits,
  });
  // With one hole, its two ends say it all.
  if (word.prefix.length + word.suffix.length + 1 < value.length) values.set(word, value);
  return word;
}

/** The word as it stands, with a glob left as it was written. */
export function spelling(word: Word): string {
  return word.known ? word.text : (values.get(word) ?? word.prefix + HOLE + word.suffix);
}

/** The value of one of the words that this one becomes. */
export function valueIn(word: Word): string {
  if (!word.known) return word.splits ? HOLE : spelling(word);
  return word.glob === undefined ? word.text : word.text.replace(/[*?[](.*[*?\]])?/s, HOLE);
}

/** Whether it may become no word or several. */
export function mayVary(word: Word): boolean {
  return word.known ? word.glob !== undefined : word.splits;
}

export function anyWords(source: string): Word {
  return toWord(HOLE, source, true);
}

/** The word at an index, which is unknown behind one that may vary. */
export function wordAt(words: readonly Word[], index: number): Word | undefined {
  const varying = words.slice(0, index + 1).some(mayVary);
  return varying ? toWord(HOLE) : words[index];
}

/** The words joined by spaces, as `eval` and `ssh` join them. */
export function joined(words: readonly Word[]): string {
  return words.map((word) => (word.known ? valueIn(word) : spelling(word))).join(' ');
}

/** Shell text that gives these words back. */
export function requoted(words: readonly Word[]): string {
  return words.map((word) => (mayVary(word) ? HOLE : singleQuote(spelling(word)))).join(' ');
}
