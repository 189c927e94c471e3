// Just enough of a host's command line to tell options from their values and from the prompt.
import { scanOptions } from '../platform/pure/options.ts';

export interface Syntax {
  /** The options that always take a value. */
  valued: string;
  /** The options that take the next word unless it is an option. */
  optional?: string;
  /**
   * How `-ab` reads. `words`: one option. `getopt`: `-a -b`, or `-a b` when `-a` takes a value. `yargs`: `-a -b`, and
   * any switch may be followed by `true` or `false`.
   */
  style: 'words' | 'getopt' | 'yargs';
}

export interface Option {
  name: string;
  value: string | undefined;
  /** The words that it takes up: from `at` up to, but not including, `end`. */
  at: number;
  end: number;
}

export interface Arguments {
  options: Option[];
  /** Words before any `--` that are neither an option nor its value. */
  operands: { word: string; at: number }[];
  /** Where options end: at `--`, or after the last word. */
  end: number;
}

export function readArguments(syntax: Syntax, args: string[]): Arguments {
  const valued = new Set(syntax.valued.split(/\s+/));
  const takesValue = new Set([...valued, ...(syntax.optional?.split(/\s+/) ?? [])]);
  const takes = (name: string, next: string | undefined): boolean =>
    valued.has(name) ||
    (takesValue.has(name) && next?.startsWith('-') === false) ||
    (syntax.style === 'yargs' && (next === 'true' || next === 'false'));
  const options: Option[] = [];
  const { operands, dashes: end = args.length } = scanOptions(args, {
    shortEquals: true,
    isOption: (word) => /^-[^\s=]+(=|$)|^-\w/.test(word),
    isWhole: (word) => syntax.style === 'words' || !/^-[a-z]/i.test(word),
    takesRest: (name, rest) => !/^[a-z]/i.test(rest) || (syntax.style === 'getopt' && takesValue.has(name)),
    found({ name, at, valueAt, endsWord }): number {
      const taken = endsWord && takes(name, args[at + 1]) ? 1 : 0;
      const attached = valueAt === undefined ? undefined : args[at]?.slice(valueAt);
      options.push({ name, value: taken ? args[at + 1] : attached, at, end: at + 1 + taken });
      return taken;
    },
  });
  return { options, end, operands: operands.filter((at) => at < end).map((at) => ({ word: args[at] as string, at })) };
}

export function optionsNamed(read: Arguments, ...names: string[]): Option[] {
  return read.options.filter((option) => names.includes(option.name));
}

/** The last of these options, which is the one that counts. */
export function lastOption(read: Arguments, ...names: string[]): Option | undefined {
  return optionsNamed(read, ...names).at(-1);
}

export function without(args: string[], options: Option[]): string[] {
  return args.filter((_, index) => !options.some(({ at, end }) => index >= at && index < end));
}
