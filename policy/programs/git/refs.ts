// git's commands that make and delete branches and tags, and drop stashes.
import type { Word } from '../../../parser/types.ts';
import type { Action, Target } from '../../grammar/action.ts';
import { isOn } from '../../grammar/options.ts';
import { EVERY, named, nameTarget, unknownFact, unknownWord } from '../../grammar/targets.ts';
import { known, spells, startOf, textOf } from '../../grammar/words.ts';
import { type GitCommand, gitAction, type Reader, withArgs } from './command.ts';
import { overridesOf } from './overrides.ts';
import { act, pathspecs } from './targets.ts';

/** With one of these, `git branch` and `git tag` take their operands as patterns to list. */
const LISTS = ['--list', '--contains', '--no-contains', '--merged', '--no-merged', '--points-at', '--verify', '-n'];
const RETRACKS = ['--set-upstream-to', '--unset-upstream', '--edit-description'];

function deletion(command: GitCommand, kind: string, names: Target[], force: boolean): Action[] {
  // A hold that names a branch covers any way of deleting that branch.
  const flags = { force: force && (command.purpose === 'attempt' || names.length === 0) };
  return [act(command, `${kind} delete`, { name: names }, flags)];
}

const branch: Reader = (command) => {
  if (isOn(command, '--delete-merged') && !isOn(command, '--dry-run'))
    return deletion(command, 'branch', [unknownFact('its words do not say which branches are merged')], false);
  if (!isOn(command, '--delete', '-D') || isOn(command, '--remotes')) {
    const isListing = isOn(command, ...LISTS) || (command.operands.length === 0 && !isOn(command, ...RETRACKS));
    // A hold on `git branch` alone covers whatever is no listing.
    const changes = command.purpose === 'hold' ? command.args.length === 0 : !isListing;
    return changes ? [act(command, 'branch', {})] : [];
  }
  const nameOf = (text: string): string =>
    /^-$|@\{/.test(text)
      ? (command.view.fullName(text.replace(/^-$/, '@{-1}'))?.replace('refs/heads/', '') ?? text)
      : text;
  const names = command.operands.map((word) => (word.known ? named(nameOf(word.text)) : nameTarget(word)));
  return deletion(command, 'branch', names, isOn(command, '-D', '--force'));
};

const tag: Reader = (command) => {
  const names = command.operands.map((word) => nameTarget(word));
  if (isOn(command, '--delete')) return deletion(command, 'tag', names, false);
  if (isOn(command, ...LISTS) || (names.length === 0 && command.purpose === 'attempt')) return [];
  const verb = command.args.length === 0 ? 'tag' : 'tag create';
  const flags = { force: isOn(command, '--force'), ...overridesOf(command) };
  return [act(command, verb, { name: names.slice(0, 1) }, flags)];
};

function branchOrTag(ref: string): { kind: string; name: Target[] } | undefined {
  const [, folder, name] = /^refs\/(heads|tags)\/(.*)$/.exec(ref) ?? [];
  return name === undefined ? undefined : { kind: folder === 'heads' ? 'branch' : 'tag', name: [named(name)] };
}

const updateRef: Reader = (command) => {
  const [ref, value] = command.operands;
  const both = (name: Target): Action[] => ['branch', 'tag'].flatMap((kind) => deletion(command, kind, [name], true));
  if (isOn(command, '--stdin')) return command.purpose === 'hold' ? [] : both(unknownWord('its standard input'));
  if (!ref || !(isOn(command, '-d') || spells(value, /^0{40,}$/))) return [];
  if (!ref.known) return both(unknownWord(ref.source));
  if (ref.text === 'refs/stash') return [dropsEveryStash(command)];
  const found = branchOrTag(ref.text);
  return found ? deletion(command, found.kind, found.name, true) : [];
};

/** `git push . :topic` deletes a branch of the repository that it is pushed to. */
export function deletionsByPush(pushes: Action[]): Action[] {
  return pushes.flatMap(({ targets: { remote = [], ref = [] }, qualifiers, inert }) => {
    const repository = remote.filter((target) => target.kind === 'name' && target.value.startsWith('/'));
    return (qualifiers.includes('delete') && repository.length > 0 ? ref : []).flatMap((target) => {
      const found = target.kind === 'name' && branchOrTag(target.value);
      return found
        ? gitAction(`${found.kind} delete`, { name: found.name, repository }, { force: true }, { inert })
        : [];
    });
  });
}

/** `git stash` with no subcommand is a push. */
export function stashCommand(command: GitCommand): [does: string | undefined, rest: GitCommand] {
  const [first, ...args] = command.args;
  if (!first || startOf(first).startsWith('-')) return ['push', command];
  const rest = withArgs(command, args);
  // The operands of `save` are its message.
  return textOf(first) === 'save' ? ['push', { ...rest, operands: [] }] : [textOf(first), rest];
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

function dropsEveryStash(command: GitCommand): Action {
  return act(command, 'stash drop', { stash: command.purpose === 'hold' ? [] : [EVERY] });
}

const stash: Reader = (whole) => {
  const [does, command] = stashCommand(whole);
  if (command.purpose === 'hold' && whole.args.length === 0) return [act(command, 'stash', {})];
  if (does === undefined) return [{ ...act(command, 'stash', {}), unknownVerb: 'its subcommand' }];
  if (does === 'clear') return [dropsEveryStash(command)];
  if (does === 'drop') return [act(command, 'stash drop', { stash: stashEntry(command.operands[0], command) })];
  if (does === 'pop' || does === 'apply' || does === 'branch') return [act(command, `stash ${does}`, {})];
  if (does !== 'push') return [];
  const given = command.operands.length > 0 || command.purpose === 'hold' ? command.operands : [known(':/')];
  const flags = { untracked: isOn(command, '--include-untracked', '--all') };
  return [act(command, 'stash push', { path: pathspecs(given, command) }, flags)];
};

/** The stashes are the entries of one ref's log. */
const reflog: Reader = (command) => {
  const [does, ...refs] = command.operands;
  if (command.purpose === 'hold' || isOn(command, '--dry-run') || !spells(does, /^(delete|expire|drop)$/)) return [];
  const stashes = refs.filter((word) => /^(refs\/)?stash(@|$)/.test(textOf(word) ?? 'stash'));
  if (textOf(does) === 'delete')
    return stashes.map((word) => act(command, 'stash drop', { stash: stashEntry(word, command) }));
  return stashes.length > 0 || isOn(command, '--all') ? [dropsEveryStash(command)] : [];
};

export const REF_READERS: Record<string, Reader> = { branch, tag, 'update-ref': updateRef, stash, reflog };
