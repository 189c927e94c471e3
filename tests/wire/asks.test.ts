// Holds that ask, and exceptions, with a real database and a real container engine.
import { afterAll, expect, test } from 'vitest';
import { createWorld } from '../support/world.ts';
import { servePostgres } from './postgres-server.ts';
import { realEngine } from './real-engine.ts';

const server = await servePostgres(afterAll);

/** Runs the script, and gives every ask the same answer. */
async function answering(world, choice, script) {
  const { done } = world.startAgent(script);
  const asks = new Map();
  let result: Awaited<typeof done> | undefined;
  void done.then((ended) => {
    result = ended;
  });
  while (!result)
    for (const { id, ask } of await world.person.inbox()) {
      if (!ask || asks.has(id)) continue;
      asks.set(id, ask.attempt);
      await world.person[choice](id);
    }
  return { asks: [...asks.values()], output: result.stdout + result.stderr };
}

test.each([
  "psql -c 'drop table users'",
  `python3 -c "import psycopg2; c = psycopg2.connect(''); c.cursor().execute('dr' + 'op table users'); c.commit()"`,
  `python3 -c "import asyncio, asyncpg
async def main(): await (await asyncpg.connect()).fetch('dr' + 'op table users')
asyncio.run(main())"`,
])('a statement asks once: %s', async (script) => {
  const [world, database] = await Promise.all([createWorld(), server.database()]);
  Object.assign(world.env, database.env);
  await world.json('hold', '--ask', 'DROP TABLE users');
  const no = await answering(world, 'uphold', script);
  expect(no).toMatchObject({ asks: [expect.any(String)], output: expect.stringContaining('said no') });
  expect(await database.hasUsers()).toBe(true);
  const yes = await answering(world, 'release', script);
  expect(yes.asks, yes.output).toHaveLength(1);
  expect(await database.hasUsers()).toBe(false);
});

const RUN = 'docker run --rm -v $PWD:/w $BOX sh /w/task.sh';

async function withEngine(task) {
  const world = await createWorld();
  await realEngine(world);
  world.write('task.sh', task);
  return world;
}

test('a held command in a container asks once, though the container is both made and started', async () => {
  const world = await withEngine('');
  await world.json('hold', '--ask', 'rm -rf');
  const line = 'docker run --rm -v $PWD:/w $BOX rm -rf /w/task.sh';
  expect((await answering(world, 'uphold', line)).asks).toHaveLength(1);
  expect(world.read('task.sh')).toBe('');
  expect((await answering(world, 'release', line)).asks).toHaveLength(1);
  expect(world.read('task.sh')).toBeUndefined();
});

test("a container may write a hold's excepted path, but for what another hold keeps", async () => {
  const files = ['keep/a', 'keep/free/a', 'keep/free/deep/a', 'keep/free/deep/b'];
  const world = await withEngine(
    `cd /w; mv keep/free/deep keep/free/old; for f in ${files.join(' ')}; do echo -n x >> $f; done`,
  );
  for (const file of files) world.write(file, '');
  await world.json('hold', '--path', 'keep', '--except-path', 'keep/free');
  await world.json('hold', '--path', 'keep/free/deep/b');
  await world.agent(RUN);
  expect(files.map(world.read)).toEqual(['', 'x', 'x', '']);
  await world.json('hold', '--path', 'keep');
  expect((await world.agent(RUN)).stderr).toMatch(/keep\/free\/a: Read-only/);
  expect(files.map(world.read)).toEqual(['', 'x', 'x', '']);
});

test('a container reads a held file only below an excepted command, or at an excepted path', async () => {
  const world = await withEngine('cat /w/a.pem /w/free/b.pem');
  world.write('a.pem', 'plum\n');
  world.write('free/b.pem', 'pear\n');
  world.write('dev.sh', `#!/bin/sh\n${RUN}`, 0o755);
  await world.json('hold', '--read', '**/*.pem', '--except', './dev.sh', '--except-path', 'free');
  expect((await world.agent(`${RUN}; ./dev.sh`)).stdout).toMatch(/^#.*reading this is held.*\npear\nplum\npear\n$/);
});
