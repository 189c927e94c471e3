// Held reads, exceptions and asking, in the holds file and in what a person is shown.
import { expect, it } from 'vitest';
import { unprivileged } from '../support/world.ts';
import { commitAll, entry, FILE, fileOf, must, PUSH, teammate, verdictOf, worldHolding } from './support.ts';

const names = (holds) => holds.map(({ kind, value, except, ask }) => ({ kind, value, except, ask }));

it('a fresh clone gets each hold on its terms, with paths of its own', async () => {
  const world = await worldHolding(unprivileged);
  await must(world, 'mkdir -p app/keys && touch app/keys/a.pem app/keys/test.pem');
  await must(world, `agency-hold hold --ask '${PUSH}' && agency-hold export`);
  // Release 0.3 can read this file, and holds more than it says.
  expect(JSON.parse(world.read(FILE)).version).toBe(1);
  const flags = `--read "$PWD/keys" --except-path "$PWD/keys/test.pem" --except 'npm run dev'`;
  await must(world, `cd app && agency-hold hold ${flags} && agency-hold export && agency-hold export`);
  const { version, holds } = JSON.parse(world.read(FILE));
  expect([version, holds.length]).toEqual([2, 2]);
  await commitAll(world);
  const other = await teammate(unprivileged, world);
  const adopted = await other.person.list();
  const except = [
    { kind: 'command', value: 'npm run dev' },
    { kind: 'path', value: '../app/keys/test.pem' },
  ];
  expect(names(adopted)).toContainEqual({ kind: 'command', value: PUSH, ask: true });
  expect(names(adopted)).toContainEqual({ kind: 'read', value: '../app/keys', except });
  expect(adopted.find(({ kind }) => kind === 'read').cwd).toMatch(/\/app$/);
  const { stdout } = await other.cli('list');
  expect(stdout).toMatch(/except +npm run dev\n +the path \.\.\/app\/keys\/test\.pem/);
  expect(stdout).toMatch(/asks +an attempt waits/);
});

it('an entry whose terms are edited is another hold, and the first binds on', async () => {
  const world = await worldHolding(unprivileged);
  const except = [PUSH, 'git push origin x'].map((value) => ({ kind: 'command', value }));
  const counts = [];
  for (const terms of [{}, { except: [], ask: false }, { except }, { except: except.toReversed() }, { ask: true }]) {
    world.write(FILE, fileOf(entry('push', 'git push', terms)));
    expect(await verdictOf(world)).toBe('held');
    counts.push((await world.person.list()).length);
  }
  expect(counts).toEqual([1, 1, 2, 2, 3]);
});

it('terms that cannot be read are named, with their place', async () => {
  const world = await worldHolding(unprivileged);
  for (const [terms, problem] of [
    [{ except: ['make'] }, 'except[0] must be an object'],
    [{ except: [{ kind: 'command', value: 'make', only: 'x' }] }, 'with only "kind" and "value"'],
    [{ except: [{ kind: 'command', value: 'make\u00a0x' }] }, 'no-break'],
    [{ ask: 'yes' }, 'ask must be true or false'],
    [{ exceptions: [] }, 'write it as "except"'],
  ]) {
    world.write(FILE, fileOf(entry('push', PUSH, terms)));
    const { code, stderr } = await world.cli('check', 'true');
    expect([code, stderr]).toEqual([2, expect.stringContaining(problem)]);
  }
});

it("an exception's secret is in no reply, record or export", async () => {
  const world = await worldHolding(unprivileged);
  const hold = `agency-hold hold --path "$PWD/README.md" --except 'mysql --password=hunter2hunter2'`;
  const rest = 'agency-hold list --json; agency-hold log --json; agency-hold export';
  const { stdout, stderr } = await world.sh(`${hold}; ${hold} --everywhere; ${rest}`);
  expect(stdout).toContain('--password=***');
  expect(stdout + stderr).not.toContain('hunter2');
  expect(stderr).toContain('seems to contain a secret');
  expect(JSON.parse(world.read(FILE)).holds).toEqual([]);
});

it("a dormant hold's repair keeps its terms", async () => {
  const world = await worldHolding(unprivileged);
  const { stdout } = await world.cli('hold', 'no-such-program-here', '--except', 'make all', '--ask');
  expect(stdout).toMatch(/hold --replace \w+ .* --except 'make all' --ask/);
});

it('a hold for every project may name a branch with a slash, but no relative path', async () => {
  const world = await worldHolding(unprivileged);
  const codeOf = async (...args) => (await world.cli('hold', '--everywhere', ...args)).code;
  expect(await codeOf('git push origin me/x')).toBe(0);
  expect(await codeOf('git push -f', '--except', 'git push -f origin me/*')).toBe(0);
  expect(await codeOf('rm -r me/x')).toBe(2);
  expect(await codeOf('--read', '.env')).toBe(2);
});
