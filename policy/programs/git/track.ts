// Notes what a git command changes for the commands after it on the same line.

import type { Word } from '../../../parser/types.ts';
import { isOn } from '../../grammar/options.ts';
import { spells, textOf, written } from '../../grammar/words.ts';
import type { GitCommand } from './command.ts';
import { HOOKS_PATH } from './hooks.ts';
import type { Head } from './session.ts';
import { checkedOut } from './targets.ts';
import { changedSetting } from './upkeep.ts';

const MOVES_REFS =
  /^(clone|init|worktree|submodule|commit|merge|pull|rebase|reset|cherry-pick|revert|am|checkout|switch|update-ref)$/;

function create({ view }: GitCommand, folder: string, name: Word | undefined): void {
  if (name) view.session.created.add(name.known ? folder + name.text : '*');
  if (name?.known && folder === 'refs/heads/') view.session.retracked.add(name.text);
}

function headAfterSwitch(command: GitCommand): Head | undefined {
  const { view, verb } = command;
  const { created, target, paths } = checkedOut(command);
  create(command, 'refs/heads/', created);
  if (created) return created.known ? { branch: created.text } : 'unknown';
  if (isOn(command, '--detach')) return 'detached';
  if (!target || paths.length > 0 || /^(HEAD|@)$/.test(written(target))) return undefined;
  if (!target.known) return 'unknown';
  if (/^(-|@\{-\d+\})$/.test(target.text)) {
    const previous = view.session.heads.size === 0 ? view.fullName(target.text.replace(/^-$/, '@{-1}')) : undefined;
    return previous?.startsWith('refs/heads/') ? { branch: previous.slice('refs/heads/'.length) } : 'unknown';
  }
  if (view.refs.has(`refs/heads/${target.text}`)) return { branch: target.text };
  const branch = isOn(command, '--track') ? target.text.replace(/^(refs\/)?(remotes\/)?[^/]+\//, '') : target.text;
  if (view.onRemote(branch)) return { branch };
  // A switch that fails leaves HEAD where it was.
  return verb === 'checkout' && view.commit(target.text) ? 'detached' : 'unknown';
}

function headAfter(command: GitCommand): Head | undefined {
  const { verb, args, view } = command;
  const operands = args.filter((word) => !written(word).startsWith('-'));
  if (verb === 'checkout' || verb === 'switch') return headAfterSwitch(command);
  if (verb === 'rebase') return command.operands.length > 1 ? 'unknown' : undefined;
  if (verb === 'symbolic-ref') return operands.length > 1 ? 'unknown' : undefined;
  if (verb === 'bisect' || (verb === 'stash' && textOf(args[0]) === 'branch')) return 'unknown';
  if (verb !== 'branch') return undefined;
  if (isOn(command, '--set-upstream-to', '--unset-upstream')) view.session.changedSections.add('branch');
  else if (isOn(command, '--move', '-M', '--copy', '-C')) create(command, 'refs/heads/', command.operands.at(-1));
  else if (!isOn(command, '--delete', '-D', '--list')) create(command, 'refs/heads/', command.operands[0]);
  if (!isOn(command, '--move', '-M')) return undefined;
  const [name, other] = command.operands;
  return name?.known && !other ? { branch: name.text } : 'unknown';
}

function changedSection(command: GitCommand): string | undefined {
  const { verb, args } = command;
  if (verb === 'remote') {
    const [first, second] = args.filter((word) => !written(word).startsWith('-'));
    if (!/^(add|set-url|rename|remove|rm)$/.test(textOf(first) ?? 'add') || !second) return undefined;
    const isPlain = textOf(first) !== 'rename' && second.known && !args.some((word) => /^-[tm]$/.test(written(word)));
    return isPlain ? `remote.${second.text}` : 'remote';
  }
  const changed = verb === 'config' ? changedSetting(command) : undefined;
  const key = textOf(changed?.key)?.toLowerCase();
  command.view.session.hooksMoved ||= key === HOOKS_PATH;
  return changed && (key?.split('.')[0] ?? '*');
}

export function track(command: GitCommand, mayBeSkipped: boolean): void {
  const { verb, view } = command;
  const { session } = view;
  const section = changedSection(command);
  if (section !== undefined) session.changedSections.add(section);
  if (session.resolves && verb === 'tag' && !isOn(command, '--delete', '--list', '--verify'))
    create(command, 'refs/tags/', command.operands[0]);
  const head = session.resolves ? headAfter(command) : undefined;
  const own = head && view.repository?.own;
  if (head && own !== undefined) session.heads.set(own, mayBeSkipped ? 'unknown' : head);
  session.moved ||= MOVES_REFS.test(verb);
  session.stashed ||= verb === 'stash' && !spells(command.args[0], /^(list|show)$/);
  session.edited ||= verb === 'apply' || verb === 'mv';
}
