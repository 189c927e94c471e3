import type { Grammar } from '../grammar/action.ts';
import { aws } from './aws.ts';
import { az } from './az.ts';
import { cargo } from './cargo.ts';
import { chattr } from './chattr.ts';
import { chmod } from './chmod.ts';
import { cp } from './cp.ts';
import { dd } from './dd.ts';
import { docker } from './docker/grammar.ts';
import { fly } from './fly.ts';
import { alembic } from './frameworks/alembic.ts';
import { ansible } from './frameworks/ansible.ts';
import { django } from './frameworks/django.ts';
import { laravel } from './frameworks/laravel.ts';
import { rails } from './frameworks/rails.ts';
import { gcloud } from './gcloud.ts';
import { gh } from './gh.ts';
import { git } from './git/grammar.ts';
import { glab } from './glab.ts';
import { gradle } from './gradle.ts';
import { gsutil } from './gsutil.ts';
import { curl } from './http/curl.ts';
import { httpie } from './http/httpie.ts';
import { wget } from './http/wget.ts';
import { helm } from './kubernetes/helm.ts';
import { kubectl } from './kubernetes/kubectl.ts';
import { make } from './make/grammar.ts';
import { maven } from './maven.ts';
import { mv } from './mv.ts';
import { bun, nodeRun } from './npm/bun.ts';
import { npm } from './npm/npm.ts';
import { pnpm } from './npm/pnpm.ts';
import { yarn } from './npm/yarn.ts';
import { pip } from './pip.ts';
import { prisma } from './prisma.ts';
import { kill, killall, pkill } from './processes.ts';
import { pulumi } from './pulumi.ts';
import { pypi } from './pypi.ts';
import { redis } from './redis.ts';
import { rm, rmdir, shred } from './rm.ts';
import { rsync } from './rsync.ts';
import { sed } from './sed.ts';
import { serverless } from './serverless.ts';
import { mysql, mysqladmin } from './sql/mysql.ts';
import { dropdb, psql } from './sql/psql.ts';
import { sqlite3 } from './sql/sqlite3.ts';
import { supabase } from './supabase.ts';
import { systemctl } from './systemctl.ts';
import { terraform } from './terraform.ts';
import { terragrunt } from './terragrunt.ts';
import { vercel } from './vercel.ts';
import { wrangler } from './wrangler.ts';
import { install, ln, mkdir, tee, touch, truncate } from './writers.ts';

export const builtInGrammars: Grammar[] = [
  aws,
  bun,
  cargo,
  chattr,
  chmod,
  cp,
  curl,
  dd,
  docker,
  dropdb,
  gcloud,
  gh,
  git,
  helm,
  httpie,
  install,
  kill,
  killall,
  kubectl,
  ln,
  make,
  mkdir,
  mv,
  mysql,
  mysqladmin,
  nodeRun,
  npm,
  pip,
  pkill,
  pnpm,
  psql,
  pypi,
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
  touch,
  truncate,
  wget,
  yarn,
  az,
  fly,
  glab,
  gradle,
  gsutil,
  maven,
  prisma,
  pulumi,
  serverless,
  supabase,
  terragrunt,
  vercel,
  wrangler,
  alembic,
  ansible,
  django,
  laravel,
  rails,
];
