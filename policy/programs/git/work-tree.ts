// Which files a git command will change. git goes on after a change is refused, and leaves the tree half done, so the
// command is judged by all of them before it starts.
import { relative } from 'node:path';
import type { Word } from '../../../parser/types.ts';
import { isWithin } from '../../../platform/pure/paths.ts';
import type { PlainEffect } from '../../grammar/action.ts';
import { isOn, lastOption, optionValue, optionValues } from '../../grammar/options.ts';
import { isFolder, pathOf } from '../../grammar/targets.ts';
import { known, lookUp, spells, textOf, written } from '../../grammar/words.ts';
import type { GitCommand } from './command.ts';
import { patchEffects } from './patches.ts';
import { stashCommand, stashName } from './refs.ts';
import type { GitView } from './session.ts';
import { revisionAndPaths } from './targets.ts';
import { worktreeAt } from './upkeep.ts';

/** Relative to the top of the work tree. Undefined when it is unknown. */
type Paths = string[] | undefined;

const union = (...lists: Paths[]): Paths => (lists.includes(undefined) ? undefined : (lists as string[][]).flat());

/** The questions that the commands share. Each is asked only about `scope`, a list of pathspecs. */
class Tree {
  readonly view: GitView;
  readonly scope: string[];

  constructor(view: GitView, scope: string[]) {
    this.view = view;
    this.scope = scope;
  }

  /** Undefined when one of the words is unknown. */
  within(words: Word[], command: GitCommand): Tree | undefined {
    if (isOn(command, '--pathspec-from-file', '--stdin') || words.some((word) => !word.known)) return undefined;
    return words.length > 0 ? new Tree(this.view, words.map(written)) : this;
  }

  files(...options: string[]): Paths {
    return this.view.paths(['ls-files', ...options], this.scope);
  }

  uncommitted(): Paths {
    return this.view.uncommitted(this.scope);
  }

  /** git fails by itself on a revision that names nothing, unless an earlier command makes it. */
  at(word: Word | undefined, read: (commit: string) => Paths): Paths {
    if (!word) return [];
    if (!word.known) return undefined;
    const { view } = this;
    const name = word.text.replace(/^-$/, '@{-1}');
    const commit = view.commit(name) ?? view.commit(view.onRemote(name) ?? '-');
    if (commit !== undefined) return read(commit);
    return view.session.moved || view.session.stashed || /^:|\.\.\./.test(name) ? undefined : [];
  }

  between(from: string | undefined, to: string): Paths {
    if (from === undefined) return this.view.changes(['ls-files', `--with-tree=${to}`], this.scope);
    return this.view.changes(['diff-tree', '-r', from, to], this.scope);
  }

  movingTo(word: Word | undefined): Paths {
    return this.at(word, (commit) => this.between(this.view.commit('HEAD'), commit));
  }

  touchedBy(...revisions: string[]): Paths {
    return this.view.changes(['log', '--format=', '--full-history', ...revisions], this.scope);
  }

  merging(word: Word): Paths {
    return this.at(word, (commit) => {
      const differing = this.movingTo(word);
      const base = differing?.length ? this.view.mergeBase('HEAD', commit) : undefined;
      const theirs = base === undefined ? differing : this.between(base, commit);
      const changed = new Set(differing);
      return differing && theirs?.filter((path) => changed.has(path));
    });
  }

  /** A file of git's own for this worktree, such as the state of a rebase. */
  state(name: string): string | undefined {
    return this.view.world.readText(`${this.view.repository?.own}/${name}`)?.trim();
  }
}

type Predictor = (tree: Tree, command: GitCommand) => Paths;

function autostash(tree: Tree, command: GitCommand, setting: string): Paths {
  const stashes = lastOption(command, '--autostash')?.on ?? tree.view.isEnabled(setting);
  return stashes ? tree.uncommitted() : [];
}

const restoring = (tree: Tree | undefined, source: Word | undefined): Paths =>
  source
    ? tree && union(tree.movingTo(source), tree.uncommitted())
    : tree?.view.changes(['ls-files', '--modified'], tree.scope);

const checkout: Predictor = (tree, command) => {
  const creates = command.verb === 'switch' || isOn(command, '-b', '-B', '--orphan');
  const [target, paths] = creates ? [command.operands[0], []] : revisionAndPaths(command);
  if (paths.length > 0 || isOn(command, '--patch', '--pathspec-from-file'))
    return restoring(tree.within(paths, command), target);
  if (command.verb === 'switch' && isOn(command, '--orphan')) return tree.files();
  const discards = isOn(command, '--force', '--discard-changes', '--merge');
  return union(tree.movingTo(target), discards ? tree.uncommitted() : []);
};

