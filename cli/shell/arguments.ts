import { Failure } from '../../platform/failure.ts';

export interface ShellCall {
  gate: boolean;
  base?: string;
  /** Set by the `agency-hold-shell` launcher, which starts the shell itself. */
  forLauncher: boolean;
  /** The shell's own long options, such as `--posix`. */
  longOptions: string[];
  /** Everything after those, as the shell gets it. */
  shellArguments: string[];
  /** Whether the operand is `-c` text, not a script's path. */
  inline: boolean;
  operand: string;
  /** What follows the operand. */
  rest: string[];
}

const OWN_OPTION = /^--(gate|for-launcher|base(=.*)?)$/s;
const LONG_SHELL_OPTIONS = new Set(['--login', '--noprofile', '--norc', '--posix', '--verbose']);
const USAGE = 'use `agency-hold shell [--gate] [--base REF] SCRIPT` or `agency-hold shell -c TEXT`';

/** Finds the operand as bash does: `-c` is a flag like any other, and each `o` takes the next word. */
function findOperand(words: string[]): { inline: boolean; index: number } {
  let inline = false;
  for (let index = 0, word = words[0]; word !== undefined; word = words[++index]) {
    if (word === '--' || word === '-') return { inline, index: index + 1 };
    if (!/^[-+]/.test(word)) return { inline, index };
    if (LONG_SHELL_OPTIONS.has(word)) continue;
    // Left out: -i and -s read commands that were never checked, and -k moves words into the environment.
    if (!/^[-+][abcefhlmnoptuvxBCEHOPT]+$/.test(word)) throw new Failure(`the shell does not take ${word}; ${USAGE}`);
    inline ||= word.includes('c');
    index += word.replace(/[^oO]/g, '').length;
  }
  return { inline, index: words.length };
}

export function readShellCall(words: string[]): ShellCall {
  const shellArguments = [...words];
  const own: Pick<ShellCall, 'gate' | 'base' | 'forLauncher'> = { gate: false, forLauncher: false };
  for (let option = words[0]; option && OWN_OPTION.test(option); option = shellArguments[0]) {
    shellArguments.shift();
    if (option === '--gate') own.gate = true;
    else if (option === '--for-launcher') own.forLauncher = true;
    else own.base = option === '--base' ? shellArguments.shift() : option.slice('--base='.length);
  }
  const { inline, index } = findOperand(shellArguments);
  const [operand, ...rest] = shellArguments.slice(index);
  if (operand === undefined) throw new Failure(`there is nothing to run; ${USAGE}`);
  const firstOther = shellArguments.findIndex((word) => !LONG_SHELL_OPTIONS.has(word));
  const longOptions = shellArguments.splice(0, firstOther);
  return { ...own, longOptions, shellArguments, inline, operand, rest };
}
