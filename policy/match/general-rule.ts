// The rule for a program without a grammar: the held words, in any order of options, whatever else is there.
// Nothing says which options take a value, so the word after an option may be its value or an operand.

import type { UnknownWord, Word } from '../../parser/types.ts';
import { textOf } from '../../parser/words.ts';
import type { Comparison } from '../grammar/action.ts';

interface Token {
  text: string;
  isOption: boolean;
  /** The option just before it. */
  after?: string;
  /** Whether it was joined to that option by `=`, and so is surely its value. */
  joined?: boolean;
}

/** Whether an attempt's word means a held word, which it can when both name one file. */
export type SameWord = (held: string, attempt: string) => boolean;

const isOption = (text: string): boolean => /^-[^\d]/.test(text) || /^-\d$/.test(text);
const isBundle = (text: string): boolean => /^-[a-zA-Z\d]+$/.test(text);
const undashed = (option: string): string => (option.length > 2 ? option.replace(/^--?/, '') : option);

function tokenise(texts: readonly (string | undefined)[]): Token[] {
  const tokens: Token[] = [];
  let after: string | undefined;
  for (const text of texts) {
    const [, name, value] = text?.match(/^(-[^=]+)=(.*)$/s) ?? [];
    const option = name ?? (text !== undefined && text !== '--' && isOption(text) ? text : undefined);
    if (option !== undefined) tokens.push({ text: option, isOption: true });
    else if (text !== undefined && text !== '--') tokens.push({ text, isOption: false, after });
    if (value !== undefined) tokens.push({ text: value, isOption: false, after: name, joined: true });
    after = value === undefined ? option : undefined;
  }
  return tokens;
}

/** Go's programs take `-name` and `--name` alike, and the last letter of a bundle takes the value. */
function isSameOption(held: string | undefined, given: string | undefined): boolean {
  if (held === undefined || given === undefined) return false;
  return undashed(held) === undashed(given) || (isBundle(held) && isBundle(given) && held.at(-1) === given.at(-1));
}

function hasOption(held: string, tokens: Token[]): boolean {
  const options = tokens.filter((token) => token.isOption).map((token) => token.text);
  if (options.some((option) => undashed(option) === undashed(held))) return true;
  if (!isBundle(held)) return false;
  const letters = options.filter(isBundle).join('');
  return [...held.slice(1)].every((letter) => letters.includes(letter));
}

/** `-eprod` for `-e prod`, which is rewritten on whichever side has it joined. */
function splitJoined(tokens: Token[], other: Token[]): Token[] {
  const pairs = other.filter((token) => token.after?.length === 2);
  return tokens.flatMap((token) => {
    const pair = pairs.find(({ after, text }) => token.isOption && after + text === token.text);
    return pair?.after ? [{ text: pair.after, isOption: true }, pair] : [token];
  });
}

function findValue(held: Token, tokens: Token[], heldWords: string[], same: SameWord): boolean | 'unknown' {
  const values = tokens.filter((token) => isSameOption(held.after, token.after));
  if (values.some((token) => same(held.text, token.text))) return true;
  if (held.joined || values.some((token) => token.joined)) return false;
  const elsewhere = tokens.filter((token) => !token.isOption && !token.joined && same(held.text, token.text));
  if (elsewhere.length === 0) return false;
  const standsAlone = elsewhere.some((token) => token.after === undefined);
  const hasOtherValue = values.some((token) => !heldWords.includes(token.text));
  if (hasOtherValue) return standsAlone && 'unknown';
  return standsAlone || 'unknown';
}

function couldSupply(unknown: UnknownWord[], missing: Token[]): boolean {
  const fits = ({ prefix, suffix }: UnknownWord, { text, after }: Token): boolean =>
    [text, `${after}=${text}`].some((form) => form.startsWith(prefix) && form.endsWith(suffix)) ||
    prefix.startsWith(`${text}=`) ||
    (isBundle(text) && isBundle(prefix));
  if (unknown.some((word) => word.splits)) return true;
  // One word can be an option with its value, or several short options.
  const words = missing.filter(
    ({ text, isOption }) => !isOption || !(isBundle(text) || missing.some((token) => token.after === text)),
  );
  return words.length <= unknown.length && missing.every((token) => unknown.some((word) => fits(word, token)));
}

export function compareWords(heldTexts: readonly string[], args: readonly Word[], same: SameWord): Comparison {
  const plainHeld = tokenise(heldTexts);
  const tokens = splitJoined(tokenise(args.map(textOf)), plainHeld);
  const held = splitJoined(plainHeld, tokens);
  const operands = held.filter((token) => !token.isOption && token.after === undefined).map((token) => token.text);
  const missing: Token[] = [];
  let doubt: string | undefined;
  let position = 0;

  for (const token of held) {
    if (token.isOption) {
      if (!hasOption(token.text, tokens)) missing.push(token);
    } else if (token.after !== undefined) {
      const found = findValue(token, tokens, operands, same);
      if (!found) missing.push(token);
      if (found === 'unknown') doubt = `whether ${token.text} belongs to ${token.after}`;
    } else {
      const at = tokens.findIndex(
        (each, index) => index >= position && !each.isOption && !each.joined && same(token.text, each.text),
      );
      if (at < 0) missing.push(token);
      else position = at + 1;
    }
  }

  const first = tokens[0];
  if (first?.text === 'help' && held.length > 0 && !heldTexts.includes('help')) {
    return { result: 'different', why: 'it only asks for help' };
  }
  if (missing.length > 0) {
    const unknown = args.filter((word) => !word.known);
    const lacking = missing.map((token) => token.text).join(' ');
    return unknown.length > 0 && couldSupply(unknown, missing)
      ? { result: 'unknown word', why: `${unknown[0]?.source} may be ${lacking}` }
      : { result: 'different', why: `it lacks ${lacking}` };
  }
  if (first && !first.isOption && held[0] && !held[0].isOption && !same(held[0].text, first.text)) {
    doubt ??= `whether ${first.text} makes it another command`;
  }
  if (doubt !== undefined)
    return { result: 'unknown fact', why: `it has the held words, and it cannot be told ${doubt}` };
  return { result: 'same', why: held.length > 0 ? 'it has the held words' : 'every use of the program is held' };
}
