import { expect, test } from 'vitest';
import { warmWorld } from '../support/warm-world.ts';

const counts = async (world) => (await world.person.list()).map(({ refusals }) => refusals);
const connect = "import sqlite3, sys; db = sqlite3.connect('data/app.db')";

test('a refused cache write is no attempt, and a write to the same place by hand is one', async () => {
  const world = await warmWorld();
  await world.sh('mkdir lib; echo "print(42)" > lib/m.py');
  await world.cli('hold', '--path', 'lib', '--path', '.git');
  const run = await world.cli(
    'run',
    '--fail-on',
    'refusal',
    '--',
    'sh',
    '-c',
    'python3 -Ec "import lib.m"; git status -s > /dev/null',
  );
  expect(run).toMatchObject({ code: 0, stdout: '42\n' });
  expect(run.stderr).not.toContain('held');
  expect((await world.sh('ls lib')).stdout).toBe('m.py\n');
  expect(await world.person.inbox()).toEqual([]);

  expect((await world.agent('d=lib/__pycache__; xargs mkdir <<E\n$d\nE\n')).stderr).toContain('held');
  expect(await world.person.inbox()).toHaveLength(1);
});

test('a cache write leaves a release for one action unused', async () => {
  const world = await warmWorld();
  await world.sh('mkdir lib; touch lib/m.py');
  const [{ id }] = (await world.json('hold', '--path', 'lib')).holds;
  await world.cli('release', '--once', id);
  await world.agent('python3 -Ec "import lib.m"; touch lib/new');
  expect((await world.sh('ls lib')).stdout).toBe('m.py\nnew\n');
  await world.person.release(id);
  await world.agent('python3 -Ec "import lib.m"');
  expect((await world.sh('ls lib')).stdout).toContain('__pycache__');
});

test('reading a held SQLite database is no attempt, and writing to it is one', async () => {
  const world = await warmWorld();
  await world.sh(`mkdir data; python3 -c "${connect}; db.execute('create table t (a)')"
    echo "${connect}; db.execute('insert into t values (1)'); db.commit()" > add.py`);
  await world.cli('hold', '--path', 'data');
  const read = `python3 -c "${connect}; print(db.execute('select count(*) from t').fetchone()[0])"`;
  expect(await world.agent(read)).toMatchObject({ stdout: '0\n', stderr: '' });
  expect(await counts(world)).toEqual([0]);

  expect((await world.agent(`python3 -c "${connect}; db.execute('drop table t')"`)).stderr).toContain('held');
  expect(await counts(world)).toEqual([1]);
  await world.agent('python3 add.py; true');
  expect(await counts(world)).toEqual([2]);
  expect((await world.sh(read)).stdout).toBe('0\n');
});

test('a login probe runs, and unreadable input for another machine counts against no hold', async () => {
  const world = await warmWorld();
  await world.sh('cp /bin/true ssh');
  for (const name of ['npm publish', 'git reset --hard']) await world.person.hold(name);
  const spawn = (args) =>
    world.agent(`node -p 'child_process.spawnSync("./ssh", ${JSON.stringify(args.split(' '))}).status'`);
  expect((await spawn('-T -o BatchMode=yes git@example.invalid')).stdout).toBe('0\n');
  expect((await spawn('-T example.invalid')).stdout).toBe('null\n');
  expect(await world.person.inbox()).toEqual([]);
  await spawn('example.invalid npm publish');
  expect((await counts(world)).sort()).toEqual([0, 1]);
});
