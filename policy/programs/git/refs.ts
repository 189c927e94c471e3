// git's commands that make and delete branches and tags, and drop stashes.
import type { Word } from '../../../parser/types.ts';
import type { Action, Target } from '../../grammar/action.ts';
import { isOn, type Options } from '../../grammar/options.ts';
import { EVERY, named, nameTarget, unknownFact, unknownWord } from '../../grammar/targets.ts';
import { known, spells, textOf } from '../../grammar/words.ts';
import { type GitCommand, gitAction, type Reader } from './command.ts';
import { optionsOf } from './option-tables.ts';
import { overridesOf } from './overrides.ts';
import { act, pathspecs } from './targets.ts';

/** With one of these, `git branch` and `git tag` take their operands as patterns to list. */
const LISTS = ['--list', '--contains', '--no-contains', '--merged', '--no-merged', '--points-at', '--verify', '-n'];
const RETRACKS = ['--set-upstream-to', '--unset-upstream', '--edit-description'];

function deletion(command: GitCommand, options: Options, kind: string, names: Target[], force: boolean): Action[] {
  // A hold that names a branch covers any way of deleting that branch.
  return [
    act(
      command,
      options,
      `${kind} delete`,
      { name: names },
      { force: force && (command.purpose === 'attempt' || names.length === 0) },
    ),
  ];
}

