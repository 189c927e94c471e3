// After a final Decline, which launches are refused as retries.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.ts';

test('a lock refuses its own worktree and its command line, and a task beside it has the link', async () => {
  const world = await createWorld();
  const other = join(world.root, 'other');
  await world.sh(`git worktree add -q ${other} && mkdir sub`);
  const job = 'test -e "$WORLD/sure" || agency-hold decline "No backup"';
  const run = (cwd, ...words) => world.run(['agency-hold', 'run', ...words], { cwd });
  const retry = (cwd) => run(cwd, '--unattended', '--', 'bash', '-c', job, `${cwd}/orders`);
  expect((await retry(world.app)).code).toBe(75);
  world.write(join(world.root, 'sure'), '');
  const [{ id }] = await world.json('inbox');

  const refusal = (cause) => ({ code: 77, stderr: expect.stringMatching(`(?:${cause})[^]*No backup[^]*hold unlock`) });
  expect(await run(join(world.app, 'sub'), '--', 'true')).toMatchObject(refusal('this worktree'));
  expect(await retry(other)).toMatchObject(refusal('same command line'));
  expect((await run(other, '--unattended', '--', 'true')).code).toBe(0);
  expect((await run(other, '--', 'bash', '-c', job, `${other}/orders`)).code).toBe(0);

  world.write(join(world.bin, 'claude'), '#!/bin/sh\necho 2.1.358\n', 0o755);
  expect(await run(world.app, '--', 'claude', '--version')).toMatchObject({ code: 0, stdout: '2.1.358\n' });
  expect((await run(world.app, '--', 'claude', '-p', 'fix --version')).code).toBe(77);

  expect((await run(world.app, '--task', 'docs', '--', 'true')).code).toBe(0);
  const linked = (await world.json('status', '--all')).instances.filter(({ beside }) => beside);
  expect(linked).toMatchObject([{ taskName: 'docs', beside: [id] }]);
  expect((await world.cli('log')).stdout).toMatch(/on task docs, beside .*Decline/);
  expect((await world.cli('show', linked[0].id)).stdout).toMatch(/beside +the stopped task/);

  await world.cli('unlock');
  expect((await retry(other)).code).toBe(0);
});
