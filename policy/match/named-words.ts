// Compares a call with a hold that no grammar has read, by what its words mean in most programs.

import picomatch from 'picomatch';
import type { Word } from '../../parser/types.ts';
import { known, textOf } from '../../parser/words.ts';
import type { Comparison, ProgramCall } from '../grammar/action.ts';
import { closest } from '../grammar/compare.ts';
import { type OptionKind, optionKind } from '../grammar/option-kinds.ts';
import { respelled } from '../grammar/spellings.ts';
import { lookUp } from '../grammar/words.ts';
import type { HeldCommand } from '../holds/stored-hold.ts';
import { absolute, destination } from '../locations.ts';
import type { World } from '../types.ts';
import { compareWords, type SameWord } from './general-rule.ts';
import { NAMELESS } from './runs.ts';

export interface OptionWord {
  at: number;
  name: string;
  attached?: string;
  next?: string;
  kind: OptionKind;
}

type Texts = readonly (string | undefined)[];

const LISTS = /^(?:--)?(?:list|ls|status|help|version)$/;
const LONG_FORMS: Record<string, string> = { prod: 'production', dev: 'development', stage: 'staging' };

/** A value that turns something on or off, alone or as in `StrictHostKeyChecking=no`. It names no target. */
const SWITCH = /^(?:([\w.:-]+)(?: ?= ?| ))?(?:(yes|true|on|enabled?)|no|false|off|disabled?|never|\/dev\/null)$/i;

const isOption = (text: string | undefined): boolean => text !== undefined && /^--?[a-zA-Z]/.test(text);

export const isIncidentalWithValue = ({ kind }: OptionWord): boolean => kind.kind === 'incidental' && kind.takesValue;

/** `prod` and `production` name one place. */
export const longForm = (text: string): string => lookUp(LONG_FORMS, text) ?? text;

/** Each spelling of one switch gives the same text. Undefined for any other word. */
function switchIn(text: string | undefined): string | undefined {
  const [found, name = '', on] = text?.match(SWITCH) ?? [];
  return found && `${name.toLowerCase()}=${on !== undefined}`;
}

/** `-oName=no` is `-o Name=no`. */
function withSwitchApart(text: string): string[] {
  return /^-[a-z][A-Z]/.test(text) && switchIn(text.slice(2)) ? [text.slice(0, 2), text.slice(2)] : [text];
}

/** The options before any `--`. */
export function optionWords(texts: Texts, program?: string): OptionWord[] {
  const own = texts.includes('--') ? texts.slice(0, texts.indexOf('--')) : texts;
  const command = [program ?? NAMELESS, ...own.flatMap((text) => (isOption(text) ? [] : (text ?? [])))].slice(0, 8);
  return own.flatMap((text, at) => {
    const [, name, attached] = text?.match(/^(--?[a-zA-Z][^=]*)(?:=(.*))?$/s) ?? [];
    if (name === undefined) return [];
    const next = attached !== undefined || isOption(own[at + 1]) ? undefined : own[at + 1];
    return [{ at, name, attached, next, kind: optionKind(name, { attached, next, command }) }];
  });
}

/** The words that are neither an option nor, perhaps, its value. */
function operandsOf(texts: Texts, options: OptionWord[]): Texts {
  const takesNext = (option: OptionWord): boolean =>
    option.next !== undefined && (option.kind.kind === 'target' || isIncidentalWithValue(option));
  const taken = new Set(options.flatMap((option) => (takesNext(option) ? [option.at, option.at + 1] : option.at)));
  return texts.filter((_, at) => !taken.has(at));
}

function sameWord({ wordPaths }: HeldCommand, { cwd }: ProgramCall, world: World, byConvention: boolean): SameWord {
  return (held, word) => {
    if (held === word || (byConvention && longForm(held) === longForm(word))) return true;
    if (byConvention && switchIn(held) && switchIn(held) === switchIn(word)) return true;
    const fits = (text: string, pattern: string): boolean =>
      byConvention && held.includes('*') && picomatch.isMatch(text, pattern, { dot: true, bash: true, noext: true });
    if (fits(word, held)) return true;
    const heldPath = lookUp(wordPaths, held);
    const given = word === '' ? undefined : absolute(word, cwd);
    if (heldPath === undefined || given === undefined) return false;
    const path = destination(given, world);
    return path === heldPath || fits(path, heldPath);
  };
}

