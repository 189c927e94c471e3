// A grammar that a user wrote as a JSON file.
import { parseJson, placeAt } from '../../platform/pure/json.ts';
import type { World } from '../types.ts';
import type { Grammar } from './action.ts';
import { defineGrammar } from './engine.ts';
import { failingExamples, type Miss } from './examples.ts';
import { firstMistake } from './mistakes.ts';
import { grammarSchema } from './schema.ts';

const nothing = (): undefined => undefined;
/** Examples must hold on any machine, so they are tried on one without files. */
const EMPTY_WORLD: World = {
  foldsNames: false,
  stat: nothing,
  lstat: nothing,
  realPath: nothing,
  readText: nothing,
  readLink: nothing,
  readStart: nothing,
  socketServer: nothing,
  tmuxPane: nothing,
  process: nothing,
  now: () => 0,
  readFolder: nothing,
  readEntries: nothing,
  digest: nothing,
  git: nothing,
  addresses: () => [],
  lookupFailed: () => false,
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

function readJson(text: string, file: string): unknown {
  if (text.includes('\0')) throw failure(file, 'line 1', 'this is not UTF-8 text; save the file as UTF-8');
  return parseJson(text, (problem, offset) => {
    const { line, column } = placeAt(text, offset);
    const fix = 'write plain JSON, with double quotes, each key once, and no comments or trailing commas';
    return failure(file, `line ${line}, column ${column}`, `${problem}; ${fix}`);
  });
}

/** Throws one line that names the file, the place and the fix. */
export function readUserGrammar(text: string, file: string): Grammar {
  const plain = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
  const parsed = grammarSchema.safeParse(readJson(plain, file));
  if (!parsed.success) {
    const issue = parsed.error.issues[0];
    const path = (issue?.path ?? []).map((key) => (typeof key === 'number' ? key : String(key)));
    const problem =
      path[0] === 'version'
        ? 'this agency-hold reads version 1; write "version": 1, or update agency-hold for a newer file'
        : `${issue?.message}; correct it as schemas/grammar.schema.json describes`;
    throw failureAt(file, { path, problem });
  }
  const { data } = parsed;
  const mistake = firstMistake(data);
  if (mistake) throw failureAt(file, mistake);
  const tried = (literal: boolean): { grammar: Grammar; miss: Miss | undefined } => {
    const source = JSON.stringify({ file: { ...data, examples: [] }, literal });
    const grammar = { ...defineGrammar({ ...data, literal }), source };
    const setting = { grammars: [grammar], world: EMPTY_WORLD, cwd: '/project', env: {}, allowsDoubt: true };
    return { grammar, miss: failingExamples(grammar, setting)[0] };
  };
  const { grammar, miss } = tried(false);
  if (!miss) return grammar;
  // The author's examples come before what an option means by convention.
  const literal = tried(true);
  if (!literal.miss) return literal.grammar;
  throw failureAt(file, miss);
}

/** The grammar that had this `source`, which holds keep in the journal. */
export function restoreGrammar(source: string): Grammar {
  const { file, literal } = JSON.parse(source);
  return { ...defineGrammar({ ...file, literal }), source };
}
