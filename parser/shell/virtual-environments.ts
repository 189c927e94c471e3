// Python's virtual environments, whose `activate` script a text may source before it is on disk.
import { singleQuote } from '../../platform/pure/quote.ts';
import type { Word } from '../types.ts';
import { spelling, toWord } from '../values.ts';
import { known } from '../words.ts';
import { readOptions } from '../wrappers/options.ts';
import { readScript } from './scripts.ts';
import type { Shell } from './shell.ts';

const MAKER = /^(?:(?:python|pypy)[\d.]* -m (?:venv|virtualenv)|virtualenv|uv (?:venv|sync))(?= |$)/;

function foldersMade(name: string, args: Word[]): Word[] {
  const [command] = MAKER.exec([name, ...args.slice(0, 2).map(spelling)].join(' ')) ?? [];
  if (command === undefined) return [];
  const own = args.slice(command.split(' ').length - 1);
  const { rest } = readOptions(own, { values: '-p --python --prompt', anywhere: true });
  return command === 'uv sync' || (command === 'uv venv' && rest.length === 0) ? [known('.venv')] : rest;
}

/** Notes what the `activate` script will do, if this command makes one. A script that is already there is read instead. */
export function noteVirtualEnvironment(name: string, args: Word[], shell: Shell): void {
  for (const folder of foldersMade(name, args).flatMap((word) => shell.localPath(word) ?? [])) {
    const script = `${folder}/bin/activate`;
    if (readScript(toWord(script), shell) !== undefined) continue;
    const text = `export VIRTUAL_ENV=${singleQuote(folder)}; export PATH="$VIRTUAL_ENV/bin:$PATH"\n`;
    shell.walk.written.set(script, text);
  }
}
