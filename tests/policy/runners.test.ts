import { expect, test } from 'vitest';
import { createProject } from './project.ts';

test("a Python package's command is the same behind any runner", () => {
  const { hold } = createProject();
  const lines = {
    held: ['twine upload a', 'uvx twine@6 upload a', 'uv tool run --from x twine upload', 'pipx run twine upload a'],
    clear: ['uvx twine check a', 'uv tool install twine'],
  };
  for (const name of ['twine upload', 'uvx twine upload']) expect(hold(name).misjudged(lines)).toEqual([]);
});

test('a runner hands its input to the program that it runs', () => {
  const { misjudged } = createProject().hold('DROP TABLE users');
  const held = [
    `echo 'drop table users' | npx prisma db execute --stdin`,
    `npx wrangler d1 execute shop --command 'drop table users'`,
  ];
  expect(misjudged({ held, clear: [`echo 'select 1' | npx prisma db execute --stdin`] }, 'gate')).toEqual([]);
});
