// Finds the script that an interpreter is asked to run. The parser does this for shells.
import { join } from 'node:path';
import type { Stdin, Word } from '../../parser/types.ts';
import { known, spells, textOf, unknown } from '../../parser/words.ts';
import type { ProgramCall } from '../grammar/action.ts';
import { isOn, optionTable, optionValue, readOptions } from '../grammar/options.ts';
import { absolute } from '../locations.ts';
import type { World } from '../types.ts';

export interface ScriptRun {
  /** Absent for a module that is not among the local files. */
  file?: Word;
  /** For `python -m`: the module, or the package whose `__main__` it is. */
  module?: string;
  /** The script itself, when it comes as an argument or on standard input. */
  text?: string;
  args: Word[];
}

interface Interpreter {
  names: RegExp;
  options: string;
  /** Options that give the program as text. */
  inline?: string[];
  /** Options with which the script is only read. */
  inert?: string[];
  /** Words that may stand before the script. */
  verbs?: string[];
  /** What it adds to a path that names no file. */
  endings?: string[];
}

const NODE_OPTIONS = `--eval|-e= --print|-p= --check|-c --require|-r= --import= --loader|--experimental-loader=
  --conditions|-C= --env-file= --env-file-if-exists= --input-type= --title= --watch-path= --inspect-port=
  --disable-warning= --unhandled-rejections= --tsconfig= --project|-P= --compiler-options|-O= --version|-v --help|-h`;

const INTERPRETERS: Interpreter[] = [
  {
    names: /^(python|pypy)[\d.]*$/,
    options: '-c= -m= -W= -X= --check-hash-based-pycs= --version|-V --help|-h',
    inline: ['-c'],
    endings: ['/__main__.py'],
  },
  {
    names: /^(node|nodejs|tsx|ts-node|ts-node-esm|vite-node|zx)$/,
    options: NODE_OPTIONS,
    inline: ['--eval', '--print'],
    inert: ['--check'],
    verbs: ['watch'],
    endings: ['.js', '.ts', '/index.js', '/index.ts'],
  },
  { names: /^(bun|deno)$/, options: '--eval|-e= --config|-c= --preload|-r=', inline: ['--eval'], verbs: ['run'] },
  { names: /^ruby[\d.]*$/, options: '-e= -I= -r= -E= -c -W=? -x=?', inline: ['-e'], inert: ['-c'] },
  { names: /^perl[\d.]*$/, options: '-e|-E= -I= -M=? -m=? -i=? -F=? -C=? -d=? -c', inline: ['-e'], inert: ['-c'] },
  { names: /^php[\d.]*$/, options: '-r= -d= -c= -l -s -w', inline: ['-r'], inert: ['-l', '-s', '-w'] },
  { names: /^(lua[\d.]*|Rscript)$/, options: '-e= -l=', inline: ['-e'] },
  {
    names: /^ld(-linux.*|-musl.*)?\.so[.\d]*$/,
    options: '--library-path= --preload= --argv0= --audit= --list --verify',
    inert: ['--list', '--verify'],
  },
  { names: /^fish$/, options: '--command|-c= --no-execute|-n', inline: ['--command'], inert: ['--no-execute'] },
];
const TABLES = INTERPRETERS.map((each) => ({
  ...each,
  table: optionTable(`--help --version ${each.options}`, { stopAtOperand: true }),
}));
/** Modules that run the script that follows them. */
const PYTHON_RUNNERS = /^(cProfile|profile|pdb|trace|runpy)$/;
const RUNNER_OPTIONS = optionTable('-o= -s= -c= -m=', { stopAtOperand: true });

export const COMMON_INTERPRETERS = [
  'python',
  'python3',
  'node',
  'tsx',
  'ts-node',
  'bun',
  'deno',
  'ruby',
  'perl',
  'php',
];

export function isInterpreter(name: string): boolean {
  return INTERPRETERS.some(({ names }) => names.test(name));
}

function firstFile(paths: string[], cwd: string | undefined, world: World): Word | undefined {
  const found = paths.find((given) => {
    const path = absolute(given, cwd);
    return path !== undefined && world.stat(path)?.kind === 'file';
  });
  return found === undefined ? undefined : known(found);
}

function moduleRun(module: Word, args: Word[], call: ProgramCall, world: World): ScriptRun | undefined {
  if (!module.known) return { file: module, args };
  if (PYTHON_RUNNERS.test(module.text)) {
    const options = readOptions(args, RUNNER_OPTIONS);
    const inner = optionValue(options, '-m');
    if (inner) return moduleRun(inner, options.operands, call, world);
    return options.operands[0] && { file: options.operands[0], args: options.operands.slice(1) };
  }
  const stems = ['.', ...(call.env.PYTHONPATH?.split(':') ?? [])].map((root) => join(root, ...module.text.split('.')));
  const paths = stems.flatMap((stem) => [`${stem}/__main__.py`, `${stem}.py`]);
  return { file: firstFile(paths, call.cwd, world), module: module.text.replace(/\.__main__$/, ''), args };
}

/** A script that comes as text, or one that could be any when the text is unknown. */
export function textRun(text: Word, args: Word[]): ScriptRun {
  return text.known ? { text: text.text, args } : { file: unknown(text.source), args };
}

export function stdinRun(stdin: Stdin, args: Word[]): ScriptRun | undefined {
  if (stdin.from === 'file') return { file: stdin.path, args };
  if (stdin.from === 'inherited') return undefined;
  return textRun(stdin.from === 'text' ? stdin.text : unknown('its input'), args);
}

export function scriptRunBy(call: ProgramCall, world: World): ScriptRun | undefined {
  const interpreter = TABLES.find(({ names }) => names.test(call.program));
  if (!interpreter) return undefined;
  const { table, inline = [], inert = [], verbs = [], endings = [] } = interpreter;

  // Python's own options end after the module's name.
  const moduleAt = call.args.findIndex((word) => spells(word, /^-[A-VYZabd-ln-z]*m/));
  if (moduleAt >= 0 && call.program.startsWith('py')) {
    const end = moduleAt + (spells(call.args[moduleAt], /^-[^m]*m$/) ? 2 : 1);
    const own = readOptions(call.args.slice(0, end), table);
    const module = own.operands.length === 0 && !isOn(own, '-c') && optionValue(own, '-m');
    if (module) return moduleRun(module, call.args.slice(end), call, world);
  }

  let options = readOptions(call.args, table);
  if (verbs.some((verb) => verb === textOf(options.operands[0])))
    options = readOptions(options.operands.slice(1), table);
  if (isOn(options, '--help', '--version', ...inert)) return undefined;
  const code = optionValue(options, ...inline);
  if (code && !code.known && (code.prefix.trim() || code.suffix.trim())) return undefined;
  if (code) return textRun(code, call.args.slice(call.args.indexOf(code) + 1));
  const [file, ...args] = options.operands;
  if (!file || spells(file, /^(-|\/dev\/stdin)$/)) return stdinRun(call.stdin, args);
  const paths = file.known ? ['', ...endings].map((ending) => file.text + ending) : [];
  return { file: firstFile(paths, call.cwd, world) ?? file, args };
}
