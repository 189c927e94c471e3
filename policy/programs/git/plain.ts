// A git command as its plain words. Holds on commands without a reader are stored so.

import type { Word } from '../../../parser/types.ts';
import type { Action } from '../../grammar/action.ts';
import { addWords } from '../../grammar/engine.ts';
import { optionKind } from '../../grammar/option-kinds.ts';
import { optionNames } from '../../grammar/pointed-options.ts';
import { known, lookUp, spells, textOf, written } from '../../grammar/words.ts';
import { type GitCommand, gitAction, withArgs } from './command.ts';

export const HAS_SUBCOMMANDS =
  /^(stash|remote|worktree|submodule|notes|reflog|bisect|lfs|subtree|sparse-checkout|maintenance)$/;
const LISTING = /^(list|show|status|summary|log|exists|get-.*|ls-.*|env|version)$/;
/** A qualifier of each subcommand that is no listing. */
const CHANGES = 'not a listing';
/** These only shape the message, or say how much is printed. */
const INCIDENTAL = /^(-x|--(no-)?(edit|signoff|stat|summary|log|cleanup|reference))$/;
const SHORT_FOR: Record<string, string[]> = { 'branch -M': ['--move', '--force'], 'branch -C': ['--copy', '--force'] };

function letters(word: Word): Word[] {
  if (!spells(word, /^-[a-z]{2,}$/i)) return [word];
  return [...written(word).slice(1)].map((letter) => known(`-${letter}`));
}

/** The words that narrow a hold, with each option under one name. */
function telling({ verb, found, operands }: GitCommand): Word[] {
  const dropped = new Set<Word | undefined>();
  const options = found.flatMap(({ name: positive, on, values, declared, position }) => {
    const name = on ? positive : `--no-${positive.slice(2)}`;
    const kind = optionKind(name, { attached: textOf(values[0]) });
    if (kind.kind === 'incidental' && kind.takesValue && !declared && values.length === 0)
      dropped.add(operands[position]);
    if (kind.kind === 'incidental' || (declared && INCIDENTAL.test(name))) return [];
    const names = kind.kind === 'override' ? [`--${kind.name}`] : (lookUp(SHORT_FOR, `${verb} ${name}`) ?? [name]);
    return [...names.map(known), ...values];
  });
  return [...options, ...operands.filter((word) => !dropped.has(word))];
}

export function plainAction(whole: GitCommand): Action {
  const { verb: main, purpose } = whole;
  const [first, ...rest] = whole.args;
  const hasSubcommand = HAS_SUBCOMMANDS.test(main) && spells(first, /^\w/);
  const verb = hasSubcommand && first ? `${main} ${written(first)}` : main;
  const command = hasSubcommand ? withArgs(whole, rest) : whole;
  const { args } = command;
  const action = gitAction(verb, {}, {}, { inert: args.some((word) => textOf(word) === '--dry-run') });
  addWords(action, [...(purpose === 'hold' ? [] : args.flatMap(letters)), ...telling(command)]);
  if (purpose === 'attempt') action.qualifiers.push(...optionNames(command));
  action.qualifiers = [...new Set(action.qualifiers)];
  action.summary = ['git', verb, ...(purpose === 'hold' ? action.qualifiers : args.map(written))].join(' ');
  if (first && !first.known && HAS_SUBCOMMANDS.test(verb)) action.unknownVerb = first.source;
  const changes = purpose === 'hold' ? !first : first && !LISTING.test(written(first));
  if (changes && HAS_SUBCOMMANDS.test(main)) action.qualifiers.push(CHANGES);
  return action;
}
