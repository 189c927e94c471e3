// In a hold, a glob stays a pattern and `...` stands for anything.

import { posix } from 'node:path';
import type { Invocation, Word } from '../../parser/types.ts';
import { known, spells, textOf } from '../../parser/words.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import type { Action, ProgramCall, Reading, Target } from '../grammar/action.ts';
import { completed } from '../grammar/engine.ts';
import { ANY } from './placeholders.ts';

/** A glob that names the program or its script is expanded, as one file must be found. */
export function unexpanded(invocation: Invocation): Invocation {
  const literal = (word: Word): Word => (word.known ? known(word.text) : word);
  const { argv, script } = invocation;
  return {
    ...invocation,
    argv: argv.map((word, at) => (at === 0 ? word : literal(word))),
    script: script && { ...script, args: script.args.map(literal) },
  };
}

function withAnyPath(action: Action, cwd: string | undefined): Action {
  const widen = (target: Target): Target =>
    target.kind === 'path' && target.value === `${cwd}/*` ? { kind: 'every' } : target;
  const targets = Object.entries(action.targets).map(([role, all]) => [role, all.map(widen)]);
  return { ...action, targets: Object.fromEntries(targets) };
}

/**
 * `rm -rf /*`, `rm -rf ~/*` and `rm -rf *` are held for the loss of a whole folder, not for each name that may come into
 * it. Gives the call with each such pattern replaced by its folder, or undefined if it has none.
 */
function withWholeFolders(call: ProgramCall): ProgramCall | undefined {
  const { program, cwd, env, namedCwd } = call;
  const isRecursive = call.args.some((word) => spells(word, /^(?:-[a-z]*r|--recursive$)/i));
  if (program !== 'rm' || !isRecursive || cwd === undefined) return undefined;
  const args = call.args.map((word) => {
    const start = textOf(word)?.match(/^(.*\/|)\*$/s)?.[1];
    if (start === undefined) return word;
    const folder = posix.resolve(cwd, start);
    return folder === '/' || folder === env.HOME || (!namedCwd && isWithin(cwd, folder)) ? known(folder) : word;
  });
  return args.some((word, at) => word !== call.args[at]) ? { ...call, args } : undefined;
}

/** `expanded` has the globs as the shell would expand them now, which gives the effects on today's files. */
export function readWithPatterns(
  given: ProgramCall,
  expanded: ProgramCall,
  read: (call: ProgramCall) => Reading | undefined,
): { call: ProgramCall; reading: Reading | undefined } {
  const whole = withWholeFolders(given);
  if (whole) return readWithPatterns(whole, whole, read);
  const texts = given.args.map(textOf);
  if (!texts.some((text) => text === ANY || text?.match(/[*?[]/))) return { call: given, reading: read(given) };
  const hasAny = texts.includes(ANY);
  const effects = (read(expanded)?.effects ?? []).filter(({ path }) => !path.endsWith(`/${ANY}`));
  // A last `*` means the files here to a program that changes files, and anything to any other.
  const end = texts.findLastIndex((text) => text !== ANY && (text !== '*' || effects.length > 0)) + 1;
  // After `--`, git takes paths, and a command with none is another command.
  const paths = given.program === 'git' && texts[end - 1] === '--' && end < texts.length ? [known('.')] : [];
  const call = { ...given, args: [...given.args.slice(0, end), ...paths] };
  const reading = read({ ...call, args: call.args.map((word) => (textOf(word) === ANY ? known('*') : word)) });
  if (!reading) return { call, reading };
  const actions = reading.actions
    .map((action) => ({ ...completed(action, 'hold'), summary: action.summary }))
    .map((action) => (hasAny ? withAnyPath(action, call.cwd) : action));
  const later = hasAny ? [] : reading.effects.filter(({ path }) => effects.every((effect) => effect.path !== path));
  return { call, reading: { ...reading, actions, effects: [...effects, ...later] } };
}
