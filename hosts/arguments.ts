// Just enough of a host's command line to tell options from their values and from the prompt.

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

/** The options in one word, and the value that the word gives to the last of them. */
function splitWord(word: string, { style }: Syntax, takesValue: Set<string>): { names: string[]; joined?: string } {
  const letters = style === 'words' ? undefined : /^-([a-zA-Z]+)/.exec(word)?.[1];
  if (letters === undefined) {
    const [, name = word, joined] = /^([^=]+)=(.*)$/s.exec(word) ?? [];
    return { names: [name], joined };
  }
  const all = [...letters].map((letter) => `-${letter}`);
  const first = style === 'getopt' ? all.findIndex((name) => takesValue.has(name)) : -1;
  const names = first < 0 ? all : all.slice(0, first + 1);
  const rest = word.slice(names.length + 1);
  return { names, joined: rest === '' ? undefined : rest.replace(/^=/, '') };
}

export function readArguments(syntax: Syntax, args: string[]): Arguments {
  const valued = new Set(syntax.valued.split(/\s+/));
  const takesValue = new Set([...valued, ...(syntax.optional?.split(/\s+/) ?? [])]);
  const takes = (name: string, next: string | undefined): boolean =>
    valued.has(name) ||
    (takesValue.has(name) && next?.startsWith('-') === false) ||
    (syntax.style === 'yargs' && (next === 'true' || next === 'false'));
  const read: Arguments = { options: [], operands: [], end: args.length };
  for (let next = 0; next < args.length; ) {
    const at = next++;
    const word = args[at] ?? '';
    if (word === '--') return { ...read, end: at };
    if (!/^-[^\s=]+(=|$)|^-\w/.test(word)) {
      read.operands.push({ word, at });
      continue;
    }
    const { names, joined } = splitWord(word, syntax, takesValue);
    const last = names.pop() ?? word;
    const value = joined ?? (takes(last, args[next]) ? args[next++] : undefined);
    for (const name of names) read.options.push({ name, value: undefined, at, end: at + 1 });
    read.options.push({ name: last, value, at, end: next });
  }
  return read;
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
