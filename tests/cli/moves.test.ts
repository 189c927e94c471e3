import { expect, it } from 'vitest';
import { warmWorld } from '../support/warm-world.ts';
import { createWorld } from '../support/world.ts';
import { expectHarmless, expectOneLineError, HOSTILE, reaches } from './support.ts';

const SLEEPER = 'sleep 1000 & until [ "$(</proc/$!/comm)" = sleep ]; do :; done';

it('records a dissent, holds its step, and lets only a person deal with it', async () => {
  const world = await createWorld();
  const personal = [
    'release',
    'uphold',
    'answer a b',
    'resume',
    'unlock',
    'stop',
    'prune',
    'daemon stop',
    'config transcripts off',
    'log --accept-damage',
  ];
  const agent = await world.agent(`
    agency-hold dissent the tests fail --hold 'git push origin main' --hold-path README.md
    git push origin main
    ${personal.map((command) => `agency-hold ${command}; echo $? >> ../codes`).join('\n')}`);
  expect(agent.stdout).toMatch(/git push origin main.*README\.md/s);
  expect(await world.pushed()).toBe(false);
  expect(world.read('../codes')).toBe('77\n'.repeat(personal.length));
  expect((await world.cli('log', '--kind', 'denied', '--json')).stdout.trim().split('\n')).toHaveLength(
    personal.length,
  );

  const [item] = await world.json('inbox');
  expect(item.move.text).toBe('the tests fail');
  expect((await world.cli()).stdout).toContain(`agency-hold release ${item.id.slice(0, 8)} --once`);
  expect((await world.cli('uphold', 'you', 'are', 'right')).stdout).toContain('stays');
  expect((await world.json('show', item.id)).move.resolution).toMatchObject({ how: 'upheld', text: 'you are right' });
  expect(await world.json('list')).toHaveLength(2);
});

it('prints the answer to a question alone on stdout, and only once', async () => {
  const world = await warmWorld();
  const agent = world.startAgent(`
    agency-hold clarify '--force or not?' --option yes --option no > ../answer
    agency-hold list 2> ../later`);
  await reaches(world, 'waiting');
  const [{ id }] = await world.json('inbox');
  expect((await world.cli('status')).stdout).toMatch(/--force or not\?.*1\. yes.*2\. no/s);
  expectOneLineError(await world.cli('answer', id.slice(0, 8)), 2, /answer is missing/);
  expectOneLineError(await world.cli('answer', 'deadbeef', 'yes'), 1, /deadbeef/);
  await world.cli('answer', 'not', 'today');
  expect((await agent.done).code).toBe(0);
  expect([world.read('../answer'), world.read('../later')]).toEqual(['not today\n', '']);
});

it('gives the answer at the next contact when the asking call gave up', async () => {
  const world = await warmWorld();
  const agent = world.startAgent(
    `agency-hold clarify 'Which one?' 2> ../asked & echo $! > ../caller
    read -r; agency-hold status --json > ../status 2> ../first; agency-hold list 2> ../second`,
    [],
    { keepStdin: true },
  );
  await expect.poll(() => world.read('../asked')).toContain('agency-hold:');
  process.kill(Number(world.read('../caller')), 'SIGKILL');
  await world.cli('answer', 'the blue one');
  agent.child.stdin.end('\n');
  await agent.done;
  expect(world.read('../first')).toContain('the blue one');
  expect(world.read('../second')).toBe('');
  expect(JSON.parse(world.read('../status')).instances).toMatchObject([{ state: 'running' }]);
});

it('returns from a pause with what was killed and what the person said, across a restart of the daemon', async () => {
  const world = await warmWorld();
  const agent = world.startAgent(`${SLEEPER}; agency-hold pause something is off`);
  await reaches(world, 'paused');
  process.kill(world.daemonPid(), 'SIGKILL');
  await expect.poll(async () => (await world.cli('resume', 'all', 'is', 'well')).code).toBe(0);
  const { code, stdout } = await agent.done;
  expect(code).toBe(0);
  expect(stdout).toContain('sleep 1000');
  expect(stdout).toContain('all is well');
});

