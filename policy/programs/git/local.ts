// git's commands that change the repository that they run in. The first action is what a hold on the command means;
// the others are what it does as well.
import type { Word } from '../../../parser/types.ts';
import type { Action, Target } from '../../grammar/action.ts';
import { isOn, type Options, optionValue } from '../../grammar/options.ts';
import { EVERY, hidden, named, nameTarget, pathTarget, unsure } from '../../grammar/targets.ts';
import { known, textOf } from '../../grammar/words.ts';
import { type GitCommand, gitAction, optionReader } from './command.ts';

const LONGEST_REVISION = 1024;

type Reader = (command: GitCommand) => Action[];

export const readCheckoutOptions = optionReader(`-b= -B= --create|-c= --force-create|-C= --orphan= --detach|-d
  --force|-f --discard-changes --track|-t=? --guess --patch|-p --merge|-m --conflict= --quiet|-q --ours --theirs
  --pathspec-from-file= --recurse-submodules=?`);
export const readBranchOptions = optionReader(`--delete|-d -D --force|-f --remotes|-r --move|-m -M --copy|-c -C
  --list|-l --all|-a --set-upstream-to|-u= --unset-upstream --track|-t=? --contains=~ --merged=~ --points-at=
  --sort= --format= --show-current --verbose|-v --quiet|-q`);
export const readTagOptions = optionReader(`--delete|-d --list|-l --verify|-v --annotate|-a --sign|-s --force|-f
  --message|-m= --file|-F= --local-user|-u= --cleanup= --contains=~ --merged=~ --points-at= --sort= --format= -n=?`);
export const readMergeOptions = optionReader(`--abort --quit --continue --skip --edit-todo --show-current-patch
  --message|-m= --file|-F= --strategy|-s= --strategy-option|-X= --into-name= --cleanup= --gpg-sign|-S=? --onto=
  --exec|-x= --empty= --whitespace= -C= --interactive|-i --root --squash --rebase|-r=? --dry-run --depth=`);
const readResetOptions = optionReader(
  '--hard --soft --mixed --merge --keep --patch|-p --quiet|-q --pathspec-from-file=',
);
const readCleanOptions = optionReader('--dry-run|-n --force|-f --interactive|-i -d -x -X --exclude|-e= --quiet|-q');
const readRestoreOptions = optionReader(`--source|-s= --staged|-S --worktree|-W --patch|-p --conflict= --quiet|-q
  --pathspec-from-file= --all|-a --force|-f --prefix= --reset -u`);
const readCommitOptions = optionReader(`--message|-m= --file|-F= --reuse-message|-C= --reedit-message|-c= --fixup=
  --squash= --author= --date= --template|-t= --cleanup= --trailer= --pathspec-from-file= --gpg-sign|-S=?
  --untracked-files|-u=? --amend --no-verify|-n --dry-run --short --porcelain --long --all|-a --allow-empty`);
const readUpdateRefOptions = optionReader('-d -m= --stdin --no-deref');

function repositoryOf({ view, purpose }: GitCommand): Target[] {
  if (view.isHidden) return [hidden('the repository that it runs in')];
  const shared = view.repository?.shared;
  return shared === undefined ? (purpose === 'hold' ? [] : [named('(none)')]) : [named(shared.replace(/\/\.git$/, ''))];
}

function act(
  command: GitCommand,
  options: Options,
  verb: string,
  roles: Record<string, Target[]>,
  flags = {},
  inert = false,
): Action {
  return gitAction(verb, { ...roles, repository: repositoryOf(command) }, flags, {
    inert,
    hiddenOption: options.hidden[0]?.source,
  });
}