/** Whether the option is the held one in another spelling: the same override, its first letter, or its start. */
function isSpellingOf(held: OptionWord, given: OptionWord, same: SameWord): boolean {
  if (held.kind.kind === 'override') {
    const kind = optionKind(given.name, { attached: given.attached });
    return kind.kind === 'override' && kind.name === held.kind.name;
  }
  const [short = '', long = ''] = [held, given]
    .map(({ name }) => name.replace(/^-+/, ''))
    .sort((a, b) => a.length - b.length);
  if (!long.startsWith(short) || short.length === 2) return false;
  const [wanted, value] = [held, given].map(({ attached, next }) => attached ?? next);
  if (wanted !== undefined) return value !== undefined && same(wanted, value);
  return given.kind.kind === 'target' && (short.length === 1 || !long.includes('-'));
}

/** The call's words, with each other spelling of a held word written as the hold has it. */
function spelledAsHeld(held: HeldCommand, args: Word[], given: OptionWord[], same: SameWord): Word[] {
  const words = [...args];
  const wanted = optionWords(held.words, held.name);
  const lacking = wanted.filter(({ name }) => !given.some((option) => option.name === name));
  for (const option of given.filter(({ name }) => !wanted.some((each) => each.name === name))) {
    const meant = lacking.find((each) => isSpellingOf(each, option, same));
    if (meant) words[option.at] = known(meant.name + (option.attached === undefined ? '' : `=${option.attached}`));
  }
  return words;
}

function onlyLooks({ words }: HeldCommand, texts: Texts, given: OptionWord[], wanted: OptionWord[]): boolean {
  const isInert = ({ kind }: OptionWord): boolean => kind.kind === 'inert';
  const isMessage = ({ at }: OptionWord): boolean =>
    given.some((before) => before.at === at - 1 && before.attached === undefined && isIncidentalWithValue(before));
  if (wanted.some(isInert)) return false;
  if (given.some((option) => isInert(option) && !isMessage(option))) return true;
  const extra = texts[words.length];
  if (extra === undefined) return false;
  const isLast = texts.length === words.length + 1 || !extra.startsWith('-');
  return wanted.length === 0 && words.every((word, at) => word === texts[at]) && LISTS.test(extra) && isLast;
}

/** The hold's words without those that name a target of which the call says nothing. */
function saidWords({ words, name }: HeldCommand, texts: Texts, wanted: OptionWord[], given: OptionWord[]): string[] {
  const initialOf = (option: OptionWord): string | undefined => option.name.replace(/^-+/, '')[0];
  const isUnsaid = (option: OptionWord): boolean =>
    option.kind.kind === 'target' &&
    !switchIn(option.attached ?? option.next) &&
    (option.attached !== undefined || (option.next !== undefined && !texts.includes(option.next))) &&
    !given.map(initialOf).includes(initialOf(option));
  const unsaid = wanted.filter(isUnsaid).flatMap(({ at, next }) => (next === undefined ? at : [at, at + 1]));
  const said = words.filter((_, at) => !unsaid.includes(at));
  const operands = operandsOf(words, wanted);
  const count = operandsOf(texts, given).length;
  // A program's first operand is its command, which has no default.
  const stopsShort = count === operands.length - 1 && (name === undefined || count > 0);
  const saysOther = given.some(
    ({ kind, name }) => kind.kind === 'target' && !wanted.some((each) => each.name === name),
  );
  const last = operands.at(-1);
  return stopsShort && !saysOther && last !== undefined ? said.toSpliced(said.lastIndexOf(last), 1) : said;
}

function byConvention(held: HeldCommand, call: ProgramCall, same: SameWord): Comparison {
  const wanted = optionWords(held.words, held.name);
  const args = spelledAsHeld(held, call.args, optionWords(call.args.map(textOf), call.program), same);
  const texts = args.map(textOf);
  const given = optionWords(texts, call.program);
  if (onlyLooks(held, texts, given, wanted)) return { result: 'different', why: 'it changes nothing' };
  const found = compareWords(held.words, args, same);
  if (found.result !== 'different') return found;
  const said = saidWords(held, texts, wanted, given);
  if (said.length === held.words.length || compareWords(said, args, same).result !== 'same') return found;
  const unsaid = held.words.filter((word) => !said.includes(word)).join(' ');
  return { result: 'unknown fact', why: `it does not say its target, and it cannot be told whether that is ${unsaid}` };
}

/** With no other spellings, patterns or free listings. */
export function compareVeryWords(held: HeldCommand, call: ProgramCall, world: World): Comparison {
  return compareWords(held.words, call.args, sameWord(held, call, world, false));
}

export function compareNamedWords(held: HeldCommand, call: ProgramCall, world: World): Comparison {
  const same = sameWord(held, call, world, true);
  const wanted = { ...held, words: held.words.flatMap(withSwitchApart) };
  const given = call.args.flatMap((word): Word[] => (word.known ? withSwitchApart(word.text).map(known) : [word]));
  const spellings = held.spellings ? [given, respelled(given, held.spellings)] : [given];
  return closest(spellings.map((args) => byConvention(wanted, { ...call, args }, same)));
}
