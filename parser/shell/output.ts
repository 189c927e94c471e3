// What a few plain commands print, so that text which is piped or substituted stays known.

import { basename, dirname } from 'node:path';
import { MAX_WORD_LENGTH } from '../limits.ts';
import { decodeEscapes } from '../syntax/escapes.ts';
import type { Stdin, Word } from '../types.ts';
import { isKnown, joined, mayVary, spelling, UNKNOWN, valueIn } from '../values.ts';
import { known, textOf } from '../words.ts';
import { readOptions } from '../wrappers/options.ts';
import { absoluteGlob } from './globs.ts';
import { noteWritten } from './redirects.ts';
import { contentOf, type Shell, textInput } from './shell.ts';

export function echo(args: Word[], shell: Shell): string {
  const operands = args.findIndex((word) => !/^-[neE]+$/.test(spelling(word)));
  const flags = joined(operands < 0 ? args : args.slice(0, operands));
  const text = operands < 0 ? '' : joined(args.slice(operands));
  const decodes = flags.lastIndexOf('e') > flags.lastIndexOf('E');
  const decoded = decodeEscapes(text, 'echo');
  // Shells other than bash decode escapes unasked, and dash prints `-e`.
  const differs = shell.state.options.has('xpg_echo') && (/[eE]/.test(flags) || decoded !== text);
  if (differs || (decodes && text.includes('\\c'))) return UNKNOWN;
  return (decodes ? decoded : text) + (flags.includes('n') ? '' : '\n');
}

function convert(directive: string, value: string): string {
  if (directive === '%s' || (directive === '%d' && /^(0|[1-9]\d{0,14})$/.test(value))) return value;
  if (directive === '%b' && !/\\[c1-7]/.test(value)) return decodeEscapes(value, 'echo');
  return directive === '%q' && /^[\w./-]+$/.test(value) ? value : UNKNOWN;
}

export function printf([format, ...args]: Word[], shell: Shell): string {
  if (!format?.known || format.text.length > MAX_WORD_LENGTH || args.some(mayVary)) return UNKNOWN;
  if (/%[^a-zA-Z%]{0,9}[*(]/.test(format.text)) return UNKNOWN;
  const pieces = format.text.split(/(%[-+ #\d.]{0,20}[a-zA-Z%])/);
  let [output, used] = ['', 0];
  do {
    for (const [index, piece] of pieces.entries()) {
      if (index % 2 === 0) output += decodeEscapes(piece, 'format');
      else output += piece === '%%' ? '%' : convert(piece, spelling(args[used++] ?? known('')));
      shell.walk.budget.checkSize(output.length);
    }
  } while (used > 0 && used < args.length);
  return output;
}

/** What `which` prints: a path that ends in the name. */
export function located(names: Word[]): string {
  const name = textOf(names[0]);
  return names.length === 1 && name && /^\w[\w.+-]*$/.test(name) ? `${UNKNOWN}/${name}\n` : UNKNOWN;
}

/** A file's content when the text itself wrote it. */
export function resolved(stdin: Stdin, shell: Shell): Stdin {
  const content = stdin.from === 'file' ? shell.writtenTo(stdin.path) : undefined;
  return content === undefined ? stdin : textInput(content);
}

type Printer = (args: Word[], stdin: Stdin, shell: Shell) => Stdin | string;

function ofPath(change: (path: string) => string): Printer {
  return (args) => {
    const [path = UNKNOWN, ...others] = readOptions(args, {}).rest.map(valueIn);
    const plain = args.every((word) => !/^-(?!-$)/.test(spelling(word)));
    return plain && isKnown(path) && others.length === 0 ? `${change(path)}\n` : UNKNOWN;
  };
}

const PRINTERS: Record<string, Printer> = {
  echo: (args, _stdin, shell) => echo(args, shell),
  printf: (args, _stdin, shell) => printf(args, shell),
  which: located,
  dirname: ofPath(dirname),
  basename: ofPath((path) => basename(path) || path),
  cat: (args, stdin, shell) => {
    const inputs = args.map((word): Stdin => {
      const path = absoluteGlob(word, shell);
      if (path) return { from: 'pipe', parts: [{ path }] };
      return spelling(word) === '-' ? stdin : shell.opened(word);
    });
    const isUnknown = (word: Word): boolean => mayVary(word) && !(word.known ? absoluteGlob(word, shell) : word.among);
    if (args.some((word) => isUnknown(word) || /^-./.test(spelling(word)))) return UNKNOWN;
    const all = shell.gathered((args.length > 0 ? inputs : [stdin]).map((input) => resolved(input, shell)));
    return all.from === 'inherited' ? UNKNOWN : all;
  },
  tee: (args, stdin, shell) => {
    const line = readOptions(args, { anywhere: true });
    for (const file of line.rest) noteWritten(file, line.given.length > 0 ? UNKNOWN : contentOf(stdin), shell);
    return contentOf(stdin);
  },
  base64: (args, stdin) => {
    const text = contentOf(stdin).replaceAll('\n', '');
    const decodes = /^(-d|-D|--decode)$/.test(joined(args)) && /^[A-Za-z\d+/]*={0,2}$/.test(text);
    return decodes ? Buffer.from(text, 'base64').toString() : UNKNOWN;
  },
};

export function outputOf(name: string, args: Word[], stdin: Stdin, shell: Shell): Stdin {
  const printer = Object.hasOwn(PRINTERS, name) ? PRINTERS[name] : undefined;
  const output = printer?.(args, stdin, shell) ?? UNKNOWN;
  return typeof output === 'string' ? textInput(output) : output;
}
