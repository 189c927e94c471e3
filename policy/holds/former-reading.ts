// A holds file stores text, and an entry that release 0.1 wrote must stop all that it stopped then.
import { textOf } from '../../parser/words.ts';
import type { Action, ProgramCall } from '../grammar/action.ts';
import { optionKind } from '../grammar/option-kinds.ts';
import { addWords } from '../grammar/undescribed.ts';
import { known, written } from '../grammar/words.ts';
import type { HeldCommand } from './stored-hold.ts';

/** The programs that had a grammar. Any other was held by all of its words. */
const HAD_GRAMMAR = new Set(
  `aws cargo chmod cp curl dd docker docker-compose gcloud gh git gmake gsed helm hub kubectl make mariadb mv
  mysql npm npx pip pip3 pnpm pnpx psql rm rmdir rsync sed shred sqlite3 tee terraform tofu truncate unlink uv
  wget yarn yarnpkg`.split(/\s+/),
);

const HAD_SUBCOMMANDS =
  /^(stash|remote|worktree|submodule|notes|reflog|bisect|lfs|subtree|sparse-checkout|maintenance)$/;

/** Only git's `--force` narrowed a hold, and npm's `mode` did not tell a dry run apart. */
function withoutOverrides(action: Action): Action {
  const isOverride = (word: string): boolean =>
    !word.startsWith('-') &&
    !(action.family === 'git' && word === 'force') &&
    optionKind(`--${word.replace(/^passing /, '')}`).kind === 'override';
  const targets = action.family === 'npm' ? { ...action.targets, mode: [] } : action.targets;
  return { ...action, targets, qualifiers: action.qualifiers.filter((word) => !isOverride(word)) };
}

/** Most of git's commands were known by their plain words. */
function byPlainWords({ program, args }: ProgramCall): Action[] {
  const texts = args.map(written);
  const at = texts.findIndex((text, index) => !text.startsWith('-') && !/^-[cC]$/.test(texts[index - 1] ?? ''));
  if (program !== 'git' || at < 0 || texts[at] === 'push') return [];
  const end = at + (HAD_SUBCOMMANDS.test(texts[at] ?? '') && /^\w/.test(texts[at + 1] ?? '') ? 2 : 1);
  const verb = texts.slice(at, end).join(' ');
  const action: Action = {
    family: 'git',
    verb,
    targets: {},
    qualifiers: [],
    inert: false,
    summary: `git ${texts.slice(at).join(' ')}`,
  };
  const letters = (text: string): string[] =>
    /^-[a-z]{2,}$/i.test(text) ? [...text.slice(1)].map((letter) => `-${letter}`) : [text];
  addWords(action, texts.slice(end).flatMap(letters).map(known));
  return [action];
}

export function asFormerlyRead(held: HeldCommand, call: ProgramCall): HeldCommand {
  const { program, args } = call;
  const hadGrammar = HAD_GRAMMAR.has(program.replace(/[-_]?v?\d[\d.]*$/, '')) || /^(git-|sqlite3$)/.test(program);
  return {
    ...held,
    actions: hadGrammar ? held.actions?.map(withoutOverrides).concat(byPlainWords(call)) : undefined,
    words: args.flatMap((word) => textOf(word) ?? []),
    byConvention: undefined,
    variables: undefined,
  };
}
