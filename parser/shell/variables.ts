// The builtins that set variables.

import { readShellOptions } from '../../platform/pure/shell-argv.ts';
import type { Word } from '../types.ts';
import { anyWords, isKnown, mayVary, spelling, toWord, UNKNOWN } from '../values.ts';
import { textOf } from '../words.ts';
import { readOptions } from '../wrappers/options.ts';
import { calculate } from './arithmetic.ts';
import { type Builtin, contentOf, type Shell, type Status } from './shell.ts';

/** The value behind each `name=value` argument that was written as an assignment, which may be an array. */
export const DECLARED = new WeakMap<Word, Word[]>();

function forget(name: string, { state }: Shell): void {
  if (isKnown(name)) state.forget(name.replace(/\[.*/s, ''));
  else state.forgetAll();
}

function declareOne(word: Word, flags: string, shell: Shell): void {
  const { state } = shell;
  const [, name, value] = /^([A-Za-z_]\w*)(?:=(.*))?$/s.exec(spelling(word)) ?? [];
  if (flags.includes('f')) {
    if (flags.includes('x')) state.options.add(`export ${spelling(word)}`);
    return;
  }
  if (name === undefined) {
    forget(spelling(word).replace(/\+?=.*/s, ''), shell);
    return;
  }
  const shadowed =
    flags.includes('L') && !flags.includes('g') ? shell.calls.findLast((call) => call.shadowed)?.shadowed : undefined;
  if (shadowed && !shadowed.has(name)) {
    shadowed.set(name, state.variables.get(name));
    state.variables.set(name, { words: [], exported: state.get(name).exported });
  }
  if (value !== undefined) state.set(name, DECLARED.get(word) ?? [toWord(value)]);
  if (flags.includes('x')) state.variables.set(name, { ...state.get(name), exported: !flags.includes('n') });
  if (flags.includes('r')) state.variables.set(name, { ...state.get(name), untracked: true });
  if (!flags.includes('L') || !/[Ailnu]/.test(flags)) return;
  // A reference lets later assignments change the variable that it names.
  for (const target of flags.includes('n') && value ? [name, value] : [name]) {
    const { exported } = state.get(target);
    state.variables.set(target, { words: [anyWords(`$${target}`)], exported, untracked: true });
  }
}

/** `implied` holds the builtin's own flags, with `L` for one that declares local variables. */
function declaring(implied: string): Builtin {
  return (args, shell) => {
    const isFlag = (word: Word): boolean => /^[-+]/.test(spelling(word));
    const flags = implied + args.filter(isFlag).map(spelling).join('');
    const prints = /[pF]/.test(flags) || (flags.includes('f') && !flags.includes('x')) || args.length === 0;
    if (prints) shell.print(UNKNOWN);
    else for (const word of args) if (!isFlag(word)) declareOne(word, flags, shell);
    return prints ? 'undecided' : 'ok';
  };
}

function unset(args: Word[], shell: Shell): Status {
  const line = readOptions(args, {});
  for (const name of line.rest.map(spelling)) {
    const { state } = shell;
    if (line.has('-f')) state.functions.delete(name);
    else if (!/^\w+$/.test(name)) forget(name, shell);
    else {
      state.variables.set(name, { words: [], exported: Object.hasOwn(state.base, name) });
      const bodies = line.has('-v') ? undefined : state.functions.get(name);
      if (bodies) state.functions.set(name, [...new Set([...bodies, undefined])]);
    }
  }
  return 'ok';
}

function set(args: Word[], shell: Shell): Status {
  const { state } = shell;
  const { operands } = readShellOptions(args.map(textOf), state.options);
  if (args.length === 0) shell.print(UNKNOWN);
  if (operands < args.length || textOf(args[operands - 1]) === '--') {
    state.positionals = [...state.positionals.slice(0, 1), ...args.slice(operands)];
  }
  return 'ok';
}

function shift([count]: Word[], { state }: Shell): Status {
  const [name = toWord(UNKNOWN), ...args] = state.positionals;
  const by = count ? Number(spelling(count)) : 1;
  const isUnknown = Number.isNaN(by) || args.slice(0, by).some(mayVary);
  if (!isUnknown && by > args.length) return 'failed';
  state.positionals = [name, ...(isUnknown ? [anyWords('$@')] : args.slice(by))];
  return isUnknown ? 'assumed' : 'ok';
}

function read(args: Word[], shell: Shell): Status {
  const line = readOptions(args, { values: '-a -d -i -n -N -p -t -u' });
  const names = [...line.rest, ...line.values('-a')].map(spelling);
  const [, text] = /^([^\n\\]*)\n/.exec(contentOf(shell.consume())) ?? [];
  const plain = line.given.every(({ name }) => name === '-r') && shell.state.value('IFS') === ' \t\n';
  for (const name of names.length > 0 ? names : ['REPLY']) forget(name, shell);
  if (text === undefined || !isKnown(text) || !plain) return 'undecided';
  let rest = text.trim();
  names.forEach((name, index) => {
    const [field = ''] = index === names.length - 1 ? [rest] : rest.split(/[ \t]/, 1);
    shell.state.set(name, [toWord(field)]);
    rest = rest.slice(field.length).trimStart();
  });
  return 'ok';
}

function filling(...always: string[]): Builtin {
  return (args, shell) => {
    for (const name of [...always, ...args.map(spelling)]) if (/^[A-Za-z_]\w*$/.test(name)) shell.state.forget(name);
    shell.consume();
    return 'undecided';
  };
}

export const VARIABLE_BUILTINS: Record<string, Builtin> = {
  export: declaring('x'),
  readonly: declaring('r'),
  declare: declaring('L'),
  typeset: declaring('L'),
  local: (args, shell, invocation) =>
    shell.calls.some((call) => call.shadowed) ? declaring('L')(args, shell, invocation) : 'failed',
  unset,
  set,
  shift,
  read,
  mapfile: filling('MAPFILE'),
  readarray: filling('MAPFILE'),
  getopts: filling('OPTARG', 'OPTIND'),
  let: (args, { state }) => {
    for (const word of args) calculate(spelling(word), state);
    return 'undecided';
  },
};
