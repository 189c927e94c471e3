// Which holds may cover a file in a folder whose files are not known, such as a submodule that was not fetched.

import { isWithin } from '../../platform/pure/paths.ts';
import { isExceptedPath } from '../exceptions/paths.ts';
import type { HeldPath } from '../holds/stored-hold.ts';
import { doubtAbout, type Finding } from '../match/finding.ts';
import { fitsGlob, mayMatchBelow } from './held-globs.ts';
import { showPath } from './held-paths.ts';
import type { PathIndex } from './path-index.ts';

function mayBeIn(folder: string, held: HeldPath): boolean {
  if (isWithin(held.path, folder)) return true;
  if (held.glob === undefined || !isWithin(folder, held.path)) return false;
  return fitsGlob(folder, held) || mayMatchBelow(folder, held);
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
