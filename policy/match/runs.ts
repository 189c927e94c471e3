// What an invocation starts: its program, and the script that this program is given.
import { basename, dirname } from 'node:path';
import type { Invocation, Word } from '../../parser/types.ts';
import { programName, textOf } from '../../parser/words.ts';
import { isShellName, readShellOptions } from '../../platform/pure/shell-argv.ts';
import type { ProgramCall } from '../grammar/action.ts';
import { absolute } from '../locations.ts';
import { formsOfProgram } from '../name-forms.ts';
import type { Environment, World } from '../types.ts';
import { scriptOfConsole } from './frameworks.ts';
import { expandGlobs } from './globs.ts';
import { isInterpreter, type ScriptRun, scriptRunBy, stdinRun, textRun } from './interpreters.ts';
import { findProgram, linkNames, packageCommands } from './program-files.ts';

export interface Run {
  /** The forms of the name that it was called by, then those of the links behind it. */
  names: string[];
  /** The word that names its file. */
  word?: Word;
  /** Absolute. Absent when it is not found, or on another machine. */
  path?: string;
  /** The module that `python -m` runs. */
  module?: string;
  /** A script that comes as text. */
  text?: string;
  /** Whether it is a file handed to an interpreter or a shell. */
  interpreted: boolean;
  call: ProgramCall;
}

/** The files behind `npm`, `yarn` and their kin, which node may be given directly. */
const LAUNCHERS = /^(?:(np[mx])-cli|(yarn|pnpm|pnpx))(?:-[\d.]+)?\.[cm]?js$/;

const PACKAGE_MAIN = '__main__.py';
/** The `program` of a run that has no `names`: one whose name is hidden, or code that comes as text. */
export const NAMELESS = '';

/** A module is the program of its name wherever Python finds it. The last form is that of a command's entry point. */
function moduleNames(module: string): string[] {
  return [...new Set([module, module.replaceAll('_', '-'), `${module}.__main__`])];
}

export function isOnOtherFiles({ elsewhere }: Invocation): boolean {
  return elsewhere !== undefined && !elsewhere.sameFiles;
}

export function isShell({ argv }: Invocation): boolean {
  const name = programName(argv[0]);
  return name !== undefined && isShellName(name);
}

export function environmentOf(invocation: Invocation, outer: Environment): Pick<ProgramCall, 'env' | 'unknownEnv'> {
  const base = isOnOtherFiles(invocation) ? {} : outer;
  const assigned = Object.entries(invocation.env);
  if (assigned.length === 0) return { env: base, unknownEnv: [] };
  const values = assigned.flatMap(([name, word]) => (word.known ? [[name, word.text]] : []));
  const unknownEnv = assigned.filter(([, word]) => !word.known).map(([name]) => name);
  return { env: { ...base, ...Object.fromEntries(values) }, unknownEnv };
}

function namesOf(name: string | undefined, path: string | undefined, world: World): string[] {
  const names = [
    ...(name === undefined ? [] : formsOfProgram(name, path, world)),
    ...(path === undefined ? [] : linkNames(path, world)),
  ];
  return [...new Set(names.map((each) => each.replace(LAUNCHERS, '$1$2')))];
}

/** `sh -c "$(cat x.sh)"` and a script on standard input are that script, though no file is named. */
function shellTextRun({ argv, stdin }: Invocation): ScriptRun | undefined {
  const args = argv.slice(1);
  const { on, operands } = readShellOptions(args.map(textOf));
  const [first, ...rest] = args.slice(operands);
  if (on.has('noexec')) return undefined;
  if (on.has('command')) return first?.known ? textRun(first, rest.slice(1)) : undefined;
  return on.has('stdin') || !first ? stdinRun(stdin, args.slice(operands)) : stdinRun(stdin, rest);
}

/** `path` is the script's file, if that is on this machine. */
function runOfScript(script: ScriptRun, path: string | undefined, call: ProgramCall, world: World): Run {
  const { file: word, text, args } = script;
  const commands = path === undefined ? [] : packageCommands(path, world);
  const fileNames = [...new Set([...commands, ...namesOf(programName(word), path, world)])];
  const module = script.module ?? (path && fileNames.includes(PACKAGE_MAIN) ? basename(dirname(path)) : undefined);
  const names = module ? [...fileNames.filter((name) => name !== PACKAGE_MAIN), ...moduleNames(module)] : fileNames;
  return { names, word, path, module, text, interpreted: true, call: { ...call, program: names[0] ?? NAMELESS, args } };
}

export function runsOf(invocation: Invocation, outer: Environment, world: World): Run[] {
  const { cwd, stdin } = invocation;
  const isLocal = !isOnOtherFiles(invocation);
  const expand = (words: Word[]): Word[] => (isLocal ? expandGlobs(words, cwd, world) : words);
  const [word, ...args] = expand(invocation.argv);
  if (!word || invocation.defined) return [];
  const environment = environmentOf(invocation, outer);
  const hasFile = word.known && isLocal && !invocation.inProcess;
  const path = hasFile ? findProgram(word.text, cwd, environment.env.PATH, world) : undefined;
  const names = namesOf(programName(word), path, world);
  const call: ProgramCall = { program: names[0] ?? NAMELESS, args, cwd, stdin, ...environment };
  const runs: Run[] = [{ names, word, path, interpreted: false, call }];

  const interpreter = names.find(isInterpreter);
  const addScript = (script: ScriptRun | undefined): void => {
    if (!script) return;
    const given = isLocal ? textOf(script.file) : undefined;
    let file = given === undefined ? undefined : absolute(given, cwd);
    // A shell looks along PATH for a script that is not in the working folder.
    if (given !== undefined && interpreter === undefined && (file === undefined || !world.stat(file)))
      file = findProgram(given, cwd, call.env.PATH, world) ?? file;
    runs.push(runOfScript(script, file, call, world));
  };
  if (interpreter !== undefined) addScript(scriptRunBy({ ...call, program: interpreter }, world));
  else if (!invocation.script) addScript(isShell(invocation) ? shellTextRun(invocation) : undefined);
  else if (textOf(invocation.script.file) !== textOf(invocation.argv[0]) || !word.known)
    addScript({ file: expand([invocation.script.file])[0], args: expand(invocation.script.args) });
  const last = runs.at(-1);
  if (last && isLocal) addScript(scriptOfConsole(last.names, last.call, world));
  return runs;
}
