// The files and streams that a command reads, and that say more about it than its words do.
import { loadAll } from 'js-yaml';
import { parse as parseWords } from 'shell-quote';
import { parse as parseToml } from 'smol-toml';
import type { StreamPart, Word } from '../../parser/types.ts';
import { expandGlobs } from '../match/globs.ts';
import type { Target } from './action.ts';
import type { CommandLine } from './line.ts';
import { pathTarget, readText, unknownFact, unknownWord, type Where } from './targets.ts';
import { known, lookUp, spells, textOf, written } from './words.ts';

/** Text, or why there is none. `doubt` is absent when nothing suggests that there is any input. */
export interface Input {
  text?: string;
  file?: Target;
  doubt?: Target;
  /** The files whose texts are joined in `text`. */
  joins?: Target[];
  /** Beside `doubt`, in a loop over a glob: the input is one of these. */
  alternatives?: Input[];
}

const LONGEST_YAML = 1 << 20;

/** For a loop's variable, the input with each file that it may be. A shell would split a name that has a space. */
function alternativesOf(line: CommandLine, word: Word, read: (file: Word) => Input): Input[] | undefined {
  if (word.known || !word.among) return undefined;
  const files = expandGlobs([word.among], line.cwd, line.world);
  const isSplit = word.splits && files.some((file) => /\s/.test(written(file).slice(line.cwd?.length)));
  return isSplit ? undefined : files.map(read);
}

function readFileInput(line: CommandLine, word: Word): Input {
  const text = readText(line, word);
  const file = pathTarget(line, word);
  if (text !== undefined) return { file, text };
  const alternatives = alternativesOf(line, word, (each) => readFileInput(line, each));
  return { file, doubt: unknownWord(`the file ${written(word)}`), alternatives };
}

function joinedInput(line: CommandLine, parts: StreamPart[]): Input {
  const inputs = parts.flatMap((part): Input[] =>
    'text' in part ? [part] : expandGlobs([part.path], line.cwd, line.world).map((file) => readFileInput(line, file)),
  );
  const join = (all: Input[]): Input => {
    const doubt = all.find((input) => input.doubt)?.doubt;
    if (doubt) return { doubt };
    return { text: all.map(({ text }) => text).join(''), joins: all.flatMap(({ file }) => file ?? []) };
  };
  const at = inputs.findIndex((input) => input.alternatives);
  return { ...join(inputs), alternatives: inputs[at]?.alternatives?.map((each) => join(inputs.with(at, each))) };
}

export function standardInput(line: CommandLine): Input {
  const { stdin } = line.call;
  if ('parts' in stdin && stdin.parts) return joinedInput(line, stdin.parts);
  if (stdin.from === 'file') return textOf(stdin.path) === '/dev/null' ? {} : readFileInput(line, stdin.path);
  if (stdin.from === 'text') return wordInput(stdin.text);
  return stdin.from === 'pipe' ? { doubt: unknownFact('its input comes from a pipe, which cannot be read first') } : {};
}

export function wordInput(word: Word): Input {
  return word.known ? { text: word.text } : { doubt: unknownWord(word.source) };
}

export function fileInput(line: CommandLine, word: Word): Input {
  return spells(word, /^(?:-|\/dev\/stdin)$/) ? standardInput(line) : readFileInput(line, word);
}

/** Undefined when there is no text, or `parse` throws. */
function parsed<Data>(text: string | undefined, parse: (text: string) => Data): Data | undefined {
  try {
    return text === undefined ? undefined : parse(text);
  } catch {
    return undefined;
  }
}

/** Undefined when it is not YAML, or too long to read while a command waits. */
export function yamlDocuments(text: string | undefined): unknown[] | undefined {
  return parsed(text, (yaml) => (yaml.length > LONGEST_YAML ? undefined : loadAll(yaml, undefined, { json: true })));
}

export const readYaml = (where: Where, path: string): unknown => yamlDocuments(readText(where, known(path)))?.[0];
export const readJson = (where: Where, path: string): unknown => parsed(readText(where, known(path)), JSON.parse);
export const readToml = (where: Where, path: string): unknown => parsed(readText(where, known(path)), parseToml);

/** One value of a file of `[sections]` and `key = value` lines. */
export function readIniValue(where: Where, path: string, section: string, key: string): string | undefined {
  let current: string | undefined;
  for (const row of readText(where, known(path))?.split('\n') ?? []) {
    current = /^\[(.*)\]/.exec(row)?.[1] ?? current;
    const [name, value] = row.split('=');
    if (current === section && name?.trim() === key) return value?.trim();
  }
  return undefined;
}

/** A setting's words, such as those of an alias. Undefined when it uses more of the shell than quotes. */
export function plainWords(text: string): Word[] | undefined {
  const tokens = /[$`]/.test(text) ? undefined : parseWords(text);
  return tokens?.every((token) => typeof token === 'string') ? tokens.map(known) : undefined;
}

export function field(data: unknown, ...keys: string[]): unknown {
  const below = (at: unknown, key: string): unknown =>
    typeof at === 'object' && at !== null ? lookUp(at as Record<string, unknown>, key) : undefined;
  return keys.reduce(below, data);
}

export function textField(data: unknown, ...keys: string[]): string | undefined {
  const value = field(data, ...keys);
  return typeof value === 'string' && value !== '' ? value : undefined;
}

export function listField(data: unknown, ...keys: string[]): unknown[] {
  const value = field(data, ...keys);
  return Array.isArray(value) ? value : [];
}
