// Which holds may cover a file in a folder whose files are not known, such as a submodule that was not fetched.

import { relative } from 'node:path';
import picomatch from 'picomatch';
import { isWithin } from '../../platform/pure/paths.ts';
import { isExceptedPath } from '../exceptions/paths.ts';
import type { HeldPath } from '../holds/stored-hold.ts';
import { doubtAbout, type Finding } from '../match/finding.ts';
import { patternsOf } from './held-globs.ts';
import { showPath } from './held-paths.ts';
import type { PathIndex } from './path-index.ts';

function mayLeadThrough(pattern: string, names: string[]): boolean {
  for (const [at, part] of pattern.split('/').entries()) {
    const name = names[at];
    if (part === '**' || name === undefined) return true;
    if (!picomatch.isMatch(name, part, { dot: true, nonegate: true, flags: 's' })) return false;
  }
  return true;
}

function mayBeIn(folder: string, held: HeldPath): boolean {
  if (isWithin(held.path, folder)) return true;
  if (held.glob === undefined || !isWithin(folder, held.path)) return false;
  const names = relative(held.path, folder).split('/');
  return patternsOf(held)?.some((pattern) => mayLeadThrough(pattern, names)) ?? true;
}

export function unlistedFindings(folder: string, paths: PathIndex): Finding[] {
  return paths.all
    .filter((held) => (held.kind === 'change' || held.kind === 'content') && mayBeIn(folder, held))
    .filter((held) => !isExceptedPath(held, folder))
    .flatMap((held) => {
      const why = `${showPath(held)} is held, and it is unknown which files change in ${folder}`;
      return doubtAbout(held.holdId, why, { step: held.step });
    });
}
