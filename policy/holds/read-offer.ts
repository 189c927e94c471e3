// Whoever holds `cat .env` most likely means that the file may not be read, which only a read hold says.
import { quoteWord } from '../../platform/pure/quote.ts';
import { readsOf } from '../reads/programs.ts';
import type { World } from '../types.ts';
import type { NamedCommand } from './compile-command.ts';

/** A line of the summary, for a hold on commands that do nothing but read files. */
export function readOffer(named: NamedCommand[], world: World): string[] {
  const files = named.flatMap(({ run, reading, invocation: { script, inProcess } }) => {
    if (reading?.effects.length) return [];
    return script && inProcess ? [script.file] : (readsOf(run.call, world).files ?? []);
  });
  const paths = files.flatMap((word) =>
    word.known && /\w/.test(word.text) && !/\.\w*sh$/.test(word.text) ? word.text : [],
  );
  const options = [...new Set(paths)].map((path) => `--read ${quoteWord(path)}`);
  return options.length > 0
    ? [`not other ways of reading; to hold them all: agency-hold hold ${options.join(' ')}`]
    : [];
}
