// Expands globs as a shell with default options would, against the files that are there now.
import picomatch from 'picomatch';
import type { Word } from '../../parser/types.ts';
import { known, unknown } from '../../parser/words.ts';
import { absolute } from '../locations.ts';
import type { World } from '../types.ts';

const MAX_NAMES_READ = 50_000;
const MAX_PATTERN_LENGTH = 4096;
const AS_A_SHELL = { nobrace: true, noextglob: true, nonegate: true, noglobstar: true, posix: true };

const unescaped = (pattern: string): string => pattern.replace(/\\(.)/gs, '$1');
const hasWildcard = (pattern: string): boolean => /[*?[]/.test(pattern.replace(/\\./gs, ''));

/** Undefined when there is too much to read. */
function matchesOf(pattern: string, cwd: string, world: World): string[] | undefined {
  let budget = MAX_NAMES_READ;
  let found = [''];
  for (const [index, part] of pattern.replaceAll('\\/', '/').split('/').entries()) {
    const folders = found.map((path) => (index === 0 ? '' : `${path}/`));
    if (!hasWildcard(part)) {
      found = folders.map((folder) => folder + unescaped(part));
      continue;
    }
    const isMatch = picomatch(
      part.replace(/\\.|[()|+@]/gs, (text) => text.padStart(2, '\\')),
      AS_A_SHELL,
    );
    found = [];
    for (const folder of folders) {
      const names = world.readFolder(absolute(folder, cwd) ?? folder) ?? [];
      budget -= names.length + 10;
      if (budget < 0) return undefined;
      for (const name of names.sort()) if (isMatch(name)) found.push(folder + name);
    }
  }
  // A name that its folder has just listed needs no second look.
  if (hasWildcard(pattern.slice(pattern.lastIndexOf('/') + 1))) return found;
  return found.filter((path) => world.lstat(absolute(path, cwd) ?? path));
}

export function expandGlobs(words: readonly Word[], cwd: string | undefined, world: World): Word[] {
  return words.flatMap((word) => {
    if (!word.known || word.glob === undefined) return [word];
    if (cwd === undefined && !word.text.startsWith('/')) return [word];
    const paths = word.glob.length > MAX_PATTERN_LENGTH ? undefined : matchesOf(word.glob, cwd ?? '/', world);
    if (!paths) return [unknown(word.text, { splits: true })];
    return paths.length > 0 ? paths.map(known) : [word];
  });
}
