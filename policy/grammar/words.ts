import type { Word } from '../../parser/types.ts';
import { known } from '../../parser/words.ts';

export { known, spells, textOf, unknown } from '../../parser/words.ts';

/** What the word surely starts with. */
export function startOf(word: Word): string {
  return word.known ? word.text : word.prefix;
}

export function written(word: Word): string {
  return word.known ? word.text : word.source;
}

/** The word without its first `count` characters, which must be known. */
export function after(word: Word, count: number): Word {
  return word.known ? known(word.text.slice(count)) : { ...word, prefix: word.prefix.slice(count) };
}

/** `key=value` as its two halves, when the key is known. */
export function splitPair(word: Word, separator = '='): [string, Word] | undefined {
  const at = startOf(word).indexOf(separator);
  return at < 0 ? undefined : [startOf(word).slice(0, at), after(word, at + separator.length)];
}

/** Words such as `a,b` as their parts. An unknown word stays whole. */
export function splitWords(words: Word[], separator: string): Word[] {
  return words.flatMap((word): Word[] => (word.known ? word.text.split(separator).map(known) : [word]));
}

/** A table's own entry: users' words such as `constructor` must not find Object's. */
export function lookUp<Value>(table: Readonly<Record<string, Value>> | undefined, key: string): Value | undefined {
  return table && Object.hasOwn(table, key) ? table[key] : undefined;
}

export function asList<Item>(value: Item | Item[] | undefined): Item[] {
  if (value === undefined) return [];
  return Array.isArray(value) ? value : [value];
}

/** From a table such as `rm:del:remove ls:list`: for each spelling, the first of its group. */
export function firstSpellings(table: string): Map<string, string> {
  const groups = table.split(/\s+/);
  return new Map(groups.flatMap((group) => group.split(':').map((name) => [name, group.replace(/:.*/, '')])));
}
