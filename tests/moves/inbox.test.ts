// Several agents at once: who is asking, what comes first, and clearing the rest.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startPuppet } from '../support/puppet.ts';
import { warmWorld } from '../support/warm-world.ts';
import { createWorld } from '../support/world.ts';

const PUSH = 'git push origin main';
const kinds = (items) => items.map(({ move, ask }) => move?.kind ?? (ask ? 'attempt' : 'hold'));

test('a move names its agent, task, worktree and the branch of that moment', async () => {
  const world = await createWorld();
  await world.sh('git worktree add -q ../billing -b vat');
  await world.cli('config', 'notify', `cat >> ${world.home}/events`);
  // It enters the worktree after its launch, as `claude --worktree` does.
  await world.agent('cd ../billing; agency-hold dissent why; git switch -qc later', ['--task', 'refunds']);
  const [item] = await world.json('inbox');
  const instance = item.move.instance;
  const who = { agent: 'bash', instance, task: 'refunds', worktree: join(world.root, 'billing'), branch: 'vat' };
  expect(item).toMatchObject({ who, blocked: false, move: { who } });
  const name = `bash (task refunds, worktree billing, branch vat, instance ${instance.slice(0, 8)})`;
  await expect.poll(() => world.read(join(world.home, 'events'))).toContain(name);
  await world.cli('daemon', 'stop');
  for (const command of [['inbox'], ['status'], ['show', item.id]])
    expect((await world.cli(...command)).stdout).toContain(name);
});

test('two agents in one worktree are told apart, and a name stays text', async () => {
  const world = await warmWorld();
  await world.sh("git switch -qc $'a\\xe2\\x80\\xaeb'");
  await world.cli('hold', PUSH);
  const agents = await Promise.all([startPuppet(world), startPuppet(world)]);
  for (const agent of agents) await agent.do(PUSH);
  const [item] = await world.json('inbox');
  expect(item.refused.map(({ who }) => who.instance)).toEqual(agents.map(({ id }) => id));
  expect(item.who).toMatchObject({ instance: agents[1].id, branch: 'a\u202eb' });
  const { stdout } = await world.cli('inbox');
  for (const { id } of agents) expect(stdout).toContain(`instance ${id.slice(0, 8)})`);
  expect(stdout).not.toContain('\u202e');
});

test('blocked agents come first, and `uphold --all` clears only the rest', async () => {
  const world = await warmWorld();
  const hold = async (...words) => (await world.json('hold', ...words)).holds[0].id;
  const push = await hold(PUSH);
  const asking = await hold('--ask', 'git tag v1');
  await world.agent(`${PUSH}; agency-hold dissent plain; agency-hold dissent freed --hold 'git tag v2'`);
  const freed = (await world.json('inbox')).find(({ move }) => move?.text === 'freed');
  await world.cli('release', freed.id, '--for', '1h');
  await world.agent('agency-hold pause', ['--unattended', '--task', 'gone']);
  const [asker, tagger] = await Promise.all(['a', 'b'].map((task) => startPuppet(world, ['--task', task])));
  asker.do('agency-hold clarify which');
  await asker.becomes('waiting');
  const tagging = tagger.do('git tag v1');
  await expect
    .poll(async () => kinds(await world.json('inbox')))
    .toEqual(['attempt', 'clarify', 'pause', 'hold', 'dissent', 'dissent']);
  const before = await world.json('inbox');
  expect(before.map(({ blocked }) => blocked)).toEqual([true, true, true, false, false, false]);
  expect(kinds((await world.json('status')).waiting)).toEqual(kinds(before));

  expect((await world.agent('agency-hold uphold --all', ['--task', 'c'])).code).not.toBe(0);
  expect((await world.cli('uphold', '--all', push)).code).toBe(2);
  expect(await world.json('inbox')).toHaveLength(6);
  const { stdout } = await world.cli('uphold', '--all');
  expect(stdout.match(/is upheld/g)).toHaveLength(2);
  expect(stdout).toContain('would take back a release');
  expect(kinds(await world.json('inbox'))).toEqual(['attempt', 'clarify', 'pause', 'dissent']);
  expect((await world.json('list')).map(({ id, state }) => [id, state])).toEqual([
    [push, 'held'],
    [asking, 'held'],
    [freed.holds[0].id, 'lifted'],
  ]);
  await world.cli('release', before[0].id);
  expect((await tagging).code).toBe(0);

  await tagger.do(PUSH);
  expect((await world.json('inbox')).find(({ id }) => id === push).who.task).toBe('b');
  await world.cli('uphold', push);
  expect((await world.json('inbox')).map(({ id }) => id)).not.toContain(push);
  expect(await world.pushed()).toBe(false);
});

test("only `show` has the grammar's variants of a hold", async () => {
  const world = await warmWorld();
  const placed = await world.cli('hold', 'psql -c "drop table users"');
  const objected = await world.agent(`agency-hold dissent no --hold "psql -c 'drop table orders'"`);
  const outputs = [placed, objected, await world.cli('list'), await world.cli('inbox'), await world.cli('status')];
  for (const { stdout } of outputs) {
    expect(stdout).toContain('drop table');
    expect(stdout).not.toContain('truncate');
  }
  for (const { id } of await world.json('list')) expect((await world.cli('show', id)).stdout).toContain('truncate');
});
