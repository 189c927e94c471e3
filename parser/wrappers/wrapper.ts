import type { Budget } from '../limits.ts';
import type { Elsewhere, Stdin, UnknownText, Word } from '../types.ts';
import type { Choose, OptionLine, OptionRules } from './options.ts';

/** One thing that a wrapper starts. */
export interface Launch {
  /** The command, or with `text`, the arguments of that text. */
  argv?: Word[];
  /** Shell text, of which parts may be unknown. */
  text?: string;
  /** Why something may run that cannot be named. */
  unknown?: Pick<UnknownText, 'kind' | 'reason'>;
  cwd?: Word;
  /** `NAME=value` words. */
  env?: Word[];
  unset?: Word[];
  /** Variables that get a value of the wrapper's choosing. */
  sets?: string[];
  /** Whether it starts without the caller's variables. */
  fresh?: boolean;
  stdin?: Stdin;
  /** Whether it may not be started at all. */
  branch?: boolean;
  /** Whether it may be started any number of times. */
  repeats?: boolean;
  elsewhere?: Elsewhere;
}

export function handedTo(service: string, target: Word | undefined, sameFiles: boolean): Elsewhere {
  return { service, ...(target && { target: target.known ? target.text : target.source }), sameFiles };
}

export interface Reads {
  budget: Budget;
  /** The text of a file, or of standard input for `-`. It is UNKNOWN where that cannot be read. */
  content(file: Word): string;
}

export interface Surroundings extends Reads {
  stdin: Stdin;
  state: { value(name: string): string | undefined };
}

export type OneReading = Surroundings & { choose: Choose };

export interface WrapperCall extends OneReading {
  args: Word[];
  line: OptionLine;
}

/**
 * How a program's arguments name what it starts. Options in `text`, `chdir`, `env` and `unset` take a value.
 * An option that no field lists is read both with and without one.
 */
export interface Wrapper extends OptionRules {
  /** Options with which it starts nothing. `--help` and `--version` always count. */
  inert?: string;
  /** Set when its options are not getopt's, and `launches` reads them from `args`. */
  ownSyntax?: true;
  /** How many operands of its own come before the command. */
  operands?: number;
  /** Whether everything after `--` is the command, however many operands came before. */
  dashes?: boolean;
  /** Whether more options may follow those operands. */
  optionsAfter?: boolean;
  /** Whether `NAME=value` words may come before the command. */
  assignments?: boolean;
  /** What the remaining words are: an argv (the default), shell text once `joined`, or `nothing` that runs. */
  rest?: 'joined' | 'nothing';
  /** Options that make the remaining words an argv after all. */
  direct?: string;
  /** Options whose value is shell text. */
  text?: string;
  chdir?: string;
  env?: string;
  unset?: string;
  /** Variables that it sets by itself. */
  sets?: string;
  /** Whether, or with which options, it drops the caller's variables. */
  fresh?: true | string;
  /** Whether, or with which options, it runs the command in a folder of its own choosing. */
  moves?: true | string;
  /** Whether, or with which options, it may start the command again and again. */
  repeats?: true | string;
  /** Options that undo `moves`. */
  stays?: string;
  /** Whether, or with which options, it runs its standard input as shell text when it is given no command. */
  readsShell?: true | string;
  /** Set when a service outside this process tree runs the command, on these files (`local`) or others (`remote`). */
  handsOff?: 'local' | 'remote';
  /** Options that name the host or pane. Without them it is the first operand. */
  target?: string;
  /** Whether it does something that a hold may name, apart from starting the command. */
  acts?: true | ((args: Word[]) => boolean);
  /** Whether it prints just what the command prints. */
  transparent?: boolean;
  /** Each key is one or more names, with spaces between them. */
  subcommands?: Wrappers;
  /** For what the fields above cannot say. Undefined leaves the call to them. */
  launches?(call: WrapperCall): Launch[] | undefined;
  /** What it starts besides its command. */
  also?(call: WrapperCall): Launch[];
}

export type Wrappers = Record<string, Wrapper>;