const branch: Reader = (command) => {
  const options = optionsOf(command);
  if (isOn(options, '--delete-merged') && !isOn(options, '--dry-run'))
    return deletion(command, options, 'branch', [unknownFact('its words do not say which branches are merged')], false);
  if (!isOn(options, '--delete', '-D') || isOn(options, '--remotes')) {
    const isListing = isOn(options, ...LISTS) || (options.operands.length === 0 && !isOn(options, ...RETRACKS));
    // A hold on `git branch` alone covers whatever is no listing.
    return (command.purpose === 'hold' ? command.args.length === 0 : !isListing)
      ? [act(command, options, 'branch', {})]
      : [];
  }
  const nameOf = (text: string): string =>
    /^-$|@\{/.test(text)
      ? (command.view.fullName(text.replace(/^-$/, '@{-1}'))?.replace('refs/heads/', '') ?? text)
      : text;
  const names = options.operands.map((word) => (word.known ? named(nameOf(word.text)) : nameTarget(word)));
  return deletion(command, options, 'branch', names, isOn(options, '-D', '--force'));
};

const tag: Reader = (command) => {
  const options = optionsOf(command);
  const names = options.operands.map((word) => nameTarget(word));
  if (isOn(options, '--delete')) return deletion(command, options, 'tag', names, false);
  if (isOn(options, ...LISTS) || (names.length === 0 && command.purpose === 'attempt')) return [];
  const verb = command.args.length === 0 ? 'tag' : 'tag create';
  const flags = { force: isOn(options, '--force'), ...overridesOf(command, options) };
  return [act(command, options, verb, { name: names.slice(0, 1) }, flags)];
};

const updateRef: Reader = (command) => {
  const options = optionsOf(command);
  const [ref, value] = options.operands;
  const both = (name: Target): Action[] =>
    ['branch', 'tag'].flatMap((kind) => deletion(command, options, kind, [name], true));
  if (isOn(options, '--stdin')) return command.purpose === 'hold' ? [] : both(unknownWord('its standard input'));
  if (!ref || !(isOn(options, '-d') || spells(value, /^0{40,}$/))) return [];
  if (!ref.known) return both(unknownWord(ref.source));
  if (ref.text === 'refs/stash') return [dropsEveryStash(command, options)];
  const [, folder, name = ''] = /^refs\/(heads|tags)\/(.*)$/.exec(ref.text) ?? [];
  return folder ? deletion(command, options, folder === 'heads' ? 'branch' : 'tag', [named(name)], true) : [];
};

/** `git push . :topic` deletes a branch of the repository that it is pushed to. */
export function deletionsByPush(pushes: Action[]): Action[] {
  return pushes.flatMap(({ targets: { remote = [], ref = [] }, qualifiers, inert }) => {
    const repository = remote.filter((target) => target.kind === 'name' && target.value.startsWith('/'));
    return (qualifiers.includes('delete') && repository.length > 0 ? ref : []).flatMap((target) => {
      const [, folder, name = ''] = /^refs\/(heads|tags)\/(.*)$/.exec(target.kind === 'name' ? target.value : '') ?? [];
      const kind = folder === 'heads' ? 'branch' : 'tag';
      return folder
        ? [gitAction(`${kind} delete`, { name: [named(name)], repository }, { force: true }, { inert })]
        : [];
    });
  });
}

/** `git stash` with no subcommand is a push. */
export function stashCommand(command: GitCommand): { does: string | undefined; options: Options } {
  const [first, ...rest] = command.args;
  if (!first || (first.known ? first.text : first.prefix).startsWith('-'))
    return { does: 'push', options: optionsOf(command) };
  const options = optionsOf({ ...command, args: rest });
  // The operands of `save` are its message.
  return textOf(first) === 'save'
    ? { does: 'push', options: { ...options, operands: [] } }
    : { does: textOf(first), options };
}

export function stashName(word: Word = known('0')): Word {
  return word.known && /^\d+$/.test(word.text) ? known(`stash@{${word.text}}`) : word;
}

/** A stash is its commit, since its number changes with each later one. */
function stashEntry(given: Word | undefined, { view, purpose }: GitCommand): Target[] {
  if (!given && purpose === 'hold') return [];
  const word = stashName(given);
  if (!word.known || view.isUnknown || view.session.stashed) return [unknownWord('the stash that it names by then')];
  const commit = view.commit(word.text);
  if (commit === undefined) return [named(word.text)];
  return purpose === 'hold' ? [named(commit)] : [named(commit), named(word.text)];
}

function dropsEveryStash(command: GitCommand, options: Options): Action {
  return act(command, options, 'stash drop', { stash: command.purpose === 'hold' ? [] : [EVERY] });
}

const stash: Reader = (command) => {
  const { does, options } = stashCommand(command);
  if (command.purpose === 'hold' && command.args.length === 0) return [act(command, options, 'stash', {})];
  if (does === undefined) return [{ ...act(command, options, 'stash', {}), unknownVerb: 'its subcommand' }];
  if (does === 'clear') return [dropsEveryStash(command, options)];
  if (does === 'drop')
    return [act(command, options, 'stash drop', { stash: stashEntry(options.operands[0], command) })];
  if (does === 'pop' || does === 'apply' || does === 'branch') return [act(command, options, `stash ${does}`, {})];
  if (does !== 'push') return [];
  const given = options.operands.length > 0 || command.purpose === 'hold' ? options.operands : [known(':/')];
  const flags = { untracked: isOn(options, '--include-untracked', '--all') };
  return [act(command, options, 'stash push', { path: pathspecs(given, options, command) }, flags)];
};

/** The stashes are the entries of one ref's log. */
const reflog: Reader = (command) => {
  const options = optionsOf(command);
  const [does, ...refs] = options.operands;
  if (command.purpose === 'hold' || isOn(options, '--dry-run') || !spells(does, /^(delete|expire|drop)$/)) return [];
  const stashes = refs.filter((word) => /^(refs\/)?stash(@|$)/.test(textOf(word) ?? 'stash'));
  if (textOf(does) === 'delete')
    return stashes.map((word) => act(command, options, 'stash drop', { stash: stashEntry(word, command) }));
  return stashes.length > 0 || isOn(options, '--all') ? [dropsEveryStash(command, options)] : [];
};

export const REF_READERS: Record<string, Reader> = { branch, tag, 'update-ref': updateRef, stash, reflog };
