// git's commands that change the work tree, the index or the history of the repository that they run in.
import type { Word } from '../../../parser/types.ts';
import type { Action, Target } from '../../grammar/action.ts';
import { isOn, type Options, optionValue } from '../../grammar/options.ts';
import { nameTarget, unknownWord } from '../../grammar/targets.ts';
import { known, spells, textOf } from '../../grammar/words.ts';
import type { GitCommand, Reader } from './command.ts';
import { optionsOf } from './option-tables.ts';
import { overridesOf } from './overrides.ts';
import { act, pathspecs, revision, revisionAndPaths, wholeTree } from './targets.ts';

/** Losing uncommitted work is what `git reset --hard` is held for, whichever command does it. */
function losesWork(command: GitCommand, options: Options): Action {
  const commit = command.purpose === 'hold' ? [] : revision(known('HEAD'), command);
  return act(command, options, 'reset', { commit }, { hard: true });
}

/** The loss, if there may be uncommitted work at these paths when the command runs. */
function lossAt(words: Word[], path: Target[], command: GitCommand, options: Options): Action[] {
  const { view, purpose } = command;
  // Taking one side of a conflict is how it is resolved.
  if (
    purpose === 'hold' ||
    !view.session.mindsUncommitted ||
    isOn(options, '--ours', '--theirs', '--merge', '--conflict')
  )
    return [];
  const specs = words.flatMap((word) => textOf(word) ?? []);
  const isWhole = path.some((each) => each.kind !== 'path' || each.value === view.repository?.top);
  if (path.length === 0) return [];
  return isWhole ? [losesWork(command, options)] : lossOf(view.uncommitted(specs), command, options);
}

/** `files` have uncommitted work now. What an earlier command of the line makes of that is unknown. */
export function lossOf(files: string[] | undefined, command: GitCommand, options: Options): Action[] {
  const loss = losesWork(command, options);
  if (files && !command.view.session.edited) return files.length > 0 ? [loss] : [];
  return [{ ...loss, qualifiers: [], unknownOption: 'uncommitted work there' }];
}

const reset: Reader = (command) => {
  const options = optionsOf(command);
  const mode = options.found.findLast(({ name }) => /^--(hard|soft|mixed|merge|keep)$/.test(name))?.name.slice(2);
  const [commit, paths] = mode && mode !== 'mixed' ? [options.operands[0], []] : revisionAndPaths(options, command);
  if (paths.length > 0) return [act(command, options, 'unstage', { path: pathspecs(paths, options, command) })];
  const to = revision(commit ?? (command.purpose === 'attempt' ? known('HEAD') : undefined), command);
  const own = act(command, options, 'reset', { commit: to }, mode && mode !== 'mixed' ? { [mode]: true } : {});
  return mode === 'hard' ? [own, act(command, options, 'restore', { path: wholeTree(command) })] : [own];
};

const clean: Reader = (command) => {
  const options = optionsOf(command);
  const given = options.operands.length > 0 || command.purpose === 'hold' ? options.operands : [known('.')];
  const flags = { folders: isOn(options, '-d') || options.operands.length > 0, ignored: isOn(options, '-x', '-X') };
  return [
    act(command, options, 'clean', { path: pathspecs(given, options, command) }, flags, isOn(options, '--dry-run')),
  ];
};

const checkout: Reader = (command) => {
  const options = optionsOf(command);
  const created = optionValue(options, '-b', '-B', '--create', '--force-create', '--orphan');
  const [target, paths] =
    command.verb === 'switch' || created ? [options.operands[0], []] : revisionAndPaths(options, command);
  const restore = (path: Target[]): Action => act(command, options, 'restore', { path });
  if (paths.length > 0 || isOn(options, '--pathspec-from-file')) {
    const path = pathspecs(paths, options, command);
    return [restore(path), ...lossAt(paths, path, command, options)];
  }
  // In a hold, `git checkout --` stands for each command that starts so.
  if (command.purpose === 'hold' && options.dashesAt !== undefined && !created) return [restore([])];
  const force = isOn(options, '--force', '--discard-changes');
  const to = created ?? target;
  const actions = to
    ? [act(command, options, 'switch', { branch: [nameTarget(to)] }, { force, create: !!created })]
    : [];
  if (command.purpose === 'hold' && to) return force ? [...actions, losesWork(command, options)] : actions;
  if (force || isOn(options, '--patch')) actions.push(restore(wholeTree(command)));
  else if (target && !target.known && !created && command.verb === 'checkout')
    actions.push(restore([unknownWord(target.source)]));
  if (force || isOn(options, '--patch')) actions.push(losesWork(command, options));
  const moved = target && textOf(optionValue(options, '-B', '--force-create'));
  const head = moved === undefined ? 'detached' : command.view.head;
  // Moving the current branch to another commit leaves its commits behind, as a reset does.
  if (typeof head !== 'string' && head.branch === moved)
    actions.push(act(command, options, 'reset', { commit: revision(target, command) }, { hard: true }));
  return actions;
};

