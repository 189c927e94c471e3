// Which files a git command will change. git goes on after a change is refused, and leaves the tree half done, so the
// command is judged by all of them before it starts.
import { relative } from 'node:path';
import type { Word } from '../../../parser/types.ts';
import { isWithin } from '../../../platform/pure/paths.ts';
import type { PlainEffect } from '../../grammar/action.ts';
import { isOn, type Options, optionValue, optionValues } from '../../grammar/options.ts';
import { isFolder, pathOf } from '../../grammar/targets.ts';
import { known, lookUp, spells, textOf, written } from '../../grammar/words.ts';
import type { GitCommand } from './command.ts';
import { optionsOf } from './option-tables.ts';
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
  within(words: Word[], options: Options): Tree | undefined {
    if (isOn(options, '--pathspec-from-file', '--stdin') || words.some((word) => !word.known)) return undefined;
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
    const onRemote = (): string | undefined =>
      [...view.refs.keys()].find((ref) => ref.replace(/^refs\/remotes\/[^/]+\//, '') === name);
    const commit = view.commit(name) ?? view.commit(onRemote() ?? '-');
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
    return this.view.session.world.readText(`${this.view.repository?.own}/${name}`)?.trim();
  }
}

type Predictor = (tree: Tree, options: Options, command: GitCommand) => Paths;

function autostash(tree: Tree, { found }: Options, setting: string): Paths {
  return (found.findLast(({ name }) => name === '--autostash')?.on ?? tree.view.isEnabled(setting))
    ? tree.uncommitted()
    : [];
}

const restoring = (tree: Tree | undefined, source: Word | undefined): Paths =>
  source
    ? tree && union(tree.movingTo(source), tree.uncommitted())
    : tree?.view.changes(['ls-files', '--modified'], tree.scope);

const checkout: Predictor = (tree, options, command) => {
  const creates = command.verb === 'switch' || isOn(options, '-b', '-B', '--orphan');
  const [target, paths] = creates ? [options.operands[0], []] : revisionAndPaths(options, command);
  if (paths.length > 0 || isOn(options, '--patch', '--pathspec-from-file'))
    return restoring(tree.within(paths, options), target);
  if (command.verb === 'switch' && isOn(options, '--orphan')) return tree.files();
  return union(
    tree.movingTo(target),
    isOn(options, '--force', '--discard-changes', '--merge') ? tree.uncommitted() : [],
  );
};

const merge: Predictor = (tree, options) => {
  if (isOn(options, '--abort')) return tree.view.staged(tree.scope);
  if (isOn(options, '--continue', '--quit')) return [];
  const sources = options.operands.length > 0 ? options.operands : [known('@{upstream}')];
  return union(...sources.map((word) => tree.merging(word)), autostash(tree, options, 'merge.autostash'));
};

/** What is left of a series of commits that stopped, or the way back to where it began. */
function resuming(tree: Tree, options: Options): Paths {
  const start = ['rebase-merge/orig-head', 'rebase-apply/orig-head', 'sequencer/head']
    .map((name) => tree.state(name))
    .find(Boolean);
  const undone = isOn(options, '--abort', '--skip') ? tree.uncommitted() : [];
  if (isOn(options, '--abort')) return union(undone, tree.movingTo(start === undefined ? undefined : known(start)));
  const todo = tree.state('rebase-merge/git-rebase-todo') ?? tree.state('sequencer/todo')?.replace(/^.*/, '') ?? '';
  const commits = [...todo.matchAll(/^\w+ (?:-[cC] )?([\da-f]{4,})\b/gm)].map(([, commit = '']) => commit);
  return union(undone, commits.length > 0 ? tree.touchedBy('--no-walk', ...commits) : []);
}

const isResumed = (options: Options): boolean => isOn(options, '--continue', '--skip', '--abort');

const rebase: Predictor = (tree, options) => {
  if (isResumed(options)) return resuming(tree, options);
  if (isOn(options, '--quit', '--edit-todo', '--show-current-patch')) return [];
  const [upstream = known('@{upstream}'), branch = known('HEAD')] = options.operands;
  if (isOn(options, '--root')) return tree.files();
  const onto = optionValue(options, '--onto') ?? upstream;
  const replayed = tree.at(upstream, (base) =>
    tree.at(branch, (tip) => {
      const isForced = isOn(
        options,
        '--interactive',
        '--force-rebase',
        '--no-ff',
        '--exec',
        '--autosquash',
        '--signoff',
      );
      if (onto === upstream && !isForced && tree.view.mergeBase(base, tip) === base) return tree.movingTo(branch);
      return union(tree.movingTo(onto), tree.touchedBy(`${base}..${tip}`));
    }),
  );
  return union(replayed, autostash(tree, options, 'rebase.autostash'));
};

const replay: Predictor = (tree, options) => {
  if (isResumed(options)) return resuming(tree, options);
  const parent = textOf(optionValue(options, '--mainline'));
  const each = (word: Word): Paths => {
    if (word.known && /^\^|\.\./.test(word.text) && !word.text.startsWith('-')) return tree.touchedBy(word.text);
    return tree.at(word, (commit) => tree.between(tree.view.commit(`${commit}^${parent ?? 1}`), commit));
  };
  return union(...options.operands.map(each));
};

const stash: Predictor = (tree, _, command) => {
  const { does, options } = stashCommand(command);
  if (does === 'push') {
    const chosen = tree.within(options.operands, options);
    const ignoring = isOn(options, '--all') ? [] : ['--exclude-standard'];
    const untracked = isOn(options, '--all', '--include-untracked') ? chosen?.files('--others', ...ignoring) : [];
    return union(isOn(options, '--staged') ? chosen?.view.staged(chosen.scope) : chosen?.uncommitted(), untracked);
  }
  if (does !== 'pop' && does !== 'apply' && does !== 'branch') return does === undefined ? undefined : [];
  return tree.at(stashName(options.operands[does === 'branch' ? 1 : 0]), (commit) =>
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
  restore: (tree, options) =>
    isOn(options, '--staged') && !isOn(options, '--worktree')
      ? []
      : restoring(
          tree.within(options.operands, options),
          optionValue(options, '--source') ?? (isOn(options, '--staged') ? known('HEAD') : undefined),
        ),
  'checkout-index': (tree, options) =>
    isOn(options, '--prefix', '--temp') ? [] : restoring(tree.within(options.operands, options), undefined),
  'read-tree': (tree, options) => (isOn(options, '-u') ? restoring(tree, options.operands.at(-1)) : []),
  reset(tree, options) {
    if (!isOn(options, '--hard', '--merge', '--keep')) return [];
    const own = isOn(options, '--hard')
      ? tree.uncommitted()
      : isOn(options, '--merge')
        ? tree.view.staged(tree.scope)
        : [];
    return union(tree.movingTo(options.operands[0]), own);
  },
  merge,
  rebase,
  'cherry-pick': replay,
  revert: replay,
  stash,
};

const clean: Predictor = (tree, options) => {
  const { operands } = options;
  if (tree.view.session.stashed) return undefined;
  const isDeep = isOn(options, '-d') || operands.length > 0;
  const patterns = optionValues(options, '--exclude').map((word) => `--exclude=${written(word)}`);
  const ignoring = isOn(options, '-x') ? [] : ['--exclude-standard', ...(isOn(options, '-X') ? ['--ignored'] : [])];
  const chosen = tree.within(operands.length > 0 ? operands : [known('.')], options);
  const found = chosen?.files('--others', ...ignoring, ...patterns, ...(isDeep ? [] : ['--directory']));
  return found?.filter((path) => !path.endsWith('/'));
};

/** These are deletes like any other. */
const DELETES: Record<string, Predictor> = {
  clean,
  rm: (tree, options) =>
    isOn(options, '--cached') || (options.operands.length === 0 && !isOn(options, '--pathspec-from-file'))
      ? []
      : tree.within(options.operands, options)?.files(),
};

function moved({ view }: GitCommand, { operands }: Options): PlainEffect[] | undefined {
  const where = { cwd: view.cwd, world: view.session.world };
  const paths = union(...operands.map((word) => pathOf(where, word, false)).map((path) => (path ? [path] : undefined)));
  const [last, into] = [operands.at(-1), paths?.pop()];
  if (!paths || !last || into === undefined) return paths && [];
  return paths.flatMap((path): PlainEffect[] => [
    { kind: 'move', path, deep: true },
    { kind: 'write', path: isFolder(where, last) ? into + path.slice(path.lastIndexOf('/')) : into, deep: false },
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
  const options = optionsOf(command);
  const rewrites = lookUp(REWRITES, verb);
  if (isOn(options, '--dry-run') || (!mindsWrites && (rewrites || verb === 'am'))) return [];
  if (verb === 'worktree') {
    const [does, word] = options.operands;
    const path = spells(does, /^(remove|move)$/) ? worktreeAt(word, command) : undefined;
    return path === undefined ? [] : [{ kind: 'delete', path, deep: true }];
  }
  if (view.isUnknown) return undefined;
  const top = view.repository?.top ?? (verb === 'apply' ? view.cwd : undefined);
  const near = top === undefined ? [] : roots.filter((root) => isWithin(root, top) || isWithin(top, root));
  if (top === undefined || near.length === 0) return [];
  if (verb === 'mv') return moved(command, options);
  if (verb === 'apply' || (verb === 'am' && !isOn(options, '--abort')))
    return patchEffects(command, options, top) ?? (mindsWrites ? undefined : []);
  const scope = near.map((root) => (isWithin(top, root) ? ':/' : `:(top,literal)${relative(top, root)}`));
  const predict = rewrites ?? lookUp(DELETES, verb) ?? resuming;
  const kind = Object.hasOwn(DELETES, verb) ? 'delete' : 'write';
  return predict(new Tree(view, scope), options, command)?.map((path) => ({
    kind,
    path: `${top}/${path}`,
    deep: false,
    replacesLink: true,
  }));
}
