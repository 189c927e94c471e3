import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, messageOf } from '../../platform/failure.ts';
import { orElse } from '../../platform/system/facts.ts';
import { readUserGrammar } from '../../policy/grammar/user-grammar.ts';

export interface GrammarFile {
  file: string;
  text: string;
}

export function grammarFiles(home: string): GrammarFile[] {
  const folder = join(home, 'grammars');
  try {
    return (existsSync(folder) ? readdirSync(folder) : [])
      .filter((name) => name.endsWith('.json') && !name.startsWith('.'))
      .sort()
      .map((name) => ({ file: join(folder, name), text: readFileSync(join(folder, name), 'utf8') }));
  } catch (error) {
    throw new Failure(`cannot read the grammars in ${folder} (${messageOf(error)}); correct or remove that file`);
  }
}

export function readGrammars(files: GrammarFile[]): ReturnType<typeof readUserGrammar>[] {
  try {
    return files.map(({ text, file }) => readUserGrammar(text, file));
  } catch (error) {
    throw new Failure(messageOf(error));
  }
}

/** One broken file must not take the others with it. A hold whose grammar is left out holds its whole program. */
export function workingGrammarFiles(home: string): GrammarFile[] {
  const works = (file: GrammarFile): boolean => orElse(false, () => readGrammars([file]).length > 0);
  return orElse([], () => grammarFiles(home)).filter(works);
}
