// A holds file stores text, and an entry that release 0.1 wrote must stop all that it stopped then.
import { textOf } from '../../parser/words.ts';
import type { Action, ProgramCall } from '../grammar/action.ts';
import { optionKind } from '../grammar/option-kinds.ts';
import type { HeldCommand } from './stored-hold.ts';

/** The programs that had a grammar. Any other was held by all of its words. */
const HAD_GRAMMAR = new Set(
  `aws cargo chmod cp curl dd docker docker-compose gcloud gh git gmake gsed helm hub kubectl make mariadb mv
  mysql npm npx pip pip3 pnpm pnpx psql rm rmdir rsync sed shred sqlite3 tee terraform tofu truncate unlink uv
  wget yarn yarnpkg`.split(/\s+/),
);

/** Only git's `--force` narrowed a hold. */
function withoutOverrides(action: Action): Action {
  const isOverride = (word: string): boolean =>
    !word.startsWith('-') &&
    !(action.family === 'git' && word === 'force') &&
    optionKind(`--${word.replace(/^passing /, '')}`).kind === 'override';
  return { ...action, qualifiers: action.qualifiers.filter((word) => !isOverride(word)) };
}

export function asFormerlyRead(held: HeldCommand, { program, args }: ProgramCall): HeldCommand {
  const hadGrammar = HAD_GRAMMAR.has(program.replace(/[-_]?v?\d[\d.]*$/, '')) || /^(git-|sqlite3$)/.test(program);
  return {
    ...held,
    actions: hadGrammar ? held.actions?.map(withoutOverrides) : undefined,
    words: args.flatMap((word) => textOf(word) ?? []),
    byConvention: undefined,
    variables: undefined,
  };
}
