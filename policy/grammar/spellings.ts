// Other spellings of commands and options, for programs that have no grammar. The build makes the table from
// shell completions. It is out of date in places, so it may only widen a match.
import { join } from 'node:path';
import type { Word } from '../../parser/types.ts';
import type { World } from '../types.ts';
import { known, lookUp } from './words.ts';

/** A command's options and subcommands, each with its spellings apart by `|`. */
export interface Usage {
  options?: string[];
  commands?: Record<string, Usage>;
}

/** By another spelling, the held word that it means. */
export type Spellings = Record<string, string>;

export const SPELLINGS_FILE = 'spellings.json';
const TABLE = join(import.meta.dirname.replace(/policy\/grammar$/, 'dist'), SPELLINGS_FILE);

/** The table has one `[program, usage]` pair on each line, so that only one has to be parsed. */
function usageOf(program: string, world: World): Usage | undefined {
  const table = world.readText(TABLE);
  if (table === undefined) return undefined;
  const start = table.indexOf(`\n[${JSON.stringify(program)},`);
  return start < 0 ? undefined : JSON.parse(table.slice(start, table.indexOf('\n', start + 1)).replace(/,$/, ''))[1];
}

/** Reads the table from disk, so call it when a hold is placed and keep the result. */
export function spellingsOf(program: string, words: readonly string[], world: World): Spellings | undefined {
  let usage = words.length > 0 ? usageOf(program, world) : undefined;
  const groups = [...(usage?.options ?? [])];
  for (const word of words) {
    const [names, inner] = Object.entries(usage?.commands ?? {}).find(([key]) => key.split('|').includes(word)) ?? [];
    if (names === undefined) continue;
    usage = inner;
    groups.push(names, ...(inner?.options ?? []));
  }
  const held = words.flatMap((word) => (/^-[a-z]+$/i.test(word) ? [word, ...lettersOf(word)] : word.split('=', 1)));
  const pairs = groups.flatMap((group) => {
    const names = group.split('|');
    const word = names.find((name) => held.includes(name));
    return word === undefined ? [] : names.filter((name) => !held.includes(name)).map((name) => [name, word]);
  });
  return pairs.length > 0 ? Object.fromEntries(pairs) : undefined;
}

const lettersOf = (bundle: string): string[] => [...bundle.slice(1)].map((letter) => `-${letter}`);

/** An attempt's words as the hold spells them. Compare these as well as its own, never in their place. */
export function respelled(args: readonly Word[], spellings: Spellings): Word[] {
  return args.flatMap((word): Word[] => {
    if (!word.known) return [word];
    const [, name = word.text, value = ''] = /^(-[^=]+)(=.*)$/s.exec(word.text) ?? [];
    const whole = lookUp(spellings, name);
    if (whole !== undefined) return [known(whole + value)];
    const letters = /^-[a-z]+$/i.test(word.text) ? lettersOf(word.text) : [];
    const isBundle = letters.some((letter) => lookUp(spellings, letter) !== undefined);
    return isBundle ? letters.map((letter) => known(lookUp(spellings, letter) ?? letter)) : [word];
  });
}
