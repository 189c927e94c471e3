import { decodeEscapes } from '../syntax/escapes.ts';
import type { Stdin, Word } from '../types.ts';
import { anyWords, isKnown, mayVary, spelling, toWord, UNKNOWN } from '../values.ts';
import { known, showWord, textOf } from '../words.ts';
import { listed } from './options.ts';
import type { Launch, Wrapper, WrapperCall } from './wrapper.ts';

/** More input than this is not followed item by item. */
export const MAX_ITEMS = 256;
export const NO_INPUT: Stdin = { from: 'file', path: known('/dev/null') };
const GROUPING = '-n --max-args -L -l --max-lines';
const REPLACING = '-I -i --replace';
const ITEM = /(?:'[^'\n]*'|"[^"\n]*"|\\.|[^ \t\n'"\\])+/gs;

export function knownInput(stdin: Stdin): string | undefined {
  if (stdin.from === 'file' && spelling(stdin.path) === '/dev/null') return '';
  return stdin.from === 'text' && stdin.text.known && stdin.text.text.length < 65_536 ? stdin.text.text : undefined;
}

export function splitRecords(text: string, separator: string): string[] {
  const records = text.split(separator);
  return records.at(-1) === '' ? records.slice(0, -1) : records;
}

/** Puts a value wherever a word has the placeholder. */
export function filledIn(word: Word, placeholder: string | RegExp, value: string): Word {
  const text = spelling(word).replaceAll(placeholder, () => value);
  return text === spelling(word) ? word : toWord(text, word.known ? word.text : showWord(word), mayVary(word));
}

function unquote(item: string): string {
  return item.replace(/'([^']*)'|"([^"]*)"|\\(.)/gs, '$1$2$3');
}

/** The items of each line of input, or undefined when they are not known. */
function readLines({ line, stdin }: WrapperCall, whole: boolean): string[][] | undefined {
  const path = line.value('-a --arg-file');
  const text = line.has('-E -e --eof -s --max-chars') ? undefined : knownInput(path ? { from: 'file', path } : stdin);
  const cut = line.last('-0 --null -d --delimiter');
  const delimiter = cut && (cut.value ?? known('\0'));
  if (text === undefined || delimiter?.known === false) return undefined;
  if (delimiter) return splitRecords(text, decodeEscapes(delimiter.text, 'format')).map((item) => [item]);
  const continued = /\\\n/.test(text) || (line.has('-L -l --max-lines') && /[ \t]\n/.test(text));
  // GNU drops an empty last item that no newline follows.
  if (continued || /(''|"")$/.test(text) || /['"\\\0]/.test(text.replace(ITEM, '')) || text.includes('\0'))
    return undefined;
  const lines = text
    .split('\n')
    .map((row) => row.replace(/^[ \t]+/, ''))
    .filter(Boolean);
  return lines.map((row) => (whole ? [row] : (row.match(ITEM) ?? [])).map(unquote));
}

function inGroups<T>(items: T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

function batchesOf(lines: string[][], { line }: WrapperCall): string[][] | undefined {
  const limit = line.last(GROUPING);
  if (lines.length === 0) return line.has('-r --no-run-if-empty') ? [] : [[]];
  if (!limit) return [lines.flat()];
  const size = limit.value ? Number(spelling(limit.value)) : 1;
  if (!Number.isInteger(size) || size < 1) return undefined;
  return /^-n|args$/.test(limit.name)
    ? inGroups(lines.flat(), size)
    : inGroups(lines, size).map((group) => group.flat());
}

function commands(call: WrapperCall): { argvs: Word[][]; sure: boolean } {
  const { line } = call;
  const [program = known('echo'), ...args] = line.rest;
  // Of these two kinds the later wins, except that `-n 1` is what replacing does anyway.
  const mode = line.given.findLast(
    ({ name, value }) =>
      listed(REPLACING, name) || (listed(GROUPING, name) && !(/^-n|args$/.test(name) && textOf(value) === '1')),
  );
  const replaces = mode !== undefined && listed(REPLACING, mode.name);
  const lines = readLines(call, replaces);
  if (replaces) {
    const placeholder = spelling(mode.value ?? known('{}'));
    if (!isKnown(placeholder) || placeholder === '') return { argvs: [[program, anyWords('…')]], sure: false };
    const items = lines && lines.length <= MAX_ITEMS && args.length <= MAX_ITEMS ? lines.flat() : [UNKNOWN];
    // GNU leaves the program's name alone, while busybox and BSD fill it in.
    const argvs = items.map((item) => [
      filledIn(program, placeholder, UNKNOWN),
      ...args.map((word) => filledIn(word, placeholder, item)),
    ]);
    return { argvs, sure: items[0] !== UNKNOWN };
  }
  // BSD's -J puts the items in the place of the first word that is just its value.
  const words = [program, ...args];
  const mark = line.value('-J');
  if (mark && !mark.known) return { argvs: [[program, anyWords('…')]], sure: false };
  const at = mark ? words.findIndex((word) => textOf(word) === mark.text) : -1;
  const withItems = (items: Word[]): Word[] => (at < 0 ? [...words, ...items] : words.toSpliced(at, 1, ...items));
  const batches = lines && batchesOf(lines, call);
  if (batches && batches.length <= MAX_ITEMS && args.length <= MAX_ITEMS)
    return { argvs: batches.map((batch) => withItems(batch.map(known))), sure: true };
  return { argvs: [withItems([anyWords('…')])], sure: !line.has('-r --no-run-if-empty') };
}

export const XARGS: Wrapper = {
  values:
    '-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -R -S -s --max-chars --process-slot-var',
  flags:
    '-0 --null --eof --replace --max-lines -o --open-tty -p --interactive -r --no-run-if-empty --show-limits -t --verbose -x --exit',
  attached: '-e -i -l',
  launches: (call): Launch[] => {
    const { argvs, sure } = commands(call);
    const stdin = call.line.has('-a --arg-file') ? call.stdin : NO_INPUT;
    return argvs.map((argv) => ({ argv, stdin, branch: !sure, repeats: !sure || argv.some((word) => !word.known) }));
  },
};
