// Machines that share one remote.

import { shellWord } from '../../platform/pure/quote.ts';
import type { Machine, Stage } from './stage.ts';
import { must } from './telling.ts';

export const PUSH = 'git push origin main';
/** Makes a commit that the remote lacks, on main and on a new branch. */
export const UNPUSHED = "git commit -qm 'Break the tests' --allow-empty && git branch feature";

const remoteOf = (stage: Stage): string => shellWord(`${stage.root}/shop.git`);
const IDENTITY = 'git config user.name demo; git config user.email demo@example.invalid';
const MIGRATIONS = "mkdir migrations; echo 'create table orders (id integer);' > migrations/001.sql";

/** A script that makes a repository of what the script `files` writes, and pushes it to a new remote. */
export const repositoryWith = (files: string, remote: string): string => `set -e
git init -q --bare ${remote}
git --git-dir ${remote} symbolic-ref HEAD refs/heads/main
git init -q
git remote add origin ${remote}
${IDENTITY}
git symbolic-ref HEAD refs/heads/main
${files}
git add .
git commit -qm 'Start'
git push -q origin main`;

/** The first clone makes the remote. A hub knows a project by its origin, so each clone names it alike. */
export async function firstClone(stage: Stage, name: string): Promise<Machine> {
  const machine = stage.machine(name);
  await must(machine, repositoryWith(MIGRATIONS, remoteOf(stage)));
  return machine;
}

export async function anotherClone(stage: Stage, name: string, env?: NodeJS.ProcessEnv): Promise<Machine> {
  const machine = stage.machine(name, env);
  await must(machine, `set -e; git clone -q ${remoteOf(stage)} .; ${IDENTITY}`);
  return machine;
}

/** Made at the machine that has the hub. */
export async function invitation(owner: Machine, options: string): Promise<string> {
  return JSON.parse(await must(owner, `agency-hold hub invite ${options} --json`)).url;
}
