// Machines that share one remote.
import type { Machine, Stage } from './stage.ts';
import { must } from './telling.ts';

export const PUSH = 'git push origin main';

const REMOTE = '../../shop.git';
const IDENTITY = 'git config user.name demo; git config user.email demo@example.invalid';
const FIRST = `set -e
git init -q --bare ${REMOTE}
git --git-dir ${REMOTE} symbolic-ref HEAD refs/heads/main
git clone -q ${REMOTE} . 2>/dev/null
${IDENTITY}
git symbolic-ref HEAD refs/heads/main
mkdir migrations
echo 'create table orders (id integer);' > migrations/001.sql
git add .
git commit -qm 'Start'
git push -q origin main`;

/** The first clone makes the remote. */
export async function firstClone(stage: Stage, name: string): Promise<Machine> {
  const machine = stage.machine(name);
  await must(machine, FIRST);
  return machine;
}

export async function anotherClone(stage: Stage, name: string, env?: NodeJS.ProcessEnv): Promise<Machine> {
  const machine = stage.machine(name, env);
  await must(machine, `set -e; git clone -q ${REMOTE} .; ${IDENTITY}`);
  return machine;
}

/** Made at the machine that has the hub. */
export async function invitation(owner: Machine, options: string): Promise<string> {
  return JSON.parse(await must(owner, `agency-hold hub invite ${options} --json`)).url;
}