const restore: Reader = (command) => {
  const options = optionsOf(command);
  const isWhole = command.verb === 'read-tree' || isOn(options, '--all');
  const path = isWhole ? wholeTree(command) : pathspecs(options.operands, options, command);
  if (command.verb !== 'restore' && (!isOn(options, '--force', '-u', '--index') || isOn(options, '--prefix')))
    return [];
  const onlyIndex = isOn(options, '--staged') && !isOn(options, '--worktree');
  if (onlyIndex) return [act(command, options, 'unstage', { path })];
  const loss =
    command.verb === 'read-tree' && !isOn(options, '--reset') ? [] : lossAt(options.operands, path, command, options);
  return [act(command, options, 'restore', { path }), ...loss];
};

const commit: Reader = (command) => {
  const options = optionsOf(command);
  const flags = { amend: isOn(options, '--amend'), ...overridesOf(command, options) };
  return [act(command, options, 'commit', {}, flags, isOn(options, '--dry-run', '--short', '--porcelain', '--long'))];
};

const mergeOrRebase: Reader = (command) => {
  const options = optionsOf(command);
  const control = options.found.find(({ name }) =>
    /^--(abort|quit|edit-todo|show-current-patch|continue|skip)$/.test(name),
  );
  if (control) return [act(command, options, command.verb + control.name.slice(1), {})];
  const onto = optionValue(options, '--onto');
  const given = command.verb === 'merge' ? options.operands : onto ? [onto] : options.operands.slice(0, 1);
  const sources = given.length > 0 || command.purpose === 'hold' ? given : [known('@{upstream}')];
  const flags = { interactive: isOn(options, '--interactive'), ...overridesOf(command, options) };
  return [act(command, options, command.verb, { commit: sources.flatMap((word) => revision(word, command)) }, flags)];
};

const pull: Reader = (command) => {
  const { view, purpose } = command;
  if (purpose === 'hold') return replay(command);
  const options = optionsOf(command);
  const [remote, ...names] = options.operands;
  const tracking = (name: Word): Word =>
    remote?.known && name.known ? known(`${remote.text}/${name.text}`.replace(/^\.\//, '')) : name;
  const sources = (names.length > 0 ? names.map(tracking) : [known('@{upstream}')]).flatMap((word) =>
    revision(word, command),
  );
  const chosen = options.found.findLast(({ name }) => name === '--rebase');
  const rebases = chosen ? chosen.on && textOf(chosen.values[0]) !== 'false' : view.isEnabled('pull.rebase');
  const flags = overridesOf(command, options);
  const joins = act(
    command,
    options,
    rebases ? 'rebase' : 'merge',
    { commit: sources },
    flags,
    isOn(options, '--dry-run'),
  );
  return [joins, ...replay(command)];
};

/** The commands that make commits of their own. A hold on one is read only where it names an override. */
const replay: Reader = (command) => {
  const options = optionsOf(command);
  const flags = overridesOf(command, options);
  return Object.values(flags).includes(true) ? [act(command, options, command.verb, {}, flags)] : [];
};

/** Adding a folder adds only what has changed in it, and is not ignored. */
function added(path: Target[], { view }: GitCommand, options: Options): Target[] {
  const top = view.repository?.top;
  const folders = path.flatMap((each) => (each.kind === 'path' && each.deep ? each.value : []));
  if (!view.session.mindsAdded || top === undefined || folders.length === 0) return path;
  const others = isOn(options, '--update')
    ? []
    : ['--others', ...(isOn(options, '--force') ? [] : ['--exclude-standard'])];
  const specs = folders.map((folder) => `:(literal)${folder}`);
  const files = view.session.edited ? undefined : view.changes(['ls-files', '--modified', ...others], specs);
  const found = files?.map((file): Target => ({ kind: 'path', value: `${top}/${file}`, deep: false }));
  const given = path.map((each) => (each.kind === 'path' ? { ...each, deep: false } : each));
  return [...given, ...(found ?? [unknownWord('what has changed by then')])];
}

const add: Reader = (command) => {
  const options = optionsOf(command);
  const path = pathspecs(options.operands, options, command);
  const isHere = options.operands.some((word) => spells(word, /^(\.\/?|:\/)$/));
  const isTop = path.some((each) => each.kind === 'path' && each.value === command.view.repository?.top);
  // A hold on adding everything leaves adding a file by name free.
  const all =
    isHere ||
    (isTop && options.operands.every((word) => !spells(word, /[*?[]/))) ||
    (path.length === 0 && isOn(options, '--all'));
  const tracked = path.length === 0 && isOn(options, '--update');
  const isHold = command.purpose === 'hold';
  const flags = {
    all: all && !isOn(options, '--update'),
    force: isOn(options, '--force'),
    tracked: tracked || (all && !isHold),
  };
  const reached = isHold ? (all ? [] : path) : added(path.length > 0 ? path : wholeTree(command), command, options);
  return [act(command, options, 'add', { path: reached }, flags, isOn(options, '--dry-run'))];
};

const rm: Reader = (command) => {
  const options = optionsOf(command);
  const path = pathspecs(options.operands, options, command);
  const [cached, force, inert] = ['--cached', '--force', '--dry-run'].map((name) => isOn(options, name));
  const isUnnamed = command.purpose === 'attempt' || path.length === 0;
  const flags = { cached: cached && isUnnamed, force: force && isUnnamed };
  const loss = force && !cached && !inert ? lossAt(options.operands, path, command, options) : [];
  return [act(command, options, 'rm', { path }, flags, inert), ...loss];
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
