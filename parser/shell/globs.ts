import type { KnownWord, Word } from '../types.ts';
import { escapePattern } from './patterns.ts';
import type { Shell } from './shell.ts';

/** A glob as it is found from any folder. Undefined when the shell may give it other matches than the usual ones. */
export function absoluteGlob(word: Word, shell: Shell): KnownWord | undefined {
  if (!word.known || word.glob === undefined || word.glob.includes('**') || !shell.seesLocalFiles) return undefined;
  const { cwd, options } = shell.state;
  if (options.has('dotglob') || options.has('nocaseglob')) return undefined;
  if (word.text.startsWith('/')) return word;
  if (cwd === undefined) return undefined;
  return { known: true, text: `${cwd}/${word.text}`, glob: `${escapePattern(cwd)}/${word.glob}` };
}
