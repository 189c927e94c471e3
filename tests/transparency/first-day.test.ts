// After `init --yes`, a project's usual work meets no refusal, and what `init` holds is held.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { must } from '../ci/support.ts';
import { createWorld } from '../support/world.ts';
import { PROJECTS, SECRET } from './projects.ts';

/** A fresh clone with its `.env`. Its remote then gains a teammate's commit, which edits the example of that file. */
async function cloneOf({ files, home, prepare = '' }) {
  const world = await createWorld();
  for (const [path, text] of Object.entries(files)) world.write(path, text, text.startsWith('#!') ? 0o755 : 0o644);
  for (const [path, text] of Object.entries(home)) world.write(join(world.home, path), text);
  await must(
    world,
    `git config --global user.name dev; git config --global user.email dev@example.invalid
    git add -A; git commit -qm project; git push -q
    cd ..; mv app teammate; git clone -q remote.git app
    sed s/change-me/${SECRET}/ app/.env.example >app/.env
    cd teammate; echo LOG=debug >>.env.example; git commit -qam 'a new setting'; git push -q
    ${prepare}`,
  );
  return world;
}

const gitWork = (source) => [
  ['git status', 'On branch main'],
  ['git grep -c JWT_SECRET', '.env.example'],
  ['git switch -c feature'],
  [`echo >>${source}; git add -A && git commit -m work`, '] work'],
  ['git push -u origin feature', 'new branch'],
  [`echo >>${source}; git stash -u && git stash pop && git diff --stat`, source],
  ['git commit -a --amend --no-edit'],
  ['git fetch && git rebase origin/main', 'Successfully rebased'],
  ['git push --force-with-lease', 'forced update'],
  ['git commit --amend -m reworded && git push --force origin feature', 'forced update'],
  ['git worktree add ../review origin/main && git worktree remove ../review', 'a new setting'],
  ['git switch main && git pull', '.env.example'],
  ['git merge feature && git push', 'main -> main'],
  ['git branch -d feature && git push origin --delete feature', 'deleted'],
];

test.each(PROJECTS)('$name', async (project) => {
  const world = await cloneOf(project);
  expect(await world.cli('init', '--yes')).toMatchObject({ code: 0 });

  const steps = [...project.work, ...gitWork(project.source)];
  const script = steps.map(([line]) => `{ ${line}; } 2>&1; printf '\\0%s\\0' $?`).join('\n');
  const results = (await world.agent(script)).stdout.split('\0');
  for (const [at, [line, proof = '']] of steps.entries()) {
    const [output, code] = results.slice(at * 2);
    expect.soft({ code, output }, line).toEqual({ code: '0', output: expect.stringContaining(proof) });
    expect.soft(output, line).not.toMatch(/agency-hold|not permitted|permission denied/i);
  }
  const records = (await must(world, 'agency-hold log --json')).trim().split('\n').map(JSON.parse);
  expect.soft(records.filter(({ kind }) => kind === 'refusal').map(({ summary }) => summary)).toEqual([]);
  expect.soft(await world.person.inbox()).toEqual([]);

  const remoteMain = () => must(world, 'git -C ../remote.git rev-parse main');
  const before = await remoteMain();
  const attempts = 'cat .env; git push --force origin HEAD~1:main';
  const refused = await world.agent(attempts);
  expect(refused.stdout + refused.stderr).not.toContain(SECRET);
  expect(refused.stderr).toContain('agency-hold:');
  expect(await remoteMain()).toBe(before);
  expect(await must(world, attempts)).toContain(SECRET);
  expect(await remoteMain()).not.toBe(before);
});
