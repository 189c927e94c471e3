// Reads a shell's own command line.

const SHELL_NAME = /^-?(sh|r?bash|dash|ash|hush|zsh|[mol]?ksh(93)?|pdksh|posh|yash)(-?\d[\d.]*|-static)?$/;
const LONG_WITH_VALUE = new Set(['--rcfile', '--init-file', '--emulate']);
const LONG_RUNNING_NOTHING = new Set(['--help', '--version', '--dump-strings', '--dump-po-strings', '--pretty-print']);
const OPTION_LETTERS: Record<string, string> = {
  a: 'allexport',
  c: 'command',
  e: 'errexit',
  f: 'noglob',
  i: 'interactive',
  n: 'noexec',
  s: 'stdin',
  D: 'noexec',
};

export interface ShellOptions {
  /** The long names of the options that are on, with `command` for `-c` and `stdin` for `-s`. */
  on: Set<string>;
  /** The index of the first argument that is no option. */
  operands: number;
}

export function isShellName(program: string): boolean {
  return SHELL_NAME.test(program.slice(program.lastIndexOf('/') + 1));
}

/** Reads the options of a shell or of `set` into `on`. An undefined argument is unknown, and ends them. */
export function readShellOptions(args: readonly (string | undefined)[], on = new Set<string>()): ShellOptions {
  let index = 0;
  for (let arg = args[0]; arg !== undefined && /^[-+]/.test(arg); arg = args[index]) {
    index++;
    if (arg === '--' || arg === '-') break;
    if (arg.startsWith('--')) {
      if (LONG_WITH_VALUE.has(arg)) index++;
      on.add(LONG_RUNNING_NOTHING.has(arg) ? 'noexec' : arg.slice(2));
      continue;
    }
    for (const letter of arg.slice(1)) {
      const name = letter === 'o' || letter === 'O' ? args[index++] : OPTION_LETTERS[letter];
      if (name === undefined) continue;
      if (arg.startsWith('-') || letter === 'c') on.add(name);
      else on.delete(name);
    }
  }
  return { on, operands: index };
}

/**
 * Undefined when the argv is not a shell's. `text` is what `-c` runs: undefined without `-c`, and empty when the shell
 * only checks it (`-n`).
 */
export function readShellArgv(argv: readonly string[]): { text: string | undefined } | undefined {
  const [program, ...args] = argv[0]?.match(/(^|\/)(busybox|toybox)$/) ? argv.slice(1) : argv;
  if (program === undefined || !isShellName(program)) return undefined;
  const { on, operands } = readShellOptions(args);
  if (!on.has('command')) return { text: undefined };
  return { text: on.has('noexec') ? '' : args[operands] };
}
