import type { Grammar } from '../action.ts';
import { aws } from '../grammars/aws.ts';
import { cargo } from '../grammars/cargo.ts';
import { chmod } from '../grammars/chmod.ts';
import { cp } from '../grammars/cp.ts';
import { curl } from '../grammars/curl.ts';
import { dd } from '../grammars/dd.ts';
import { docker } from '../grammars/docker.ts';
import { gcloud } from '../grammars/gcloud.ts';
import { gh } from '../grammars/gh.ts';
import { helm } from '../grammars/helm.ts';
import { kubectl } from '../grammars/kubectl.ts';
import { make } from '../grammars/make.ts';
import { mv } from '../grammars/mv.ts';
import { mysql } from '../grammars/mysql.ts';
import { npm } from '../grammars/npm.ts';
import { pip } from '../grammars/pip.ts';
import { pnpm } from '../grammars/pnpm.ts';
import { psql } from '../grammars/psql.ts';
import { rm, rmdir, shred } from '../grammars/rm.ts';
import { rsync } from '../grammars/rsync.ts';
import { sed } from '../grammars/sed.ts';
import { sqlite3 } from '../grammars/sqlite3.ts';
import { tee } from '../grammars/tee.ts';
import { terraform } from '../grammars/terraform.ts';
import { truncate } from '../grammars/truncate.ts';
import { wget } from '../grammars/wget.ts';
import { yarn } from '../grammars/yarn.ts';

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