const merge: Predictor = (tree, command) => {
  if (isOn(command, '--abort')) return tree.view.staged(tree.scope);
  if (isOn(command, '--continue', '--quit')) return [];
  const sources = command.operands.length > 0 ? command.operands : [known('@{upstream}')];
  return union(...sources.map((word) => tree.merging(word)), autostash(tree, command, 'merge.autostash'));
};

/** What is left of a series of commits that stopped, or the way back to where it began. */
function resuming(tree: Tree, command: GitCommand): Paths {
  const start = ['rebase-merge/orig-head', 'rebase-apply/orig-head', 'sequencer/head']
    .map((name) => tree.state(name))
    .find(Boolean);
  const undone = isOn(command, '--abort', '--skip') ? tree.uncommitted() : [];
  if (isOn(command, '--abort')) return union(undone, tree.movingTo(start === undefined ? undefined : known(start)));
  const todo = tree.state('rebase-merge/git-rebase-todo') ?? tree.state('sequencer/todo')?.replace(/^.*/, '');
  const commits = [...(todo?.matchAll(/^\w+ (?:-[cC] )?([\da-f]{4,})\b/gm) ?? [])].flatMap((match) => match.slice(1));
  return union(undone, commits.length > 0 ? tree.touchedBy('--no-walk', ...commits) : []);
}

const isResumed = (command: GitCommand): boolean => isOn(command, '--continue', '--skip', '--abort');

const rebase: Predictor = (tree, command) => {
  if (isResumed(command)) return resuming(tree, command);
  if (isOn(command, '--quit', '--edit-todo', '--show-current-patch')) return [];
  const [upstream = known('@{upstream}'), branch = known('HEAD')] = command.operands;
  if (isOn(command, '--root')) return tree.files();
  const onto = optionValue(command, '--onto') ?? upstream;
  const isForced = isOn(command, '--interactive', '--force-rebase', '--no-ff', '--exec', '--autosquash', '--signoff');
  const replayed = tree.at(upstream, (base) =>
    tree.at(branch, (tip) => {
      if (onto === upstream && !isForced && tree.view.mergeBase(base, tip) === base) return tree.movingTo(branch);
      return union(tree.movingTo(onto), tree.touchedBy(`${base}..${tip}`));
    }),
  );
  return union(replayed, autostash(tree, command, 'rebase.autostash'));
};

const replay: Predictor = (tree, command) => {
  if (isResumed(command)) return resuming(tree, command);
  const parent = textOf(optionValue(command, '--mainline'));
  const each = (word: Word): Paths => {
    if (word.known && /^\^|\.\./.test(word.text) && !word.text.startsWith('-')) return tree.touchedBy(word.text);
    return tree.at(word, (commit) => tree.between(tree.view.commit(`${commit}^${parent ?? 1}`), commit));
  };
  return union(...command.operands.map(each));
};

const stash: Predictor = (tree, whole) => {
  const [does, command] = stashCommand(whole);
  if (does === 'push') {
    const chosen = tree.within(command.operands, command);
    const ignoring = isOn(command, '--all') ? [] : ['--exclude-standard'];
    const untracked = isOn(command, '--all', '--include-untracked') ? chosen?.files('--others', ...ignoring) : [];
    return union(isOn(command, '--staged') ? chosen?.view.staged(chosen.scope) : chosen?.uncommitted(), untracked);
  }
  if (does !== 'pop' && does !== 'apply' && does !== 'branch') return does === undefined ? undefined : [];
  return tree.at(stashName(command.operands[does === 'branch' ? 1 : 0]), (commit) =>
    union(
      tree.between(`${commit}^`, commit),
      tree.at(known(`${commit}^3`), (untracked) => tree.touchedBy('--no-walk', '--root', untracked)),
      does === 'branch' ? tree.movingTo(known(`${commit}^`)) : [],
    ),
  );
};

