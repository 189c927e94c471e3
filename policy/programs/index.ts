import type { Grammar } from '../grammar/action.ts';
import { aws } from './aws.ts';
import { bun, nodeRun } from './bun.ts';
import { cargo } from './cargo.ts';
import { chmod } from './chmod.ts';
import { cp } from './cp.ts';
import { curl } from './curl.ts';
import { dd } from './dd.ts';
import { docker } from './docker/grammar.ts';
import { gcloud } from './gcloud.ts';
import { gh } from './gh.ts';
import { helm } from './helm.ts';
import { httpie } from './httpie.ts';
import { kubectl } from './kubectl.ts';
import { make } from './make.ts';
import { mv } from './mv.ts';
import { mysql, mysqladmin } from './mysql.ts';
import { npm } from './npm.ts';
import { pip } from './pip.ts';
import { pnpm } from './pnpm.ts';
import { kill, killall, pkill } from './processes.ts';
import { dropdb, psql } from './psql.ts';
import { redis } from './redis.ts';
import { rm, rmdir, shred } from './rm.ts';
import { rsync } from './rsync.ts';
import { sed } from './sed.ts';
import { sqlite3 } from './sqlite3.ts';
import { systemctl } from './systemctl.ts';
import { tee } from './tee.ts';
import { terraform } from './terraform.ts';
import { truncate } from './truncate.ts';
import { wget } from './wget.ts';
import { yarn } from './yarn.ts';

/** Every built-in grammar but git's. */
export const builtInGrammars: Grammar[] = [
  aws,
  bun,
  cargo,
  chmod,
  cp,
  curl,
  dd,
  docker,
  dropdb,
  gcloud,
  gh,
  helm,
  httpie,
  kill,
  killall,
  kubectl,
  make,
  mv,
  mysql,
  mysqladmin,
  nodeRun,
  npm,
  pip,
  pkill,
  pnpm,
  psql,
  redis,
  rm,
  rmdir,
  shred,
  rsync,
  sed,
  sqlite3,
  systemctl,
  tee,
  terraform,
  truncate,
  wget,
  yarn,
];
