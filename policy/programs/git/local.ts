// git's commands that change the work tree, the index or the history of the repository that they run in.
import type { Word } from '../../../parser/types.ts';
import type { Action, Target } from '../../grammar/action.ts';
import { isOn, optionValue } from '../../grammar/options.ts';
import { nameTarget, unknownWord } from '../../grammar/targets.ts';
import { known, spells, textOf } from '../../grammar/words.ts';
import type { GitCommand, Reader } from './command.ts';
import { overridesOf } from './overrides.ts';
import { act, checkedOut, pathspecs, revision, revisionAndPaths, wholeTree } from './targets.ts';

/** Losing uncommitted work is what `git reset --hard` is held for, whichever command does it. */
function losesWork(command: GitCommand): Action {
  const commit = command.purpose === 'hold' ? [] : revision(known('HEAD'), command);
  return act(command, 'reset', { commit }, { hard: true });
}

/** The loss, if there may be uncommitted work at these paths when the command runs. */
function lossAt(words: Word[], path: Target[], command: GitCommand): Action[] {
  const { view, purpose } = command;
  // Taking one side of a conflict is how it is resolved.
  const resolves = isOn(command, '--ours', '--theirs', '--merge', '--conflict');
  if (purpose === 'hold' || !view.session.mindsUncommitted || resolves || path.length === 0) return [];
  const specs = words.flatMap((word) => textOf(word) ?? []);
  const isWhole = path.some((each) => each.kind !== 'path' || each.value === view.repository?.top);
  return isWhole ? [losesWork(command)] : lossOf(view.uncommitted(specs), command);
}

/** `files` have uncommitted work now. What an earlier command of the line makes of that is unknown. */
export function lossOf(files: string[] | undefined, command: GitCommand): Action[] {
  const loss = losesWork(command);
  if (files && !command.view.session.edited) return files.length > 0 ? [loss] : [];
  return [{ ...loss, qualifiers: [], unknownOption: 'uncommitted work there' }];
}

const reset: Reader = (command) => {
  const mode = command.found.findLast(({ name }) => /^--(hard|soft|mixed|merge|keep)$/.test(name))?.name.slice(2);
  const [commit, paths] = mode && mode !== 'mixed' ? [command.operands[0], []] : revisionAndPaths(command);
  if (paths.length > 0) return [act(command, 'unstage', { path: pathspecs(paths, command) })];
  const to = revision(commit ?? (command.purpose === 'attempt' ? known('HEAD') : undefined), command);
  const own = act(command, 'reset', { commit: to }, mode && mode !== 'mixed' ? { [mode]: true } : {});
  return mode === 'hard' ? [own, act(command, 'restore', { path: wholeTree(command) })] : [own];
};

const clean: Reader = (command) => {
  const given = command.operands.length > 0 || command.purpose === 'hold' ? command.operands : [known('.')];
  const flags = { folders: isOn(command, '-d') || command.operands.length > 0, ignored: isOn(command, '-x', '-X') };
  return [act(command, 'clean', { path: pathspecs(given, command) }, flags, isOn(command, '--dry-run'))];
};

const checkout: Reader = (command) => {
  const { created, target, paths } = checkedOut(command);
  const restore = (path: Target[]): Action => act(command, 'restore', { path });
  if (paths.length > 0 || isOn(command, '--pathspec-from-file')) {
    const path = pathspecs(paths, command);
    return [restore(path), ...lossAt(paths, path, command)];
  }
  // In a hold, `git checkout --` stands for each command that starts so.
  if (command.purpose === 'hold' && command.dashesAt !== undefined && !created) return [restore([])];
  const force = isOn(command, '--force', '--discard-changes');
  const to = created ?? target;
  const actions = to ? [act(command, 'switch', { branch: [nameTarget(to)] }, { force, create: !!created })] : [];
  if (command.purpose === 'hold' && to) return force ? [...actions, losesWork(command)] : actions;
  if (force || isOn(command, '--patch')) actions.push(restore(wholeTree(command)), losesWork(command));
  else if (target && !target.known && !created && command.verb === 'checkout')
    actions.push(restore([unknownWord(target.source)]));
  const moved = target && textOf(optionValue(command, '-B', '--force-create'));
  const head = moved === undefined ? 'detached' : command.view.head;
  // Moving the current branch to another commit leaves its commits behind, as a reset does.
  if (typeof head !== 'string' && head.branch === moved)
    actions.push(act(command, 'reset', { commit: revision(target, command) }, { hard: true }));
  return actions;
};

const restore: Reader = (command) => {
  const isWhole = command.verb === 'read-tree' || isOn(command, '--all');
  const path = isWhole ? wholeTree(command) : pathspecs(command.operands, command);
  if (command.verb !== 'restore' && (!isOn(command, '--force', '-u', '--index') || isOn(command, '--prefix')))
    return [];
  const onlyIndex = isOn(command, '--staged') && !isOn(command, '--worktree');
  if (onlyIndex) return [act(command, 'unstage', { path })];
  const loss = command.verb === 'read-tree' && !isOn(command, '--reset') ? [] : lossAt(command.operands, path, command);
  return [act(command, 'restore', { path }), ...loss];
};

