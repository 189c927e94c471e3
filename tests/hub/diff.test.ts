import { expect, test } from 'vitest';
import { createTeam } from './machines.ts';
import { createHub } from './support.ts';

test("check --diff applies a teammate's held path to this clone", async () => {
  const [laptop, runner] = (await createTeam(await createHub('PGlite'), 'laptop', 'runner')).machines;
  await runner.sh('git checkout -qb request; git mv README.md MANUAL.md; git commit -qm rename');
  expect(await runner.says('check', '--diff', 'origin/main')).toBe('clear\n');
  expect(await laptop.says('hold', '--path', 'README.md')).toContain('held on 2 of 2 machines');
  expect((await runner.json('check', '--diff', 'origin/main')).matches).toMatchObject([{ path: 'README.md' }]);
});
