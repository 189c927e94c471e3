// git's commands for its worktrees, remotes and settings. A listing has no action here, so it stays free.

import { basename } from 'node:path';
import type { Word } from '../../../parser/types.ts';
import type { Action, Target } from '../../grammar/action.ts';
import { isOn, optionValue } from '../../grammar/options.ts';
import { EVERY, named, nameTarget, pathOf, pathTarget } from '../../grammar/targets.ts';
import { asList, lookUp, textOf, written } from '../../grammar/words.ts';
import { type GitCommand, gitAction, type Reader } from './command.ts';
import { HOOKS_PATH, hooksPath, MOVES_HOOKS, movesHooks } from './hooks.ts';
import { lossOf } from './local.ts';
import { GitView } from './session.ts';
import { act } from './targets.ts';

/** For a command with no subcommand, or an unknown one. A hold on it covers each subcommand that changes something. */
function wholeCommand(command: GitCommand): Action[] {
  const [does] = command.operands;
  const action = act(command, command.verb, {});
  if (does) return [{ ...action, unknownVerb: written(does) }];
  return command.purpose === 'hold' && command.args.length === 0 ? [action] : [];
}

/** git also takes the last part of a worktree's path for it. */
export function worktreeAt(word: Word | undefined, { view }: GitCommand): string | undefined {
  const { world } = view;
  const folder = `${view.repository?.shared}/worktrees`;
  const trees = (world.readFolder(folder) ?? []).flatMap(
    (name) => world.readText(`${folder}/${name}/gitdir`)?.replace(/\/\.git\n?$/, '') ?? [],
  );
  const [only, other] = trees.filter((tree) => word?.known && tree.startsWith('/') && tree.endsWith(`/${word.text}`));
  return only !== undefined && other === undefined ? only : pathOf(view, word);
}

const worktree: Reader = (command) => {
  const { view, purpose } = command;
  const [does, word] = command.operands;
  if (!does?.known) return wholeCommand(command);
  if (!/^(add|remove|move|prune|lock|unlock|repair)$/.test(does.text)) return [];
  const place = does.text === 'add' ? undefined : worktreeAt(word, command);
  const path: Target[] =
    place === undefined
      ? asList(word).map((each) => pathTarget(view, each))
      : [{ kind: 'path', value: place, deep: false }];
  const force = isOn(command, '--force');
  const flags = { force: force && (purpose === 'attempt' || !word) };
  const action = act(command, `worktree ${does.text}`, { path }, flags, isOn(command, '--dry-run'));
  const mayLose = purpose === 'attempt' && does.text === 'remove' && force && view.session.mindsUncommitted;
  return mayLose ? [action, ...lossOf(new GitView(view.session, place, view.env).uncommitted([]), command)] : [action];
};

const remote: Reader = (command) => {
  const [does, name] = command.operands;
  if (!does?.known) return wholeCommand(command);
  if (!/^(add|remove|rm|rename|set-url|set-head|set-branches|prune|update)$/.test(does.text)) return [];
  const verb = `remote ${does.text.replace(/^rm$/, 'remove')}`;
  const names = asList(name).map((word) => nameTarget(word));
  const action = act(command, verb, { name: names }, {}, isOn(command, '--dry-run'));
  if (does.text !== 'set-url' || !name?.known) return [action];
  const key = named(`remote.${name.text}.${isOn(command, '--push') ? 'pushurl' : 'url'}`);
  return [action, gitAction('config set', { key: [key], scope: [named('local')] })];
};

const CONFIG_READS = '--get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool --list'.split(' ');
const CONFIG_EDITS = ['--unset', '--unset-all', '--rename-section', '--remove-section', '--edit'];
const SCOPE_OF_FILE: Record<string, string> = { '.gitconfig': 'global', gitconfig: 'system' };

/** A key's section and name are the same in any case; what lies between them is not. */
function plainKey(key: string): string {
  return key.replace(/^[^.]*|[^.]*$/g, (part) => part.toLowerCase());
}

/** What `git config` changes, if anything. `key` is absent where that may be any key. */
export function changedSetting(command: GitCommand): { key?: Word } | undefined {
  const [first] = command.operands;
  const does = textOf(first)?.match(/^(get|list|set|unset|rename-section|remove-section|edit)$/)?.[0];
  const [key, value] = command.operands.slice(does ? 1 : 0);
  if (does === 'get' || does === 'list' || isOn(command, ...CONFIG_READS)) return undefined;
  const isWrite = does || value || isOn(command, ...CONFIG_EDITS) || (key && !key.known && key.splits);
  if (!isWrite && command.purpose === 'attempt') return undefined;
  const isOneKey = !does?.match(/section|edit/) && !isOn(command, '--rename-section', '--remove-section', '--edit');
  return { key: isOneKey ? key : undefined };
}

function scopeOf(command: GitCommand): Target[] {
  const file = optionValue(command, '--file');
  const byFile = (path: string): string =>
    lookUp(SCOPE_OF_FILE, basename(path)) ??
    (path.endsWith('.git/config') ? 'local' : path.endsWith('/git/config') ? 'global' : path);
  if (file) return [nameTarget(file, byFile)];
  const scope = command.found.findLast(({ name }) => /^--(global|system|local|worktree)$/.test(name))?.name.slice(2);
  return scope || command.purpose === 'attempt' ? [named(scope ?? 'local')] : [];
}

const config: Reader = (command) => {
  const changed = changedSetting(command);
  if (!changed) return [];
  const { key } = changed;
  const keys = key ? [nameTarget(key, plainKey)] : command.purpose === 'hold' ? [] : [EVERY];
  const roles = { key: keys, scope: scopeOf(command) };
  const value = key && command.operands[command.operands.indexOf(key) + 1];
  const mayBeHooks = key?.known ? plainKey(key.text) === HOOKS_PATH : !!key || !!hooksPath(command.view);
  const flags = { [MOVES_HOOKS]: command.purpose === 'attempt' && mayBeHooks && movesHooks(value, command.view) };
  const action = gitAction('config set', roles, flags, { unknownOption: command.unknown[0]?.source });
  const name = textOf(key)?.match(/^remote\.(.*)\.(push)?url$/i)?.[1];
  return name === undefined ? [action] : [action, act(command, 'remote set-url', { name: [named(name)] })];
};

export const UPKEEP_READERS: Record<string, Reader> = { worktree, remote, config };