const commit: Reader = (command) => {
  const flags = { amend: isOn(command, '--amend'), ...overridesOf(command) };
  return [act(command, 'commit', {}, flags, isOn(command, '--dry-run', '--short', '--porcelain', '--long'))];
};

const mergeOrRebase: Reader = (command) => {
  const control = command.found.find(({ name }) =>
    /^--(abort|quit|edit-todo|show-current-patch|continue|skip)$/.test(name),
  );
  if (control) return [act(command, command.verb + control.name.slice(1), {})];
  const onto = optionValue(command, '--onto');
  const given = command.verb === 'merge' ? command.operands : onto ? [onto] : command.operands.slice(0, 1);
  const sources = given.length > 0 || command.purpose === 'hold' ? given : [known('@{upstream}')];
  const flags = { interactive: isOn(command, '--interactive'), ...overridesOf(command) };
  return [act(command, command.verb, { commit: sources.flatMap((word) => revision(word, command)) }, flags)];
};

const pull: Reader = (command) => {
  const { view, purpose } = command;
  if (purpose === 'hold') return replay(command);
  const [remote, ...names] = command.operands;
  const tracking = (name: Word): Word =>
    remote?.known && name.known ? known(`${remote.text}/${name.text}`.replace(/^\.\//, '')) : name;
  const branches = names.length > 0 ? names.map(tracking) : [known('@{upstream}')];
  const sources = branches.flatMap((word) => revision(word, command));
  const chosen = command.found.findLast(({ name }) => name === '--rebase');
  const rebases = chosen ? chosen.on && textOf(chosen.values[0]) !== 'false' : view.isEnabled('pull.rebase');
  const flags = overridesOf(command);
  const joins = act(command, rebases ? 'rebase' : 'merge', { commit: sources }, flags, isOn(command, '--dry-run'));
  return [joins, ...replay(command)];
};

/** The commands that make commits of their own. A hold on one is read only where it names an override. */
const replay: Reader = (command) => {
  const flags = overridesOf(command);
  return Object.values(flags).includes(true) ? [act(command, command.verb, {}, flags)] : [];
};

/** Adding a folder adds only what has changed in it, and is not ignored. */
function added(path: Target[], command: GitCommand): Target[] {
  const { view } = command;
  const top = view.repository?.top;
  const folders = path.flatMap((each) => (each.kind === 'path' && each.deep ? each.value : []));
  if (!view.session.mindsAdded || top === undefined || folders.length === 0) return path;
  const ignoring = isOn(command, '--force') ? [] : ['--exclude-standard'];
  const others = isOn(command, '--update') ? [] : ['--others', ...ignoring];
  const specs = folders.map((folder) => `:(literal)${folder}`);
  const files = view.session.edited ? undefined : view.changes(['ls-files', '--modified', ...others], specs);
  const found = files?.map((file): Target => ({ kind: 'path', value: `${top}/${file}`, deep: false }));
  const given = path.map((each) => (each.kind === 'path' ? { ...each, deep: false } : each));
  return [...given, ...(found ?? [unknownWord('what has changed by then')])];
}

const add: Reader = (command) => {
  const path = pathspecs(command.operands, command);
  const isHere = command.operands.some((word) => spells(word, /^(\.\/?|:\/)$/));
  const isTop = path.some((each) => each.kind === 'path' && each.value === command.view.repository?.top);
  // A hold on adding everything leaves adding a file by name free.
  const all =
    isHere ||
    (isTop && command.operands.every((word) => !spells(word, /[*?[]/))) ||
    (path.length === 0 && isOn(command, '--all'));
  const tracked = path.length === 0 && isOn(command, '--update');
  const isHold = command.purpose === 'hold';
  const flags = {
    all: all && !isOn(command, '--update'),
    force: isOn(command, '--force'),
    tracked: tracked || (all && !isHold),
  };
  const reached = isHold ? (all ? [] : path) : added(path.length > 0 ? path : wholeTree(command), command);
  return [act(command, 'add', { path: reached }, flags, isOn(command, '--dry-run'))];
};

const rm: Reader = (command) => {
  const path = pathspecs(command.operands, command);
  const [cached, force, inert] = ['--cached', '--force', '--dry-run'].map((name) => isOn(command, name));
  const isUnnamed = command.purpose === 'attempt' || path.length === 0;
  const flags = { cached: cached && isUnnamed, force: force && isUnnamed };
  const loss = force && !cached && !inert ? lossAt(command.operands, path, command) : [];
  return [act(command, 'rm', { path }, flags, inert), ...loss];
};

export const LOCAL_READERS: Record<string, Reader> = {
  reset,
  clean,
  checkout,
  switch: checkout,
  restore,
  'checkout-index': restore,
  'read-tree': restore,
  commit,
  'commit-tree': commit,
  merge: mergeOrRebase,
  rebase: mergeOrRebase,
  pull,
  'cherry-pick': replay,
  revert: replay,
  am: replay,
  add,
  stage: add,
  rm,
};