/** A revision is its commit, and also its ref or its spelling, which stay when the commit moves on. */
function revision(word: Word | undefined, { view }: GitCommand): Target[] {
  if (!word) return [];
  if (!word.known) return [hidden(word.source)];
  if (word.text.length > LONGEST_REVISION) return [unsure('its revision is too long to read')];
  const plain = word.text.replace(/^-$/, '@{-1}').replace(/^@(?!\{)/, 'HEAD');
  const spelling = plain.replace(/(?:\^1?(?![\d{])|~\d*)+$/, (steps) => {
    const counts = [...steps.matchAll(/[~^](\d*)/g)].map(([, count]) => Number(count || 1));
    return `~${counts.reduce((sum, count) => sum + count)}`;
  });
  const name = named(view.fullName(plain) ?? spelling);
  if (view.isHidden) return [name, hidden(`the commit that ${plain} names`)];
  const commit = view.commit(plain);
  const isRelative = /^HEAD|^\w+_HEAD|@\{/.test(plain);
  if (view.session.moved && isRelative) return [name, hidden(`the commit that ${plain} names by then`)];
  return commit === undefined ? [name] : [name, named(commit)];
}

function wholeTree({ view }: GitCommand): Target[] {
  const top = view.repository?.top;
  return [top === undefined ? EVERY : { kind: 'path', value: top, deep: true }];
}

function pathspecs(words: Word[], options: Options, command: GitCommand): Target[] {
  if (isOn(options, '--pathspec-from-file')) return wholeTree(command);
  const { cwd, session, repository } = command.view;
  return words.flatMap((word) => {
    if (!word.known) return [pathTarget({ cwd, world: session.world }, word)];
    const [, magic = '', path = ''] = /^(:\([^)]*\)|:[/!^]*)?(.*)$/s.exec(word.text) ?? [];
    if (/[!^]|exclude/.test(magic)) return words.length === 1 ? wholeTree(command) : [];
    // git's own wildcards reach into every folder below their fixed start.
    const wildcardAt = path.search(/[*?[]/);
    const fixed = wildcardAt < 0 ? path : path.slice(0, path.lastIndexOf('/', wildcardAt) + 1);
    const where = { cwd: /\/|top/.test(magic) ? repository?.top : cwd, world: session.world };
    return [pathTarget(where, known(fixed || '.'), { follow: false, deep: true })];
  });
}

/** Splits `[REVISION] [--] PATH…`. */
export function revisionAndPaths({ operands, dashesAt }: Options, { view }: GitCommand): [Word | undefined, Word[]] {
  const [first, ...rest] = operands;
  if (dashesAt !== undefined) return [dashesAt > 0 ? first : undefined, operands.slice(dashesAt)];
  if (!first?.known || first.text === '-' || view.fullName(first.text) || view.commit(first.text)) return [first, rest];
  const isRemoteBranch = [...view.refs.keys()].some((ref) => ref.replace(/^refs\/remotes\/[^/]+\//, '') === first.text);
  const looksLikePath =
    /^[.:]|\*|\.[a-z]+$|\/$/.test(first.text) || view.session.world.lstat(`${view.cwd}/${first.text}`);
  return looksLikePath && !isRemoteBranch ? [undefined, operands] : [first, rest];
}

const reset: Reader = (command) => {
  const options = readResetOptions(command);
  const mode = options.found.findLast(({ name }) => /^--(hard|soft|mixed|merge|keep)$/.test(name))?.name.slice(2);
  const [commit, paths] = mode && mode !== 'mixed' ? [options.operands[0], []] : revisionAndPaths(options, command);
  if (paths.length > 0) return [act(command, options, 'unstage', { path: pathspecs(paths, options, command) })];
  const to = revision(commit ?? (command.purpose === 'attempt' ? known('HEAD') : undefined), command);
  const own = act(command, options, 'reset', { commit: to }, mode && mode !== 'mixed' ? { [mode]: true } : {});
  return mode === 'hard' ? [own, act(command, options, 'restore', { path: wholeTree(command) })] : [own];
};

const clean: Reader = (command) => {
  const options = readCleanOptions(command);
  const given = options.operands.length > 0 || command.purpose === 'hold' ? options.operands : [known('.')];
  const flags = { folders: isOn(options, '-d') || options.operands.length > 0, ignored: isOn(options, '-x', '-X') };
  return [
    act(command, options, 'clean', { path: pathspecs(given, options, command) }, flags, isOn(options, '--dry-run')),
  ];
};

const checkout: Reader = (command) => {
  const options = readCheckoutOptions(command);
  const created = optionValue(options, '-b', '-B', '--create', '--force-create', '--orphan');
  const [target, paths] =
    command.verb === 'switch' || created ? [options.operands[0], []] : revisionAndPaths(options, command);
  const restore = (path: Target[]): Action => act(command, options, 'restore', { path });
  if (paths.length > 0 || isOn(options, '--pathspec-from-file')) return [restore(pathspecs(paths, options, command))];
  const force = isOn(options, '--force', '--discard-changes');
  const to = created ?? target;
  const actions = to
    ? [act(command, options, 'switch', { branch: [nameTarget(to)] }, { force, create: !!created })]
    : [];
  if (force || isOn(options, '--patch')) actions.push(restore(wholeTree(command)));
  else if (target && !target.known && !created && command.verb === 'checkout')
    actions.push(restore([hidden(target.source)]));
  if (force && (!to || textOf(to) === 'HEAD')) {
    actions.push(act(command, options, 'reset', { commit: revision(known('HEAD'), command) }, { hard: true }));
  }
  return actions;
};

const restore: Reader = (command) => {
  const options = readRestoreOptions(command);
  const isWhole = command.verb === 'read-tree' || isOn(options, '--all');
  const path = isWhole ? wholeTree(command) : pathspecs(options.operands, options, command);
  if (command.verb !== 'restore' && (!isOn(options, '--force', '-u') || isOn(options, '--prefix'))) return [];
  const onlyIndex = isOn(options, '--staged') && !isOn(options, '--worktree');
  return [act(command, options, onlyIndex ? 'unstage' : 'restore', { path })];
};

function deletion(command: GitCommand, options: Options, kind: string, names: Target[], force: boolean): Action[] {
  // A hold that names a branch is about that branch, however it goes.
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
  const options = readBranchOptions(command);
  if (!isOn(options, '--delete', '-D') || isOn(options, '--remotes')) return [];
  const nameOf = (text: string): string =>
    /^-$|@\{/.test(text)
      ? (command.view.fullName(text.replace(/^-$/, '@{-1}'))?.replace('refs/heads/', '') ?? text)
      : text;
  const names = options.operands.map((word) => (word.known ? named(nameOf(word.text)) : nameTarget(word)));
  return deletion(command, options, 'branch', names, isOn(options, '-D', '--force'));
};

const tag: Reader = (command) => {
  const options = readTagOptions(command);
  return isOn(options, '--delete')
    ? deletion(
        command,
        options,
        'tag',
        options.operands.map((word) => nameTarget(word)),
        false,
      )
    : [];
};

const updateRef: Reader = (command) => {
  const options = readUpdateRefOptions(command);
  const [ref, value] = options.operands;
  const both = (name: Target): Action[] =>
    ['branch', 'tag'].flatMap((kind) => deletion(command, options, kind, [name], true));
  if (isOn(options, '--stdin')) return command.purpose === 'hold' ? [] : both(hidden('its standard input'));
  if (!ref || !(isOn(options, '-d') || /^0{40,}$/.test(textOf(value) ?? ''))) return [];
  if (!ref.known) return both(hidden(ref.source));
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

const commit: Reader = (command) => {
  const options = readCommitOptions(command);
  const flags = { amend: isOn(options, '--amend'), 'no-verify': isOn(options, '--no-verify') };
  return [act(command, options, 'commit', {}, flags, isOn(options, '--dry-run', '--short', '--porcelain', '--long'))];
};

const mergeOrRebase: Reader = (command) => {
  const options = readMergeOptions(command);
  const control = options.found.find(({ name }) =>
    /^--(abort|quit|edit-todo|show-current-patch|continue|skip)$/.test(name),
  );
  if (control) return [act(command, options, command.verb + control.name.slice(1), {})];
  const onto = optionValue(options, '--onto');
  const given = command.verb === 'merge' ? options.operands : onto ? [onto] : options.operands.slice(0, 1);
  const sources = given.length > 0 || command.purpose === 'hold' ? given : [known('@{upstream}')];
  const flags = { interactive: isOn(options, '--interactive') };
  return [act(command, options, command.verb, { commit: sources.flatMap((word) => revision(word, command)) }, flags)];
};

const pull: Reader = (command) => {
  const { view, purpose } = command;
  if (purpose === 'hold') return [];
  const options = readMergeOptions(command);
  const [remote, ...names] = options.operands;
  const tracking = (name: Word): Word =>
    remote?.known && name.known ? known(`${remote.text}/${name.text}`.replace(/^\.\//, '')) : name;
  const sources = (names.length > 0 ? names.map(tracking) : [known('@{upstream}')]).flatMap((word) =>
    revision(word, command),
  );
  const chosen = options.found.findLast(({ name }) => name === '--rebase');
  const rebases = chosen ? chosen.on && textOf(chosen.values[0]) !== 'false' : view.isEnabled('pull.rebase');
  return [act(command, options, rebases ? 'rebase' : 'merge', { commit: sources }, {}, isOn(options, '--dry-run'))];
};

export const LOCAL_READERS: Record<string, Reader> = {
  reset,
  clean,
  checkout,
  switch: checkout,
  restore,
  'checkout-index': restore,
  'read-tree': restore,
  branch,
  tag,
  'update-ref': updateRef,
  commit,
  'commit-tree': commit,
  merge: mergeOrRebase,
  rebase: mergeOrRebase,
  pull,
};
