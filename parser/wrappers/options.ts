// Reads a wrapper's own options as getopt does. A list of options is one string, with spaces between them.
import type { Word } from '../types.ts';
import { spelling, toWord } from '../values.ts';

export interface OptionRules {
  /** Options that take a value. */
  values?: string;
  /** Short options that take a value only when it is attached. */
  attached?: string;
  /** Options that do not take the next word. */
  flags?: string;
  /** Whether options may follow operands. */
  anywhere?: boolean;
}

/** Says, each time that an option is in none of the lists, whether it takes a value in this reading. */
export type Choose = () => boolean;

const MAX_READINGS = 64;

/** Calls `read` once for each way in which the options that the lists lack can be read. Undefined for too many. */
export function everyReading<T>(read: (choose: Choose) => T): T[] | undefined {
  const readings: T[] = [];
  const choices: boolean[] = [];
  while (readings.length < MAX_READINGS) {
    let asked = 0;
    readings.push(read(() => (choices[asked++] ??= false)));
    while (choices.at(-1)) choices.pop();
    if (choices.length === 0) return readings;
    choices[choices.length - 1] = true;
  }
  return undefined;
}

export class Line {
  /** `end` is the index of the next argument. */
  readonly given: { name: string; value?: Word; end: number }[] = [];
  /** The arguments that are no options. */
  rest: Word[] = [];
  /** The arguments after `--`, if that ended the options. */
  afterDashes: Word[] | undefined;

  has(options: string | undefined): boolean {
    return this.given.some(({ name }) => listed(options, name));
  }

  last(options: string): Line['given'][number] | undefined {
    return this.given.findLast(({ name }) => listed(options, name));
  }

  values(options: string | undefined): Word[] {
    return this.given.flatMap(({ name, value }) => (value && listed(options, name) ? [value] : []));
  }

  value(options: string | undefined): Word | undefined {
    return this.values(options).at(-1);
  }
}

export function listed(options: string | undefined, name: string): boolean {
  return options !== undefined && !name.includes(' ') && ` ${options} `.includes(` ${name} `);
}

function unabbreviated(name: string, { values = '', flags }: OptionRules): string {
  if (listed(values, name) || listed(flags, name)) return name;
  return values.split(' ').find((option) => option.startsWith(name)) ?? name;
}

/** Without `choose`, an option that the lists lack is a flag: leave it out only where no command follows. */
export function readOptions(args: Word[], rules: OptionRules, choose: Choose = () => false): Line {
  const line = new Line();
  let index = 0;
  const takes = (name: string, hasMore: boolean): boolean => {
    if (listed(rules.values, name)) return true;
    if (listed(rules.flags, name)) return false;
    const next = args[index];
    return (hasMore || (next !== undefined && !/^-./.test(spelling(next)))) && choose();
  };
  const add = (name: string, value?: Word): void => {
    line.given.push({ name, value, end: index });
  };
  for (let word = args[0]; word; word = args[index]) {
    const text = spelling(word);
    const isOption = text.length > 1 && text.startsWith('-');
    if (!isOption && !rules.anywhere) break;
    index++;
    if (text === '--') {
      line.afterDashes = args.slice(index);
      break;
    }
    if (!isOption) line.rest.push(word);
    else if (text.startsWith('--')) {
      const equals = text.indexOf('=');
      if (equals >= 0) add(unabbreviated(text.slice(0, equals), rules), toWord(text.slice(equals + 1)));
      else if (takes(text, false)) add(unabbreviated(text, rules), args[index++]);
      else add(text);
    } else {
      for (let at = 1; at < Math.min(text.length, 64); at++) {
        const [name, more] = [`-${text[at]}`, text.slice(at + 1)];
        const isAttached = listed(rules.attached, name);
        const ends = isAttached || takes(name, more !== '');
        add(name, !ends ? undefined : more ? toWord(more) : isAttached ? undefined : args[index++]);
        if (ends) break;
      }
    }
  }
  line.rest = line.rest.concat(args.slice(index));
  return line;
}

/** The lists for a program whose options are all short, from a getopt string such as `ab:c`. */
export function getopt(letters: string): OptionRules {
  const list = (pattern: RegExp): string => (letters.match(pattern) ?? []).map((letter) => `-${letter}`).join(' ');
  return { values: list(/\w(?=:)/g), flags: list(/\w(?!:)/g) };
}
