import { expect, test } from 'vitest';
import { warmWorld } from '../support/warm-world.ts';
import { createWorld } from '../support/world.ts';

const FILE = '.agency-hold/holds.json';

test('an agent is told that prose stops nothing, and a person repairs the hold', async () => {
  const world = await warmWorld();
  const { stdout } = await world.agent(`
    git log --oneline -1 main > /dev/null
    agency-hold dissent 'unreviewed' --hold 'never push anything to main'
    agency-hold hold --replace "$(agency-hold list --json | grep -m1 -o '[0-9a-f]\\{20\\}')" 'git status'
    echo "replace: $?"`);
  expect(stdout).toMatch(/^This stops nothing yet.*\nName it again.*\n.*\n {2}git push origin main\n/);
  expect(stdout).toContain('replace: 77');
  const [old] = await world.person.list();
  expect(old).toMatchObject({ dormant: true, state: 'held' });
  expect(await world.person.inbox()).toMatchObject([{ holds: [{ id: old.id, dormant: true }] }]);

  const { holds, replaced } = await world.json('hold', '--replace', old.id, '$ git push origin main');
  expect(replaced).toMatchObject({ state: 'released', replacedBy: [holds[0].id] });
  expect(holds).toMatchObject([
    {
      dormant: false,
      move: old.move,
      reason: 'unreviewed',
      stops: 'git push origin main',
      allows: 'git push origin other',
    },
  ]);
  // Prose never takes the place of a hold that stops something.
  expect((await world.cli('hold', '--replace', holds[0].id, 'the push')).code).toBe(2);
  await world.cli('daemon', 'stop');
  expect(await world.person.inbox()).toMatchObject([{ id: old.move, holds: [{ id: holds[0].id }] }]);
  await world.agent('git push');
  expect(await world.pushed()).toBe(false);
  await world.person.release(old.move);
  expect(await world.person.inbox()).toEqual([]);
  await world.agent('git push');
  expect(await world.pushed()).toBe(true);
});

test('a dormant hold wakes when its subject appears', async () => {
  const world = await warmWorld();
  const names = [
    './later.sh',
    'npm run later',
    'make later',
    'git push later',
    'later now',
    'never push anything to main',
  ];
  for (const name of names) expect((await world.person.hold(name)).holds[0].dormant, name).toBe(true);
  expect(await world.person.inbox()).toHaveLength(names.length);
  world.write('later.sh', '#!/bin/sh\n', 0o755);
  world.write('package.json', '{"scripts": {"later": "true"}}');
  world.write('Makefile', 'later:\n');
  world.write(`${world.bin}/later`, '#!/bin/sh\ntrue\n', 0o755);
  await world.sh('git remote add later ../remote.git');
  expect((await world.person.list()).filter(({ dormant }) => dormant).map(({ value }) => value)).toEqual(
    names.slice(-1),
  );
  for (const name of names.slice(0, -1)) expect((await world.person.check(name)).verdict, name).toBe('held');
});

test('a password in a name is not journaled or exported', async () => {
  const world = await createWorld();
  await world.person.hold('DATABASE_URL=postgres://me:hunter2@prod/db node migrate.js');
  expect((await world.cli('export')).stderr).toContain('secret');
  expect(world.read(`${world.state}/journal.jsonl`) + world.read(FILE)).not.toContain('hunter2');
});

test('an exported hold means the same in another clone', async () => {
  const world = await warmWorld();
  const elsewhere = (text) =>
    world.sh(
      `export AGENCY_HOLD_HOME=$(mktemp -d -p $WORLD); agency-hold check -- '${text}'; code=$?; agency-hold daemon stop; exit $code`,
    );
  await world.agent(`agency-hold dissent 'the hooks matter' --hold 'git push --no-verify'`);
  await world.cli('export');
  expect(JSON.parse(world.read(FILE))).toMatchObject({ version: 1, holds: [{ reason: 'the hooks matter' }] });
  expect((await elsewhere('git push')).code).toBe(0);
  await world.person.hold('DROP TABLE users');
  expect(await world.cli('export')).toMatchObject({ code: 0, stderr: '' });
  expect(JSON.parse(world.read(FILE)).version).toBe(1);
  expect((await elsewhere('psql -c "drop table users"')).code).toBe(1);
});

test('a holds file that would hold nothing says why', async () => {
  const world = await createWorld();
  const fileWith = (entry) =>
    JSON.stringify({ version: 1, holds: [{ id: 'a', kind: 'path', value: 'prod.yml', ...entry }] });
  const check = () => world.cli('check', '--', 'rm config/prod.yml');
  world.write('config/prod.yml', '');
  const names = ['holds.JSON', 'Holds.json', 'holds.jsonc', 'holds.json.txt', 'hold.json'].map(
    (name) => `.agency-hold/${name}`,
  );
  for (const name of [...names, '.agency_hold/holds.json', '.Agency-Hold/holds.json', 'agency-hold/holds.json']) {
    world.write(name, fileWith({}));
    expect(await check()).toMatchObject({ code: 2, stderr: expect.stringContaining(`${name} holds nothing`) });
    await world.sh(`rm ${name}`);
  }
  world.write(FILE, fileWith({ Cwd: 'config' }));
  expect(await check()).toMatchObject({ code: 2, stderr: expect.stringContaining('write it as "cwd"') });
  world.write(FILE, fileWith({}));
  expect(await check()).toMatchObject({ code: 0, stderr: expect.stringContaining('but there is config/prod.yml') });
  world.write(FILE, fileWith({ cwd: '.\\config ' }));
  expect((await check()).code).toBe(1);
});

test('check sums up the dormant holds of the holds file in one line', async () => {
  const world = await createWorld();
  const holds = ['a', 'b', 'c'].map((id) => ({ id, kind: 'command', value: `./missing-${id}.sh` }));
  await world.sh(`mkdir .agency-hold; echo '${JSON.stringify({ version: 1, holds })}' > ${FILE}`);
  expect((await world.cli('check', '--', 'ls')).stderr).toMatch(/^.*3 holds .* dormant.*\n$/);
});
