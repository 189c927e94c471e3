// A grammar that a user wrote as a JSON file.
import { load, YAMLException } from 'js-yaml';
import type { World } from '../types.ts';
import type { Grammar } from './action.ts';
import { defineGrammar } from './engine.ts';
import { failingExamples, type Miss } from './examples.ts';
import { firstMistake } from './mistakes.ts';
import { grammarSchema } from './schema.ts';

const nothing = (): undefined => undefined;
/** Examples must hold on any machine, so they are tried on one without files. */
const EMPTY_WORLD: World = {
  stat: nothing,
  lstat: nothing,
  realPath: nothing,
  readText: nothing,
  readLink: nothing,
  readStart: nothing,
  tmuxPane: nothing,
  now: () => 0,
  readFolder: nothing,
  digest: nothing,
  git: nothing,
  addresses: () => [],
};

function failure(file: string, place: string, problem: string): Error {
  return new Error(`${file}: ${place}: ${problem}`.replace(/[\p{Cc}\u2028\u2029]+/gu, ' '));
}

function failureAt(file: string, { path, problem }: Miss): Error {
  const keys = path.map((key) =>
    typeof key === 'string' && /^\w+$/.test(key) ? `.${key}` : `[${JSON.stringify(key)}]`,
  );
  return failure(file, keys.join('').replace(/^\./, '') || 'top level', problem);
}

/** Where the text stops being JSON. Not every message of `JSON.parse` has a position, but that of a cut-off text does. */
function syntaxErrorAt(text: string): number {
  const isSoundStart = (length: number): boolean => {
    try {
      JSON.parse(text.slice(0, length));
      return true;
    } catch (error) {
      const { message } = error as Error;
      return message.includes('end of JSON') || Number(/position (\d+)/.exec(message)?.[1]) >= length;
    }
  };
  let [sound, broken] = [0, text.length + 1];
  while (broken - sound > 1) {
    const middle = (sound + broken) >> 1;
    if (isSoundStart(middle)) sound = middle;
    else broken = middle;
  }
  return sound;
}

/** `JSON.parse` lets a repeated key hide the first. JSON is YAML too, whose reader objects. */
function refuseRepeatedKey(text: string, file: string): void {
  try {
    load(text.replaceAll('\t', ' '));
  } catch (error) {
    if (!(error instanceof YAMLException) || !error.reason.includes('duplicated')) return;
    throw failure(file, `line ${error.mark.line + 1}`, 'this key is given twice; keep one');
  }
}

function parseJson(text: string, file: string): unknown {
  if (text.includes('\0')) throw failure(file, 'line 1', 'this is not UTF-8 text; save the file as UTF-8');
  try {
    return JSON.parse(text);
  } catch {
    const at = syntaxErrorAt(text);
    const lines = text.slice(0, at).split('\n');
    const found = at < text.length ? `unexpected ${JSON.stringify(text[at])}` : 'the file ends too early';
    const place = `line ${lines.length}, column ${(lines.at(-1)?.length ?? 0) + 1}`;
    throw failure(file, place, `${found}; write plain JSON, with double quotes and no comments or trailing commas`);
  }
}

/** Throws one line that names the file, the place and the fix. */
export function readUserGrammar(text: string, file: string): Grammar {
  const plain = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const parsed = grammarSchema.safeParse(parseJson(plain, file));
  refuseRepeatedKey(plain, file);
  if (!parsed.success) {
    const issue = parsed.error.issues[0];
    const path = (issue?.path ?? []).map((key) => (typeof key === 'number' ? key : String(key)));
    const problem =
      path[0] === 'version'
        ? 'this agency-hold reads version 1; write "version": 1, or update agency-hold for a newer file'
        : `${issue?.message}; correct it as schemas/grammar.schema.json describes`;
    throw failureAt(file, { path, problem });
  }
  const mistake = firstMistake(parsed.data);
  if (mistake) throw failureAt(file, mistake);
  const missOf = (grammar: Grammar): Miss | undefined =>
    failingExamples(grammar, {
      grammars: [grammar],
      world: EMPTY_WORLD,
      cwd: '/project',
      env: {},
      allowsDoubt: true,
    })[0];
  const grammar = defineGrammar(parsed.data);
  const miss = missOf(grammar);
  if (!miss) return grammar;
  // The author's examples come before what an option means by convention.
  const literal = defineGrammar(parsed.data, { literal: true });
  if (missOf(literal)) throw failureAt(file, miss);
  return literal;
}
