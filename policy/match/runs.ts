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

/** A module is the program of its name wherever Python finds it. The last form is that of a command's entry point. */
function moduleNames(module: string): string[] {
  return [...new Set([module, module.replaceAll('_', '-'), `${module}.__main__`])];
}

export function isOnOtherFiles({ elsewhere }: Invocation): boolean {
  return elsewhere !== undefined && !elsewhere.sameFiles;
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
  const [program, ...args] = argv;
  if (!isShellName(programName(program) ?? '')) return undefined;
  const { on, operands } = readShellOptions(args.map(textOf));
  const [first, ...rest] = args.slice(operands);
  if (on.has('noexec')) return undefined;
  if (on.has('command')) return first?.known ? textRun(first, rest.slice(1)) : undefined;
  return on.has('stdin') || !first ? stdinRun(stdin, args.slice(operands)) : stdinRun(stdin, rest);
}

export function runsOf(invocation: Invocation, outer: Environment, world: World): Run[] {
  const runs = programAndScript(invocation, outer, world);
  const last = runs.at(-1);
  const script = last && !isOnOtherFiles(invocation) ? scriptOfConsole(last.names, last.call, world) : undefined;
  if (!last || !script?.file?.known) return runs;
  const path = absolute(script.file.text, last.call.cwd);
  const names = namesOf(programName(script.file), path, world);
  const call = { ...last.call, program: names[0] ?? '', args: script.args };
  return [...runs, { names, word: script.file, path, interpreted: true, call }];
}

function programAndScript(invocation: Invocation, outer: Environment, world: World): Run[] {
  const { cwd, stdin } = invocation;
  const isLocal = !isOnOtherFiles(invocation);
  const expand = (words: Word[]): Word[] => (isLocal ? expandGlobs(words, cwd, world) : words);
  const [word, ...args] = expand(invocation.argv);
  if (!word || invocation.defined) return [];
  const environment = environmentOf(invocation, outer);
  const hasFile = word.known && isLocal && !invocation.inProcess;
  const path = hasFile ? findProgram(word.text, cwd, environment.env.PATH, world) : undefined;
  const names = namesOf(programName(word), path, world);
  const call: ProgramCall = { program: names[0] ?? '', args, cwd, stdin, ...environment };
  const program: Run = { names, word, path, interpreted: false, call };

  const interpreter = names.find(isInterpreter);
  let script: ScriptRun | undefined;
  if (interpreter !== undefined) script = scriptRunBy({ ...call, program: interpreter }, world);
  else if (!invocation.script) script = shellTextRun(invocation);
  else if (textOf(invocation.script.file) !== textOf(invocation.argv[0]) || !word.known) {
    script = { file: expand([invocation.script.file])[0], args: expand(invocation.script.args) };
  }
  if (!script) return [program];

  const given = isLocal ? textOf(script.file) : undefined;
  let file = given === undefined ? undefined : absolute(given, cwd);
  // A shell looks along PATH for a script that is not in the working folder.
  if (given !== undefined && interpreter === undefined && (file === undefined || !world.stat(file))) {
    file = findProgram(given, cwd, call.env.PATH, world) ?? file;
  }
  const commands = file === undefined ? [] : packageCommands(file, world);
  const fileNames = [...new Set([...commands, ...namesOf(programName(script.file), file, world)])];
  const module = script.module ?? (file && fileNames.includes(PACKAGE_MAIN) ? basename(dirname(file)) : undefined);
  const scriptNames = module
    ? [...fileNames.filter((name) => name !== PACKAGE_MAIN), ...moduleNames(module)]
    : fileNames;
  const scriptCall = { ...call, program: scriptNames[0] ?? basename(file ?? ''), args: script.args };
  return [
    program,
    {
      names: scriptNames,
      word: script.file,
      path: file,
      module,
      text: script.text,
      interpreted: true,
      call: scriptCall,
    },
  ];
}
