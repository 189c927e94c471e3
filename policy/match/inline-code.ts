// Code that an interpreter is given as text. It is never run or parsed here, only split into tokens.
import { join } from 'node:path';
import type { Word } from '../../parser/types.ts';
import { known, textOf } from '../../parser/words.ts';
import type { Comparison, ProgramCall } from '../grammar/action.ts';
import { absolute } from '../locations.ts';
import type { World } from '../types.ts';
import { isInterpreter, scriptRunBy } from './interpreters.ts';

const TOKEN = /(["'`])((?:(?!\1)[^\\\n]|\\.){0,4096})\1|[\w$]+|[^\s;]/g;
const LOADS =
  /\b(?:require(?:_relative|_once)?|import|from|include(?:_once)?|load|dofile|do|source|run_path|run_module|import_module|__import__)\s{0,8}\(?\s{0,8}(["'`])([^"'`\n]{1,4096})\1/g;
/** With these, any path in the code may be one whose text is run. */
const RUNS_TEXT = /\b(?:(?<!\.)(?:exec|eval)|spec_from_file_location)\s*\(/;
const PYTHON_IMPORT = /\b(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t(]+([\w., \t]{1,1024})/g;
const PRELOADS = /^(?:-r|--require|--import|--preload)(?:=(.*))?$/;
const ENDINGS = ['', '.js', '.cjs', '.mjs', '.ts', '/index.js', '.rb', '.py', '/__main__.py'];

/** Without spacing, semicolons and the choice of quotes. */
function tokensOf(code: string): string {
  const tokens = [...code.matchAll(TOKEN)].map(([token, quote, text]) =>
    quote ? `"${text?.replace(/\\(["'`])/g, '$1')}` : token,
  );
  return `\0${tokens.join('\0')}\0`;
}

/** Undefined unless the held words give inline code and the call has that code. */
export function compareCode(heldWords: string[], call: ProgramCall, world: World): Comparison | undefined {
  if (!isInterpreter(call.program)) return undefined;
  const held = scriptRunBy({ ...call, args: heldWords.map(known), stdin: { from: 'inherited' } }, world);
  const given = held?.text ? scriptRunBy(call, world) : undefined;
  if (!held?.text || !given?.text || held.args.some((word, at) => textOf(word) !== textOf(given.args[at]))) {
    return undefined;
  }
  const [wanted, tokens] = [tokensOf(held.text), tokensOf(given.text)];
  if (wanted === tokens) return { result: 'same', why: 'it has the held code' };
  return tokens.includes(wanted) ? { result: 'unknown fact', why: 'its code has the held code in it' } : undefined;
}

function pythonPaths(code: string, loaded: string[], literals: string[], { env }: ProgramCall): string[] {
  const imported = [...code.matchAll(PYTHON_IMPORT)].flatMap(([, from, list = '']) => {
    const names = list.split(',').map((name) => name.trim().replace(/\s.*/s, ''));
    return from === undefined ? names : [from, ...names.map((name) => `${from}.${name}`)];
  });
  const folders = /\bsys\.path\b|\bchdir\b/.test(code) ? literals.slice(0, 16) : [];
  const roots = ['.', ...(env.PYTHONPATH?.split(':') ?? []), ...folders];
  return roots.flatMap((root) => [...imported, ...loaded].map((module) => join(root, ...module.split('.'))));
}

/** The files that an interpreter loads by its inline code or an option, and the arguments that they will see. */
export function pathsLoadedBy(call: ProgramCall, world: World): { paths: string[]; args: Word[] } {
  if (!isInterpreter(call.program)) return { paths: [], args: [] };
  const { text: code = '', args = [] } = scriptRunBy(call, world) ?? {};
  const literals = [...code.matchAll(TOKEN)].flatMap(([, , text]) => text ?? []);
  const loaded = [...code.matchAll(LOADS)].flatMap(([, , path]) => path ?? []);
  const preloaded = call.args.flatMap((word, at) => {
    const option = textOf(word)?.match(PRELOADS);
    return option ? (option[1] ?? textOf(call.args[at + 1]) ?? []) : [];
  });
  const stems = [
    ...loaded,
    ...preloaded,
    ...(RUNS_TEXT.test(code) ? literals : []),
    ...(call.program.startsWith('py') ? pythonPaths(code, loaded, literals, call) : []),
  ];
  const paths = [...new Set(stems)]
    .filter((stem) => /^[^\0]{1,255}$/.test(stem))
    .flatMap((stem) => ENDINGS.flatMap((ending) => absolute(stem + ending, call.cwd) ?? []));
  return { paths: paths.filter((path) => world.stat(path)?.kind === 'file'), args };
}
