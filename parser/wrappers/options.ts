// Reads a wrapper's own options as getopt does. A list of options is one string, with spaces between them.

import type { Word } from '../types.ts';
import { spelling, toWord } from '../values.ts';

export interface OptionRules {
  /** Options that take a value. Any other is a flag. */
  values?: string;
  /** Short options that take a value only when it is attached. */
  attached?: string;
  /** Flags whose name is the start of an option in `values`, and so no abbreviation of it. */
  flags?: string;
  /** Whether options may follow operands. */
  anywhere?: boolean;
}

export class Line {
  readonly given: { name: string; value?: Word /** The index of the next argument. */; end: number }[] = [];
  /** The arguments that are no options. */
  rest: Word[] = [];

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

export function readOptions(args: Word[], rules: OptionRules): Line {
  const line = new Line();
  let index = 0;
  const add = (name: string, attached: string | undefined): void => {
    const value = attached !== undefined ? toWord(attached) : listed(rules.values, name) ? args[index++] : undefined;
    line.given.push({ name, value, end: index });
  };
  for (let word = args[0]; word; word = args[index]) {
    const text = spelling(word);
    const isOption = text.length > 1 && text.startsWith('-');
    if (!isOption && !rules.anywhere) break;
    index++;
    if (text === '--') break;
    if (!isOption) line.rest.push(word);
    else if (text.startsWith('--')) {
      const equals = text.indexOf('=');
      add(
        unabbreviated(equals < 0 ? text : text.slice(0, equals), rules),
        equals < 0 ? undefined : text.slice(equals + 1),
      );
    } else {
      for (let at = 1; at < Math.min(text.length, 64); at++) {
        const name = `-${text[at]}`;
        const takes = listed(rules.values, name) || listed(rules.attached, name);
        add(name, takes ? text.slice(at + 1) || undefined : undefined);
        if (takes) break;
      }
    }
  }
  line.rest = line.rest.concat(args.slice(index));
  return line;
}
