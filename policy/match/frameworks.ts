// Frameworks whose command line also runs code that it is given, inside a process that can run any of their tasks.
import type { Word } from '../../parser/types.ts';
import { textOf } from '../../parser/words.ts';
import type { ProgramCall } from '../grammar/action.ts';
import { optionTable, readOptions } from '../grammar/options.ts';
import { absolute } from '../locations.ts';
import type { World } from '../types.ts';
import type { ScriptRun } from './interpreters.ts';

export interface Framework {
  programs: string[];
  /** The commands that run code from their arguments or their standard input. */
  consoles: string[];
  /** How code runs one of its tasks with no new process. */
  callsTask: RegExp;
}

export const FRAMEWORKS: Framework[] = [
  {
    programs: ['manage.py', 'django-admin', 'django'],
    consoles: ['shell', 'shell_plus'],
    callsTask: /call_command|execute_from_command_line|\bmanagement\b/,
  },
  { programs: ['rails', 'rake'], consoles: ['runner', 'r', 'console', 'c'], callsTask: /\bRake\b|\bRails::Command\b/ },
  { programs: ['artisan'], consoles: ['tinker'], callsTask: /\bArtisan\b|\bKernel::class\b/ },
  { programs: ['flask'], consoles: ['shell'], callsTask: /\btest_cli_runner\b|\bapp\.cli\b/ },
];

const OPTIONS = optionTable('--environment|-e= --env= --command|-c= --execute= --settings= --pythonpath= --app|-A=');

/** The framework and the operands after its command, if the call is of its console. */
export function consoleOf(names: string[], { args }: ProgramCall): { framework: Framework; rest: Word[] } | undefined {
  const framework = FRAMEWORKS.find(({ programs }) => names.some((name) => programs.includes(name)));
  if (!framework) return undefined;
  const [command, ...rest] = readOptions(args, OPTIONS).operands;
  const isConsole = command?.known && framework.consoles.includes(command.text);
  return isConsole && !args.some((word) => textOf(word) === '--help') ? { framework, rest } : undefined;
}

/** The file that a framework's console is asked to run, as in `rails runner FILE` and `manage.py shell < FILE`. */
export function scriptOfConsole(names: string[], call: ProgramCall, world: World): ScriptRun | undefined {
  const rest = consoleOf(names, call)?.rest;
  if (!rest) return undefined;
  const [first, ...args] = rest;
  const file = first && textOf(first) !== '-' ? first : call.stdin.from === 'file' ? call.stdin.path : undefined;
  const path = file?.known && /^[^\0\n]{1,255}$/.test(file.text) ? absolute(file.text, call.cwd) : undefined;
  return path !== undefined && world.stat(path)?.kind === 'file' ? { file, args } : undefined;
}
