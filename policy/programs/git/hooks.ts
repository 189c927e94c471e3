// A hold on skipping git's hooks also protects those hooks, since switching one off skips it just as well.
import { basename, dirname, join, resolve } from 'node:path';
import type { Word } from '../../../parser/types.ts';
import type { PlainEffect, Reading } from '../../grammar/action.ts';
import { named } from '../../grammar/targets.ts';
import { lookUp, spells, textOf } from '../../grammar/words.ts';
import { type GitCommand, gitAction } from './command.ts';
import type { GitView } from './session.ts';

export const HOOKS_PATH = 'core.hookspath';
/** A qualifier of `config set`. */
export const MOVES_HOOKS = 'away from the hooks';

/** By command: the hooks that its `--no-verify` skips. */
const SKIPPED: Record<string, string[]> = {
  commit: ['pre-commit', 'commit-msg'],
  push: ['pre-push'],
  merge: ['pre-merge-commit', 'commit-msg'],
  pull: ['pre-merge-commit', 'commit-msg'],
  rebase: ['pre-rebase'],
  am: ['applypatch-msg', 'pre-applypatch'],
};

/** The last value is not the user's: `World.git` adds it, so that no query runs a hook. */
export const hooksPath = (view: GitView): string | undefined => view.config.get(HOOKS_PATH)?.at(-2);

/** Without a value, the setting is removed. Husky sets it to its own folder at each install, which loses no hook. */
export function movesHooks(value: Word | undefined, view: GitView): boolean {
  if (value && !value.known) return true;
  return textOf(value) !== hooksPath(view) && !spells(value, /^\.husky(?:\/_)?$/);
}

/** Only hooks that exist are protected, so that installing one stays free. */
function protections({ verb, view }: GitCommand): PlainEffect[] {
  const { repository, world, env } = view;
  if (!repository) return [];
  const set = hooksPath(view)?.replace(/^~(?=\/)/, () => env.HOME ?? '~');
  const folder = set === undefined ? join(repository.shared, 'hooks') : resolve(repository.top, set);
  return [...new Set([folder, join(repository.top, '.husky')])]
    .flatMap((each) => (lookUp(SKIPPED, verb) ?? []).map((name) => join(each, name)))
    .filter((path) => world.stat(path))
    .flatMap((path): PlainEffect[] => [
      // Husky writes the files in `.husky/_` again at each install.
      { kind: basename(dirname(path)) === '_' ? 'delete' : 'write', path, deep: false },
      { kind: 'mode', path, deep: false },
    ]);
}

export function withHooksProtected(reading: Reading, command: GitCommand): Reading {
  if (!reading.actions.some(({ qualifiers, inert }) => !inert && qualifiers.includes('no-verify'))) return reading;
  const moving = gitAction('config set', { key: [named(HOOKS_PATH)] }, { [MOVES_HOOKS]: true });
  return { ...reading, actions: [...reading.actions, moving], effects: protections(command) };
}
