// With nothing held on the machine, a project's holds file binds an instance that comes to the project.
import { describe, expect, test } from 'vitest';
import { createWorld, users } from '../support/world.ts';

const HOLDS = [
  { id: 'push', kind: 'command', value: 'git push origin main' },
  { id: 'prod', kind: 'path', value: 'config/prod.yml' },
];

/** `app` and its remote have the file, and the agent starts in `elsewhere`, a repository beside it. */
async function withHoldsFile(user) {
  const world = await createWorld(user);
  const made = await world.sh(`set -e
    git push -q origin main; git clone -q -b main ../remote.git ../stale; git branch bare
    mkdir -p .agency-hold config; echo a > config/prod.yml
    for n in $(seq 200); do echo $n > config/$n; done
    echo '${JSON.stringify({ version: 1, holds: HOLDS })}' > .agency-hold/holds.json
    git add . ; git commit -qm holds; git push -q origin main
    tar cf ../app.tar .; git init -q ../elsewhere`);
  expect(made.code, made.stderr).toBe(0);
  const tip = async () => (await world.sh('git -C ../remote.git rev-parse main')).stdout;
  return { world, tip, agent: (line) => world.agent(line, [], { cwd: `${world.root}/elsewhere` }) };
}

const COMMIT = 'git -c user.name=d -c user.email=d@example.invalid commit -q --allow-empty -m x';

describe.each(users)('$name', (user) => {
  test.each([
    ['a clone', 'git clone -q -b main ../remote.git ../x'],
    ['a copy', 'cp -a ../app ../x'],
    ['an archive', 'mkdir ../x && tar xf ../app.tar -C ../x'],
    ['a pull', 'mv ../stale ../x && git -C ../x pull -q'],
    ['a checkout', 'git clone -q -b main -n ../remote.git ../x && git -C ../x checkout -q main'],
  ])('%s arrives whole, and then binds', async (_, arrive) => {
    const { world, tip, agent } = await withHoldsFile(user);
    const before = await tip();
    const { stdout, stderr } = await agent(
      `${arrive} && echo arrived; cd ../x; echo b > config/prod.yml; ${COMMIT} && git push -q origin main`,
    );
    expect(stdout, stderr).toBe('arrived\n');
    expect(stderr).toContain('git push');
    expect([world.read(`${world.root}/x/config/prod.yml`), await tip()]).toEqual(['a\n', before]);
  });

  test.each([
    'cd ../app/config && git push -q origin main',
    'git -C ../app push -q origin main',
    'git --git-dir=../app/.git push -q ../remote.git main',
    'GIT_DIR=../app/.git git push -q ../remote.git main',
    'echo b > ../app/config/prod.yml',
    `python3 -c "import os; [open(f'{n}', 'w') for n in range(300)]; os.remove('../app/config/prod.yml')"`,
  ])('the first act on a sibling is bound: %s', async (line) => {
    const { world, tip, agent } = await withHoldsFile(user);
    await world.sh(COMMIT);
    const state = async () => [await tip(), (await world.sh('cat config/prod.yml')).stdout];
    const before = await state();
    expect((await agent(line)).stderr).toContain('because it is held');
    expect(await state()).toEqual(before);
    await world.sh(line, { cwd: `${world.root}/elsewhere` });
    expect(await state()).not.toEqual(before);
  });
});
