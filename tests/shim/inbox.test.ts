import { expect, test } from 'vitest';
import { KEYS, openTerminal } from '../support/terminal.ts';
import { warmWorld } from '../support/warm-world.ts';
import { PUSH, reaches } from './support.ts';

async function press(inbox, hint) {
  await inbox.shows(hint);
  inbox.type(hint[0]);
}

async function withObjection() {
  const world = await warmWorld();
  await world.agent(`agency-hold dissent "too soon" --hold '${PUSH}'`);
  return { world, inbox: openTerminal(world, ['agency-hold'], { cwd: world.home }) };
}

test('lists what waits across projects as it comes, oldest first, and acts on the chosen one', async () => {
  const world = await warmWorld();
  const inbox = openTerminal(world, ['agency-hold']);
  await inbox.shows('Nothing waits for you');
  const asking = world.startAgent('agency-hold clarify "Which one?" --option left --option right');
  await inbox.shows('1 waiting');
  const pausing = world.startAgent('agency-hold pause "A moment"; echo on', [], { cwd: world.home });
  await inbox.shows(/> now +clarify +app \w{4} +Which one\?\n +now +pause +home \w{4} +A moment/);
  inbox.type(KEYS.down);
  await press(inbox, 'c resume');
  expect((await pausing.done).stdout).toMatch(/on\n$/);
  await inbox.shows('1-2 an option');
  inbox.type('2');
  expect((await asking.done).stdout).toBe('right\n');
  await inbox.shows('Nothing waits for you');
  inbox.type('q');
  expect(await inbox.done).toEqual({ code: 0 });
  expect(inbox.isAlternate()).toBe(false);
});

test('a takes a typed answer', async () => {
  const world = await warmWorld();
  const asking = world.startAgent('agency-hold clarify "Which one?"');
  const inbox = openTerminal(world, ['agency-hold']);
  await press(inbox, 'a answer');
  await inbox.answer('quite so');
  expect((await asking.done).stdout).toBe('quite so\n');
});

test('s stops the instance', async () => {
  const world = await warmWorld();
  const pausing = world.startAgent('agency-hold pause; echo > after');
  await press(openTerminal(world, ['agency-hold']), 's stop');
  expect((await pausing.done).stderr).toContain('a person stopped this run');
  expect(world.read('after')).toBeUndefined();
});

test('l unlocks the task', async () => {
  const world = await warmWorld();
  await world.agent('agency-hold decline');
  const inbox = openTerminal(world, ['agency-hold']);
  await press(inbox, 'l unlock');
  await inbox.shows('Unlocked.');
  expect((await world.agent('true')).code).toBe(0);
});

test.each([
  ['o release once', 'Released once.', true, 1],
  ['r release ', 'Released.', true, 0],
  ['u uphold', 'Upheld.', false, 1],
])('%s', async (hint, done, isPushed, holdsLeft) => {
  const { world, inbox } = await withObjection();
  await press(inbox, hint);
  await inbox.shows(done);
  await world.agent(PUSH);
  expect(await world.pushed()).toBe(isPushed);
  expect(await world.person.list()).toHaveLength(holdsLeft);
});

test('pasted text is not taken for keys', async () => {
  const { world, inbox } = await withObjection();
  await inbox.shows('r release');
  inbox.paste('r');
  inbox.type(`rrr${KEYS.ctrlC}`);
  expect(await inbox.done).toEqual({ signal: 2 });
  expect(await world.person.list()).toMatchObject([{ state: 'held' }]);
});

test('an agent that opens the inbox cannot release', async () => {
  const { world } = await withObjection();
  const inbox = openTerminal(world, ['agency-hold', 'run', '--', 'agency-hold']);
  await press(inbox, 'r release ');
  await inbox.shows(/only a person/i);
  expect(await world.person.list()).toMatchObject([{ state: 'held' }]);
});

test('outlives the daemon', async () => {
  const { world, inbox } = await withObjection();
  await inbox.shows('too soon');
  process.kill(world.daemonPid(), 'SIGKILL');
  world.startAgent('agency-hold pause "A moment"');
  await reaches(world, 'paused');
  await inbox.shows('A moment');
});
