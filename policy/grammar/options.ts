// Reads a command's words as options and operands, the way its own option parser does.
import type { UnknownWord, Word } from '../../parser/types.ts';
import { after, known, startOf, textOf } from './words.ts';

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
  hidden: UnknownWord[];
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
    const ending = /=[?2~*]?$/.exec(item)?.[0] ?? '';
    const spellings = item.slice(0, item.length - ending.length).split('|');
    const entry = { name: spellings[0] ?? '', arity: ARITIES[ending] ?? 'none' };
    for (const spelling of spellings)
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

class Reader {
  readonly result: Options = { found: [], operands: [], hidden: [] };
  private readonly words: Word[];
  private readonly table: OptionTable;
  private next = 0;
  private current: Word | undefined;

  constructor(words: Word[], table: OptionTable) {
    this.words = words;
    this.table = table;
  }

  read(): Options {
    const { result } = this;
    for (let word = this.take(); word; word = this.take()) {
      if (textOf(word) === '--') {
        result.dashesAt = result.operands.length;
        break;
      }
      if (looksLikeOption(word)) {
        this.option(word);
        continue;
      }
      if (!word.known && (word.prefix === '' || word.splits)) result.hidden.push(word);
      result.operands.push(word);
      if (this.table.stopAtOperand) break;
    }
    result.operands = result.operands.concat(this.words.slice(this.next));
    return result;
  }

  private take(): Word | undefined {
    return this.next < this.words.length ? this.words[this.next++] : undefined;
  }

  private option(word: Word): void {
    this.current = word;
    const text = startOf(word);
    const whole = word.known && text.length > 2 && this.table.entries.has(text);
    if (this.table.style === 'go' || text.startsWith('--') || whole) this.long(word);
    else this.bundle(word);
  }

  private long(word: Word): void {
    const text = startOf(word);
    const equals = text.indexOf('=');
    if (equals < 0 && !word.known) {
      this.result.hidden.push(word);
      return;
    }
    const typed = equals < 0 ? text : text.slice(0, equals);
    const spelling = this.table.style === 'go' ? typed.replace(/^-+/, '--') : typed;
    const attached = equals < 0 ? undefined : after(word, equals + 1);
    const match = findLong(this.table, spelling);
    if (match) this.add(match.entry, attached, true, match.on);
    else this.add({ name: spelling, arity: this.undeclaredArity(spelling, attached) }, attached, false);
  }

  private undeclaredArity(spelling: string, attached: Word | undefined): Arity {
    if (attached) return 'attached';
    if (spelling.startsWith('--no-')) return 'none';
    return ({ flag: 'none', value: 'maybe', values: 'many' } as const)[this.table.undeclared ?? 'flag'];
  }

  private bundle(word: Word): void {
    const text = startOf(word);
    for (let at = 1; at < text.length; at++) {
      const declared = this.table.entries.get(`-${text[at]}`);
      const entry = declared ?? { name: `-${text[at]}`, arity: 'none' };
      const equals = this.table.style === 'pflag' && text[at + 1] === '=';
      if (entry.arity !== 'none' || equals) {
        const more = at + 1 < text.length || !word.known;
        this.add(entry, more ? after(word, at + (equals ? 2 : 1)) : undefined, declared !== undefined);
        return;
      }
      this.add(entry, undefined, declared !== undefined);
      if (at + 1 < text.length) delete this.result.found.at(-1)?.next;
    }
    if (!word.known) this.result.hidden.push(word);
  }

  private add({ name, arity }: OptionRule, attached: Word | undefined, declared: boolean, on = true): void {
    const values = attached ? [attached] : [];
    const following = attached ? undefined : this.words[this.next];
    const next = following && !looksLikeOption(following) ? following : undefined;
    for (
      let word = this.words[this.next];
      word && this.takes(arity, values.length, word);
      word = this.words[this.next]
    ) {
      values.push(word);
      this.next++;
    }
    const switchedOff = arity === 'none' && FALSE.test(textOf(values[0]) ?? '');
    const position = this.result.operands.length;
    this.result.found.push({ name, values, on: on && !switchedOff, declared, position, word: this.current, next });
  }

  private takes(arity: Arity, have: number, word: Word): boolean {
    if (arity === 'one') return have < 1;
    if (arity === 'two') return have < 2;
    if (arity === 'many' || (arity === 'maybe' && have < 1)) return !looksLikeOption(word);
    return arity === 'none' && have < 1 && !!this.table.booleanWords && /^(?:true|false)$/.test(textOf(word) ?? '');
  }
}

export function readOptions(words: Word[], table: OptionTable): Options {
  return new Reader(words, table).read();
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