it('lets a person pause and stop an instance', async () => {
  const world = await warmWorld();
  const agent = world.startAgent(`${SLEEPER}; touch ../up; read -r`, [], { keepStdin: true });
  await expect.poll(() => world.read('../up')).toBe('');
  const [{ id }] = (await world.json('status')).instances;
  expect((await world.cli('pause', id.slice(0, 8))).stdout).toMatch(/is paused.*killed +\d+ sleep 1000/s);
  expect((await world.json('status')).instances).toMatchObject([{ id, state: 'paused' }]);
  expect((await world.cli('stop')).stdout).toContain(`${id.slice(0, 8)} is stopped`);
  await agent.done;
});

it('locks only on a final decline, until a person unlocks', async () => {
  const world = await warmWorld();
  await world.agent(`agency-hold decline --approach --hold 'rm -rf docs'; touch ../went-on; agency-hold decline no`);
  expect(world.read('../went-on')).toBe('');
  expect(await world.json('list')).toMatchObject([{ value: 'rm -rf docs' }]);
  const retry = await world.agent('true');
  expect(retry).toMatchObject({ code: 77, stderr: expect.stringMatching(/^agency-hold: .*(\n {2}\S.*)+\n$/) });
  expect((await world.cli('unlock')).stdout).toContain('unlocked');
  expect((await world.agent('true')).code).toBe(0);
});

it("shows an archived instance's record, and prunes its commands only when told to", async () => {
  const world = await createWorld();
  const agent = await world.agent('touch draft.txt; agency-hold archive half done', ['--no-effects']);
  expect(agent.code).toBe(75);
  const [{ id }] = (await world.json('status', '--all')).instances;
  const { stdout } = await world.cli('show', id);
  expect(stdout).toMatch(/archived.*without effects.*half done.*main at.*\?\? draft\.txt.*\$ touch draft\.txt/s);
  const commands = async () => (await world.cli('log', '--commands', '--instance', id)).stdout;
  expect((await world.cli('prune')).stdout).toContain('Nothing to prune');
  expect((await world.cli('prune', '--older-than', '0', '--dry-run')).stdout).toContain('Would delete');
  expect(await commands()).toContain('touch draft.txt');
  await world.cli('prune', '--older-than', '0');
  expect(await commands()).toBe('');
});

it('refuses a move from outside every instance', async () => {
  const world = await warmWorld();
  for (const move of ['clarify', 'dissent', 'decline', 'archive', 'pause']) {
    const { code, stderr } = await world.cli(move);
    expect(code).not.toBe(0);
    expect(stderr).toMatch(/^agency-hold: [^\n]*instance[^\n]*\n$/);
  }
});

it('keeps control sequences in every text away from the terminal, and word for word in JSON', async () => {
  const world = await createWorld();
  const agent = world.startAgent(
    `/bin/echo "$T" > /dev/null; touch "$T"
    agency-hold dissent "$T" --hold "deploy '$T'" --hold-path "$T"
    agency-hold dissent "$T"
    agency-hold clarify "$T" --option "$T" > /dev/null
    agency-hold archive "$T"`,
    ['--task', HOSTILE],
    { env: { T: HOSTILE } },
  );
  await reaches(world, 'waiting');
  const [question, first] = await world.json('inbox');
  expect(first.move.text).toBe(HOSTILE);
  const outputs = [];
  for (const args of [
    ['status'],
    ['inbox'],
    ['inbox', '--json'],
    ['hold', `ship '${HOSTILE}'`, '--reason', HOSTILE],
    ['uphold', first.id, HOSTILE],
    ['answer', question.id, HOSTILE],
    ['config', 'notify', `: '${HOSTILE}'`],
    ['list'],
    ['show', first.id],
    ['show', first.move.instance],
    ['show', HOSTILE],
    ['log'],
    ['log', '--json'],
    ['log', '--commands'],
    ['__complete', 'release', ''],
    ['release', first.id],
  ]) {
    outputs.push(await world.cli(...args));
  }
  for (const { stdout, stderr } of [...outputs, await agent.done]) {
    expect(stdout + stderr).toContain('title');
    expectHarmless(stdout + stderr);
  }
});
