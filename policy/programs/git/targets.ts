// What a git command's words name: its repository, revisions and paths.
import type { Word } from '../../../parser/types.ts';
import type { Action, Target } from '../../grammar/action.ts';
import { isOn, optionValue } from '../../grammar/options.ts';
import { EVERY, named, pathTarget, unknownFact, unknownWord } from '../../grammar/targets.ts';
import { known } from '../../grammar/words.ts';
import { type GitCommand, gitAction } from './command.ts';

const LONGEST_REVISION = 1024;

function repositoryOf({ view, purpose }: GitCommand): Target[] {
  if (view.isUnknown) return [unknownWord('the repository that it runs in')];
  const shared = view.repository?.shared;
  return shared === undefined ? (purpose === 'hold' ? [] : [named('(none)')]) : [named(shared.replace(/\/\.git$/, ''))];
}

/** An action in the repository that the command runs in. */
export function act(
  command: GitCommand,
  verb: string,
  roles: Record<string, Target[]>,
  flags = {},
  inert = false,
): Action {
  const rest = { inert, unknownOption: command.unknown[0]?.source };
  return gitAction(verb, { ...roles, repository: repositoryOf(command) }, flags, rest);
}

/** A revision is its commit, and also its ref or its spelling, which stay when the commit moves on. */
export function revision(word: Word | undefined, { view, purpose }: GitCommand): Target[] {
  if (!word) return [];
  if (!word.known) return [unknownWord(word.source)];
  if (word.text.length > LONGEST_REVISION) return [unknownFact('its revision is too long to read')];
  // An attempt's ref has its full name, so a hold's pattern must fit that too.
  if (purpose === 'hold' && word.text.includes('*'))
    return ['', 'refs/heads/', 'refs/remotes/', 'refs/tags/'].map((folder) => named(folder + word.text));
  const plain = word.text.replace(/^-$/, '@{-1}').replace(/^@(?!\{)/, 'HEAD');
  const spelling = plain.replace(/(?:\^1?(?![\d{])|~\d*)+$/, (steps) => {
    const counts = [...steps.matchAll(/[~^](\d*)/g)].map(([, count]) => Number(count || 1));
    return `~${counts.reduce((sum, count) => sum + count)}`;
  });
  const name = named(view.fullName(plain) ?? spelling);
  if (view.isUnknown) return [name, unknownWord(`the commit that ${plain} names`)];
  const commit = view.commit(plain);
  const isRelative = /^HEAD|^\w+_HEAD|@\{/.test(plain);
  if (view.session.moved && isRelative) return [name, unknownWord(`the commit that ${plain} names by then`)];
  return commit === undefined ? [name] : [name, named(commit)];
}

export function wholeTree({ view }: GitCommand): Target[] {
  const top = view.repository?.top;
  return [top === undefined ? EVERY : { kind: 'path', value: top, deep: true }];
}

export function pathspecs(words: Word[], command: GitCommand): Target[] {
  if (isOn(command, '--pathspec-from-file')) return wholeTree(command);
  const { cwd, world, repository } = command.view;
  return words.flatMap((word) => {
    if (!word.known) return [pathTarget(command.view, word)];
    const [, magic = '', path = ''] = /^(:\([^)]*\)|:[/!^]*)?(.*)$/s.exec(word.text) ?? [];
    if (/[!^]|exclude/.test(magic)) return words.length === 1 ? wholeTree(command) : [];
    // git's own wildcards reach into every folder below their fixed start.
    const wildcardAt = path.search(/[*?[]/);
    const fixed = wildcardAt < 0 ? path : path.slice(0, path.lastIndexOf('/', wildcardAt) + 1);
    const where = { cwd: /\/|top/.test(magic) ? repository?.top : cwd, world };
    const target = pathTarget(where, known(fixed || '.'), { follow: false, deep: true });
    const isPattern = wildcardAt >= 0 && command.purpose === 'hold' && target.kind === 'path';
    return [isPattern ? { ...target, value: `${target.value}/**/${path.slice(fixed.length)}`, glob: true } : target];
  });
}

/** Splits `[REVISION] [--] PATH…`. */
export function revisionAndPaths({ operands, dashesAt, view }: GitCommand): [Word | undefined, Word[]] {
  const [first, ...rest] = operands;
  if (dashesAt !== undefined) return [dashesAt > 0 ? first : undefined, operands.slice(dashesAt)];
  if (!first?.known || first.text === '-' || view.fullName(first.text) || view.commit(first.text)) return [first, rest];
  const looksLikePath = /^[.:]|\*|\.[a-z]+$|\/$/.test(first.text) || view.world.lstat(`${view.cwd}/${first.text}`);
  return looksLikePath && !view.onRemote(first.text) ? [undefined, operands] : [first, rest];
}

/** For `checkout` and `switch`: the branch that it makes, the revision that it goes to, and the paths that it restores. */
export function checkedOut(command: GitCommand): { created?: Word; target?: Word; paths: Word[] } {
  const created = optionValue(command, '-b', '-B', '--create', '--force-create', '--orphan');
  const [target, paths] = command.verb === 'switch' || created ? [command.operands[0], []] : revisionAndPaths(command);
  return { created, target, paths };
}
