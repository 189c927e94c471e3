// Reads a wrapper's own options as getopt does. A list of options is one string, with spaces between them.
import { scanOptions } from '../../platform/pure/options.ts';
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

export class OptionLine {
  /** `end` is the index of the next argument. */
  readonly given: { name: string; value?: Word; end: number }[] = [];
  /** The arguments that are no options. */
  rest: Word[] = [];
  /** The arguments after `--`, if that ended the options. */
  afterDashes: Word[] | undefined;

  has(options: string | undefined): boolean {
    return this.given.some(({ name }) => listed(options, name));
  }

  last(options: string): OptionLine['given'][number] | undefined {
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

/** Without `choose`, an unlisted option is read as a flag, which is safe only if no command follows the options. */
export function readOptions(args: Word[], rules: OptionRules, choose: Choose = () => false): OptionLine {
  const line = new OptionLine();
  const texts = args.map(spelling);
  const takes = (name: string, isThereMore: boolean): boolean =>
    listed(rules.values, name) || (!listed(rules.flags, name) && isThereMore && choose());
  const { operands, dashes } = scanOptions(texts, {
    stopAtOperand: !rules.anywhere,
    takesRest: (name) => listed(rules.attached, name) || takes(name, true),
    found({ name, at, valueAt, endsWord }): number {
      const taken =
        endsWord && !listed(rules.attached, name) && takes(name, !/^-./.test(texts[at + 1] ?? '--')) ? 1 : 0;
      const value = valueAt === undefined ? args[taken ? at + 1 : -1] : toWord((texts[at] as string).slice(valueAt));
      const isLong = value !== undefined && name.startsWith('--');
      line.given.push({ name: isLong ? unabbreviated(name, rules) : name, value, end: at + 1 + taken });
      return taken;
    },
  });
  line.rest = operands.flatMap((at) => args[at] ?? []);
  line.afterDashes = dashes === undefined ? undefined : args.slice(dashes + 1);
  return line;
}

/** The lists for a program whose options are all short, from a getopt string such as `ab:c`. */
export function getopt(letters: string): OptionRules {
  const list = (pattern: RegExp): string => (letters.match(pattern) ?? []).map((letter) => `-${letter}`).join(' ');
  return { values: list(/\w(?=:)/g), flags: list(/\w(?!:)/g) };
}
