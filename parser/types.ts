/** A word is known or unknown, never guessed. */
export type Word = KnownWord | UnknownWord;

export interface KnownWord {
  known: true;
  text: string;
  /** Set when the word has unquoted glob characters: the pattern, with its literal parts backslash-escaped. */
  glob?: string;
}

export interface UnknownWord {
  known: false;
  /** The word as it was written. */
  source: string;
  /** What it surely starts and ends with. */
  prefix: string;
  suffix: string;
  /** Whether it may become no word or several. */
  splits: boolean;
  /** For the variable of a loop over a glob: that glob, absolute. The word is one of its matches. */
  among?: KnownWord;
}

/** Line and column count from 1. `file` is absent for the text that was handed in. */
export interface Place {
  file?: string;
  line: number;
  column: number;
}

export interface Redirect {
  mode: 'read' | 'write' | 'append';
  target: Word;
}

export type Stdin =
  | { from: 'inherited' }
  | { from: 'pipe'; parts?: StreamPart[] }
  | { from: 'text'; text: Word; parts?: StreamPart[] }
  | { from: 'file'; path: Word };

/** One stretch of a stream that joins files and known text. A path is absolute, and may be a glob. */
export type StreamPart = { text: string } | { path: Word };

/** A program outside this process tree or machine that is asked to run a command. */
export interface Elsewhere {
  /** For example `ssh`, `docker` or `tmux`. */
  service: string;
  /** The host, container or pane, as written. */
  target?: string;
  /** Whether the command sees this machine's files, as under tmux or `at`. */
  sameFiles: boolean;
}

export interface Invocation {
  /** Empty for a bare redirect. */
  argv: Word[];
  /** Undefined when an earlier `cd` makes it unknown, or the command runs on other files. */
  cwd: string | undefined;
  /** Variables that the text sets for this command, on top of the caller's environment. */
  env: Record<string, Word>;
  redirects: Redirect[];
  stdin: Stdin;
  /** `branch` when it may not be reached. */
  path: 'main' | 'branch';
  /** Set when it stands for any number of runs, as in a loop of unknown length. */
  repeats?: true;
  place: Place;
  /**
   * `wrapper` only starts its children (`env`, `sh -c`, `xargs`). `builtin` only changes or asks the shell (`cd`,
   * `export`, `test`). `script` is a shell script, run or sourced, whose children are its body if it was read.
   */
  role: 'program' | 'wrapper' | 'builtin' | 'script';
  /** Set for a call of a function or an alias, whose name is no program's: only its children run. */
  defined?: true;
  /** For a script: its file and its arguments, however it was started. */
  script?: { file: Word; args: Word[] };
  /** By argument: the whole text of each file that it names and that earlier commands spell out. */
  written?: Map<string, string>;
  /** Whether it reads the output of an earlier command of its pipeline. */
  downstream: boolean;
  /** Whether it runs without an exec of its own: a builtin, `eval`, `source`. */
  inProcess: boolean;
  elsewhere?: Elsewhere;
  /** In the order in which they would run. */
  children: Invocation[];
}

/** A stretch of text that may run something that the parser cannot name. */
export interface UnknownText {
  /**
   * - `expansion`: a variable or substitution gives the program, or the text that a shell runs.
   * - `input`: it comes on a pipe or the caller's standard input.
   * - `pasted`: a server takes it from a buffer, a file or a shell's history, so it could be any command.
   * - `script`: a script that is a process of its own was not read.
   * - `sourced`: a file that a shell reads into itself was not read. No exec names that file.
   * - `unread`: the text is there, but it has a syntax error, is in another language, or is past a limit.
   */
  kind: 'expansion' | 'input' | 'pasted' | 'script' | 'sourced' | 'unread';
  /** Set when a service runs it, so that no exec of its commands is seen. Otherwise each one is. */
  elsewhere?: Elsewhere;
  /** For `script` and `sourced`: the file, absolute where that is known. */
  file?: Word;
  /** The innermost command that runs it. Absent at the top of the text. */
  within?: Invocation;
  reason: string;
  place: Place;
  path: 'main' | 'branch';
}

export interface Parsed {
  /** In the order in which they would run. */
  invocations: Invocation[];
  unknown: UnknownText[];
  syntaxError?: { message: string; place: Place };
  timedOut: boolean;
}

export interface ParseContext {
  cwd: string | undefined;
  /** Variables whose value is certain. Any other is unknown. */
  env?: Readonly<Record<string, string>>;
  /** `$0`, `$1`, … Unknown when absent. */
  positionals?: Word[];
  /** The file that the text came from, for places. */
  file?: string;
  /** Reads a local script by its absolute path. Scripts are not followed when this is absent. */
  readFile?: (path: string) => string | undefined;
  /** Whether a script that runs as a process of its own is worth walking. `text` ends with its arguments. */
  follows?: (text: string, path: string) => boolean;
  /** Whether `Env` and `SH` may be the programs `env` and `sh`. */
  foldsNames?: boolean;
  /** A `performance.now()` time after which the rest is unknown. */
  deadline?: number;
}
