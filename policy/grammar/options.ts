// Reads a command's words as options and operands, the way its own option parser does.
import type { UnknownWord, Word } from '../../parser/types.ts';
import { UNKNOWN } from '../../parser/values.ts';
import { type FoundOption, scanOptions } from '../../platform/pure/options.ts';
import { after, known, spells, startOf, textOf } from './words.ts';

export interface Syntax {
  /** `gnu` bundles short flags, `pflag` also reads `-n=x`, and `go` takes `-name` and `--name` alike. */
  style?: 'gnu' | 'pflag' | 'go';
  /** Whether a unique start of a long option stands for it. */
  abbreviations?: boolean;
  /** Whether `--no-x` turns `--x` off. */
  negation?: boolean;
  /** Whether a flag takes a following `true` or `false`. */
  booleanWords?: boolean;
  /** What a long option that the table lacks takes from the following words. The default is `flag`: nothing. */
  undeclared?: 'flag' | 'value' | 'values';
  /** Whether options end at the first operand. */
  stopAtOperand?: boolean;
}

type Arity = 'none' | 'attached' | 'one' | 'two' | 'maybe' | 'many';
interface OptionRule {
  name: string;
  arity: Arity;
}

export interface OptionTable extends Syntax {
  entries: Map<string, OptionRule>;
}

export interface Option {
  /** Its first spelling in the table, dashes included. */
  name: string;
  values: Word[];
  /** False for `--no-x`, and for a flag with `=false`. */
  on: boolean;
  declared: boolean;
  /** How many operands came before it. */
  position: number;
  /** The word that it was written in. */
  word?: Word;
  /** The following word, when that is no option and no value is attached. */
  next?: Word;
}

export interface Options {
  found: Option[];
  operands: Word[];
  /** How many operands came before `--`, if there is one. */
  dashesAt?: number;
  /** Unknown words that may be options. Those that may be operands instead are in `operands` too. */
  unknown: UnknownWord[];
}

const ARITIES: Record<string, Arity> = {
  '': 'none',
  '=': 'one',
  '=?': 'attached',
  '=2': 'two',
  '=~': 'maybe',
  '=*': 'many',
};
const FALSE = /^(?:false|f|0)$/i;

/**
 * `spec` lists options apart by white space, and each one's spellings apart by `|`: `--force|-f --target|-t=`.
 * An ending says what it takes: `=` a value, `=?` a value only if attached, `=2` two words, `=~` the next word unless
 * that is an option, `=*` every word up to the next option. A later entry replaces an earlier one.
 */
export function optionTable(spec: string, syntax: Syntax = {}): OptionTable {
  const entries = new Map<string, OptionRule>();
  for (const item of spec.split(/\s+/).filter(Boolean)) {
    const spellings = item.replace(/=[?2~*]?$/, '');
    const entry = { name: spellings.replace(/\|.*/, ''), arity: ARITIES[item.slice(spellings.length)] ?? 'none' };
    for (const spelling of spellings.split('|'))
      entries.set(syntax.style === 'go' ? spelling.replace(/^-+/, '--') : spelling, entry);
  }
  return { ...syntax, entries };
}

function findLong(table: OptionTable, spelling: string): { entry: OptionRule; on: boolean } | undefined {
  const exact = table.entries.get(spelling);
  if (exact) return { entry: exact, on: true };
  if (table.abbreviations && spelling.length > 2) {
    const fitting = new Set<OptionRule>();
    for (const [key, entry] of table.entries) if (key.startsWith(spelling)) fitting.add(entry);
    const [only] = fitting;
    if (only && fitting.size === 1) return { entry: only, on: true };
  }
  const positive =
    table.negation && spelling.startsWith('--no-') && findLong({ ...table, negation: false }, `--${spelling.slice(5)}`);
  return positive ? { entry: { name: positive.entry.name, arity: 'none' }, on: false } : undefined;
}

function looksLikeOption(word: Word): boolean {
  return startOf(word).startsWith('-') && textOf(word) !== '-';
}

function takes(arity: Arity, have: number, word: Word, table: OptionTable): boolean {
  if (arity === 'one') return have < 1;
  if (arity === 'two') return have < 2;
  if (arity === 'many' || (arity === 'maybe' && have < 1)) return !looksLikeOption(word);
  return arity === 'none' && have < 1 && !!table.booleanWords && spells(word, /^(?:true|false)$/);
}

