import type { Grammar } from '../grammar/action.ts';
import { aws } from './aws.ts';
import { cargo } from './cargo.ts';
import { chmod } from './chmod.ts';
import { cp } from './cp.ts';
import { curl } from './curl.ts';
import { dd } from './dd.ts';
import { docker } from './docker.ts';
import { gcloud } from './gcloud.ts';
import { gh } from './gh.ts';
import { helm } from './helm.ts';
import { kubectl } from './kubectl.ts';
import { make } from './make.ts';
import { mv } from './mv.ts';
import { mysql } from './mysql.ts';
import { npm } from './npm.ts';
import { pip } from './pip.ts';
import { pnpm } from './pnpm.ts';
import { psql } from './psql.ts';
import { rm, rmdir, shred } from './rm.ts';
import { rsync } from './rsync.ts';
import { sed } from './sed.ts';
import { sqlite3 } from './sqlite3.ts';
import { tee } from './tee.ts';
import { terraform } from './terraform.ts';
import { truncate } from './truncate.ts';
import { wget } from './wget.ts';
import { yarn } from './yarn.ts';

/** Every built-in grammar but git's. */
export const builtInGrammars: Grammar[] = [
  aws,
  cargo,
  chmod,
  cp,
  curl,
  dd,
  docker,
  gcloud,
  gh,
  helm,
  kubectl,
  make,
  mv,
  mysql,
  npm,
  pip,
  pnpm,
  psql,
  rm,
  rmdir,
  shred,
  rsync,
  sed,
  sqlite3,
  tee,
  terraform,
  truncate,
  wget,
  yarn,
];
