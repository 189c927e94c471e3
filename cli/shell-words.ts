import { singleQuote } from '../platform/pure/quote.ts';

/** A plain word stays bare, so that `NAME=value` is still an assignment. */
export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : singleQuote(word);
}

export function shellWords(words: string[]): string {
  return words.map(shellWord).join(' ');
}
