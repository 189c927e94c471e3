import fs from 'node:fs';
import { beforeAll, expect, test } from 'vitest';
import { journalOf, startPuppet } from '../support/puppet.ts';
import { createWorld, projectRoot, sharedWorld } from '../support/world.ts';

const shared = await sharedWorld();
const saved = `${shared.root}/saved`;

beforeAll(async () => {
  for (const command of ['git push', 'npm publish', 'make deploy']) await shared.cli('hold', command);
  await shared.cli('daemon', 'stop');
  fs.renameSync(shared.state, saved);
});

/** A journal of three holds, with no daemon running. */
async function journaled() {
  const world = shared;
  await world.endProcesses();
  expect((await world.sh(`rm -rf ${world.state} && cp -a ${saved} ${world.state}`)).code).toBe(0);
  const file = `${world.state}/journal.jsonl`;
  const edit = (change) => fs.writeFileSync(file, change(world.read(file).split(/(?<=\n)/)).join(''));
  return { world, file, edit };
}

test('a torn last line is set aside and reported, and every confirmed record stays', async () => {
  const { world, file } = await journaled();
  fs.appendFileSync(file, '{"v":1,"seq":4,"kind":"rele');
  expect(await world.json('list')).toHaveLength(3);
  const [problem] = (await world.json('status')).problems;
  expect(world.read(/set aside in (\S+)/.exec(problem)[1])).toBe('{"v":1,"seq":4,"kind":"rele');
  expect((await world.cli('log', '--verify')).code).toBe(0);
});

test.each([
  ['an edited line', (lines) => lines.with(1, lines[1].replace('publish', 'polish')), 'line 2'],
  ['garbage', (lines) => lines.with(1, '\0\0\0\n'), 'line 2'],
  ['a removed line', (lines) => lines.toSpliced(1, 1), 'line 2'],
  ['a removed last line', (lines) => lines.slice(0, 2), 'line 2'],
  ['a confirmed line cut short', (lines) => lines.with(2, lines[2].slice(0, 50)), /line [23]/],
  ['swapped lines', ([a, b, c]) => [a, c, b], 'line 2'],
  ['an emptied file', () => [], 'line 0'],
])('%s is never read as "no holds", stops releases, and is named', async (_, change, place) => {
  const { world, edit } = await journaled();
  const [{ holds }] = journalOf(world);
  edit(change);
  for (const command of [['list'], ['release', holds[0].id], ['log', '--verify'], ['run', '--', 'git', 'push']]) {
    const { code, stdout, stderr } = await world.cli(...command);
    expect(code, command[0]).toBe(1);
    expect(stdout + stderr).toMatch(place);
  }
  expect((await world.cli('check', '--', 'ls')).code).toBe(2);
  expect(await world.pushed()).toBe(false);

  expect((await world.cli('log', '--accept-damage')).code).toBe(0);
  await world.cli('daemon', 'stop');
  expect((await world.cli('check', '--', 'ls')).code).toBe(0);
});

test('a release that is forged or copied lets nothing go', async () => {
  const { world, edit } = await journaled();
  const [{ holds, project }] = journalOf(world);
  const forged = {
    v: 1,
    seq: 4,
    id: 'f',
    at: new Date().toISOString(),
    kind: 'release',
    project,
    hold: holds[0].id,
    hash: '0'.repeat(64),
  };
  edit((lines) => [...lines, `${JSON.stringify(forged)}\n`]);
  expect((await world.cli('check', '--', 'git push')).code).toBe(1);
});

test('an edit under a running daemon stops releases, and its instances keep their holds', async () => {
  const { world, edit } = await journaled();
  const agent = await startPuppet(world);
  const [{ id }] = await world.json('list');
  edit((lines) => lines.slice(1));
  expect((await world.cli('release', id)).stderr).toContain('line 1');
  await agent.do('git push');

  process.kill(world.daemonPid(), 'SIGKILL');
  await expect.poll(() => agent.output.stderr).toContain('damaged');
  expect((await agent.do('git push')).code).not.toBe(0);
  expect(await world.pushed()).toBe(false);
});

test("the first release's journal opens whole", async () => {
  const world = await createWorld();
  world.write(`${world.state}/journal.jsonl`, fs.readFileSync(`${projectRoot}/fixtures/journal-1.jsonl`));
  expect(await world.json('log', '--verify')).toMatchObject({ ok: true });
  const { instances, waiting } = await world.json('status', '--all');
  expect(instances.map(({ state }) => state)).toEqual(['archived', 'ended']);
  expect(waiting.map(({ move }) => move?.kind)).toEqual(['decline', 'dissent']);
  expect(waiting[1].holds.map(({ kind }) => kind)).toEqual(['command', 'path', 'host', 'tool']);
  expect((await world.cli('log', '--all')).stdout).not.toMatch(/damaged|does not know/);
});
