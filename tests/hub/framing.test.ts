import { expect, test } from 'vitest';
import { createTeam, PUSH } from './machines.ts';
import { createHub, DATABASES } from './support.ts';

test('a line separator in a reason reaches other machines whole, and so do the holds after it', async () => {
  const { machines } = await createTeam(await createHub(DATABASES[0]), 'laptop', 'build');
  const [laptop, build] = machines;
  const reason = 'pasted\u2028from\u2029a\u0085page';
  await laptop.says('hold', 'npm publish', '--reason', reason);
  expect(await laptop.says('hold', PUSH)).toContain('held on 2 of 2 machines');
  expect(await build.json('list')).toContainEqual(expect.objectContaining({ reason }));
  expect(await build.pushes()).toBe(false);
});