/** What these replace or remove, git can bring back. `git pull` runs one of them once it has fetched. */
const REWRITES: Record<string, Predictor> = {
  checkout,
  switch: checkout,
  restore(tree, command) {
    const isStaged = isOn(command, '--staged');
    if (isStaged && !isOn(command, '--worktree')) return [];
    const source = optionValue(command, '--source') ?? (isStaged ? known('HEAD') : undefined);
    return restoring(tree.within(command.operands, command), source);
  },
  'checkout-index': (tree, command) =>
    isOn(command, '--prefix', '--temp') ? [] : restoring(tree.within(command.operands, command), undefined),
  'read-tree': (tree, command) => (isOn(command, '-u') ? restoring(tree, command.operands.at(-1)) : []),
  reset(tree, command) {
    if (!isOn(command, '--hard', '--merge', '--keep')) return [];
    const moved = tree.movingTo(command.operands[0]);
    if (isOn(command, '--hard')) return union(moved, tree.uncommitted());
    return isOn(command, '--merge') ? union(moved, tree.view.staged(tree.scope)) : moved;
  },
  merge,
  rebase,
  'cherry-pick': replay,
  revert: replay,
  stash,
};

const clean: Predictor = (tree, command) => {
  const { operands } = command;
  if (tree.view.session.stashed) return undefined;
  const isDeep = isOn(command, '-d') || operands.length > 0;
  const patterns = optionValues(command, '--exclude').map((word) => `--exclude=${written(word)}`);
  const ignoring = isOn(command, '-x') ? [] : ['--exclude-standard', ...(isOn(command, '-X') ? ['--ignored'] : [])];
  const chosen = tree.within(operands.length > 0 ? operands : [known('.')], command);
  const found = chosen?.files('--others', ...ignoring, ...patterns, ...(isDeep ? [] : ['--directory']));
  return found?.filter((path) => !path.endsWith('/'));
};

/** These are deletes like any other. */
const DELETES: Record<string, Predictor> = {
  clean,
  rm: (tree, command) =>
    isOn(command, '--cached') || (command.operands.length === 0 && !isOn(command, '--pathspec-from-file'))
      ? []
      : tree.within(command.operands, command)?.files(),
};

function moved({ view, operands }: GitCommand): PlainEffect[] | undefined {
  const paths = union(...operands.map((word) => pathOf(view, word, false)).map((path) => (path ? [path] : undefined)));
  const [last, into] = [operands.at(-1), paths?.pop()];
  if (!paths || !last || into === undefined) return paths && [];
  return paths.flatMap((path): PlainEffect[] => [
    { kind: 'move', path, deep: true },
    { kind: 'write', path: isFolder(view, last) ? into + path.slice(path.lastIndexOf('/')) : into, deep: false },
  ]);
}

function changesWorkTree(verb: string): boolean {
  return Object.hasOwn(REWRITES, verb) || Object.hasOwn(DELETES, verb) || /^(mv|apply|am|worktree)$/.test(verb);
}

/**
 * What the command does to files, at least to the held ones. Undefined when that is unknown.
 * A file that git can bring back is only written, not deleted.
 */
export function workTreeEffects(command: GitCommand): PlainEffect[] | undefined {
  const { verb, view } = command;
  const { roots, writes: mindsWrites } = view.session.minded;
  if (roots.length === 0 || !changesWorkTree(verb)) return [];
  const rewrites = lookUp(REWRITES, verb);
  if (isOn(command, '--dry-run') || (!mindsWrites && (rewrites || verb === 'am'))) return [];
  if (verb === 'worktree') {
    const [does, word] = command.operands;
    const path = spells(does, /^(remove|move)$/) ? worktreeAt(word, command) : undefined;
    return path === undefined ? [] : [{ kind: 'delete', path, deep: true }];
  }
  if (view.isUnknown) return undefined;
  const top = view.repository?.top ?? (verb === 'apply' ? view.cwd : undefined);
  const near = top === undefined ? [] : roots.filter((root) => isWithin(root, top) || isWithin(top, root));
  if (top === undefined || near.length === 0) return [];
  if (verb === 'mv') return moved(command);
  if (verb === 'apply' || (verb === 'am' && !isOn(command, '--abort')))
    return patchEffects(command, top) ?? (mindsWrites ? undefined : []);
  const scope = near.map((root) => (isWithin(top, root) ? ':/' : `:(top,literal)${relative(top, root)}`));
  const predict = rewrites ?? lookUp(DELETES, verb) ?? resuming;
  const kind = Object.hasOwn(DELETES, verb) ? 'delete' : 'write';
  const paths = predict(new Tree(view, scope), command);
  return paths?.map((path) => ({ kind, path: `${top}/${path}`, deep: false, replacesLink: true }));
}
