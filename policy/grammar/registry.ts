import type { Grammar } from '../action.ts';
import { chmod } from '../grammars/chmod.ts';
import { cp } from '../grammars/cp.ts';
import { curl } from '../grammars/curl.ts';
import { dd } from '../grammars/dd.ts';
import { helm } from '../grammars/helm.ts';
import { kubectl } from '../grammars/kubectl.ts';
import { make } from '../grammars/make.ts';
import { mv } from '../grammars/mv.ts';
import { npm } from '../grammars/npm.ts';
import { pnpm } from '../grammars/pnpm.ts';
import { rm, rmdir, shred } from '../grammars/rm.ts';
import { rsync } from '../grammars/rsync.ts';
import { sed } from '../grammars/sed.ts';
import { tee } from '../grammars/tee.ts';
import { truncate } from '../grammars/truncate.ts';
import { wget } from '../grammars/wget.ts';
import { yarn } from '../grammars/yarn.ts';

/** Every built-in grammar but git's. */
export const builtInGrammars: Grammar[] = [
  chmod,
  cp,
  curl,
  dd,
  helm,
  kubectl,
  make,
  mv,
  npm,
  pnpm,
  rm,
  rmdir,
  shred,
  rsync,
  sed,
  tee,
  truncate,
  wget,
  yarn,
];