function ruleFor(typed: string, isAttached: boolean, table: OptionTable): OptionRule & Pick<Option, 'on' | 'declared'> {
  const name = table.style === 'go' ? typed.replace(/^-+/, '--') : typed;
  const match = findLong(table, name);
  if (match) return { ...match.entry, on: match.on, declared: true };
  const isFlag = !name.startsWith('--') || name.startsWith('--no-');
  const arity = ({ flag: 'none', value: 'maybe', values: 'many' } as const)[table.undeclared ?? 'flag'];
  if (isAttached && name.length > 2) return { name, arity: 'attached', on: true, declared: false };
  return { name, arity: isFlag ? 'none' : arity, on: true, declared: false };
}

export function readOptions(words: Word[], table: OptionTable): Options {
  const found: Option[] = [];
  const places: number[] = [];
  const unknownOptions = new Set<number>();
  const add = ({ name: typed, at, valueAt, endsWord }: FoundOption): number => {
    const word = words[at];
    if (!word || typed.includes(UNKNOWN)) {
      unknownOptions.add(at);
      return 0;
    }
    const { name, arity, on, declared } = ruleFor(typed, valueAt !== undefined, table);
    const values = valueAt === undefined ? [] : [after(word, valueAt)];
    const following = endsWord ? words[at + 1] : undefined;
    let taken = 0;
    for (
      let next = values.length > 0 ? words[at + 1] : following;
      next && takes(arity, values.length, next, table);
      next = words[at + 1 + ++taken]
    ) {
      values.push(next);
    }
    const switchedOff = arity === 'none' && spells(values[0], FALSE);
    const next = following && !looksLikeOption(following) ? following : undefined;
    found.push({ name, values, on: on && !switchedOff, declared, position: places.length, word, next });
    return taken;
  };
  const { dashes } = scanOptions(
    words.map((word) => (word.known ? word.text : word.prefix + UNKNOWN)),
    {
      stopAtOperand: table.stopAtOperand,
      shortEquals: table.style === 'pflag',
      isWhole: (text) => table.style === 'go' || table.entries.has(text),
      takesRest: (name) => (table.entries.get(name)?.arity ?? 'none') !== 'none',
      found: add,
    },
    places,
  );
  const open = places.filter((at) => at < (dashes ?? Infinity));
  const mayBeOptions = new Set(table.stopAtOperand ? open.slice(0, 1) : open);
  const isUnknown = (word: Word, at: number): word is UnknownWord =>
    !word.known && (unknownOptions.has(at) || (mayBeOptions.has(at) && (word.prefix === '' || word.splits)));
  const operands = places.flatMap((at) => words[at] ?? []);
  return {
    found,
    operands,
    unknown: words.filter(isUnknown),
    dashesAt: dashes === undefined ? undefined : open.length,
  };
}

/** Where the command's name stands among the words, if anywhere. */
export function commandAt(args: Word[], table: OptionTable): number {
  return args.length - readOptions(args, { ...table, stopAtOperand: true }).operands.length;
}

export function lastOption(options: Options, ...names: string[]): Option | undefined {
  return options.found.findLast(({ name }) => names.includes(name));
}

/** Whether any of them is given, and not turned off again later. */
export function isOn(options: Options, ...names: string[]): boolean {
  return names.some((name) => lastOption(options, name)?.on ?? false);
}

/** The value that counts: the last one given. */
export function optionValue(options: Options, ...names: string[]): Word | undefined {
  return lastOption(options, ...names)?.values.at(-1);
}

export function optionValues(options: Options, ...names: string[]): Word[] {
  return options.found.flatMap(({ name, values }) => (names.includes(name) ? values : []));
}

/**
 * Whether a condition such as `--force`, `--dry-run=client|server` or `--delete !--keep` holds. All of its terms must.
 * A flag without a value counts as `true`. An unknown value fits nothing.
 */
export function meets(options: Options, condition: string): boolean {
  return condition.split(' ').every((term) => {
    const [name = '', values] = term.replace(/^!/, '').split('=');
    const option = lastOption(options, name);
    const value = textOf(option?.values.at(-1) ?? known('true'));
    const met = !!option?.on && value !== undefined && (values?.split('|').includes(value) ?? true);
    return met !== term.startsWith('!');
  });
}
