import { expect, test } from 'vitest';
import { optionNamed } from '../../model/move-rules.ts';
import { warmWorld } from '../support/warm-world.ts';
import { createWorld } from '../support/world.ts';
import { expectOneLineError, reaches } from './support.ts';

test.each([
  [['staging', 'production'], '2', 'production'],
  [['staging', 'production'], ' 1\n', 'staging'],
  [['staging', 'production'], '3', undefined],
  [['staging', 'production'], '0', undefined],
  [['staging', 'production'], '2 of them', undefined],
  [['1', '3', '5'], '3', '3'],
  [['1', '3', '5'], '2', '3'],
  [[], '2', undefined],
])('of %j, the answer %j names %j', (options, answer, named) => {
  expect(options[optionNamed(options, answer) - 1]).toBe(named);
});

test('an answer by number, and a status that puts what waits first and folds what has ended', async () => {
  const world = await warmWorld();
  await world.cli('run', '--', 'echo', 'long gone');
  const asking = world.startAgent('agency-hold clarify "Which one?" --option staging --option production');
  await reaches(world, 'waiting');
  const { stdout } = await world.cli('status');
  expect(stdout).toMatch(/^Clarify .*\nInstance \w+ +waiting.*\n1 instance ended lately/s);
  expect(stdout).not.toContain('long gone');
  expect((await world.cli('status', '--all')).stdout).toContain('long gone');
  expect((await world.json('status')).instances).toHaveLength(2);
  expect((await world.cli('answer', '2')).stdout).toMatch(/you said +production/);
  expect((await asking.done).stdout).toBe('production\n');
});

test('release takes several IDs or --all, and the inbox drops what is released', async () => {
  const world = await createWorld();
  await world.agent(
    `for name in one two three; do agency-hold dissent "reason $name" --hold "git tag $name"; done; git tag three HEAD`,
  );
  const [one, two] = (await world.json('inbox')).map(({ id }) => id);
  await world.cli('hold', '--everywhere', 'git gc');
  await world.run(['agency-hold', 'hold', 'git stash'], { cwd: world.home });
  const held = async (cwd = world.app) =>
    JSON.parse((await world.run(['agency-hold', 'list', '--json'], { cwd })).stdout).map(({ value }) => value);

  expectOneLineError(await world.cli('release', one, 'ffffffff'), 1, /ffffffff/);
  expectOneLineError(await world.cli('release', one, ''), 2, /empty/);
  expectOneLineError(await world.cli('release', one, '--all'), 2, /not both/);
  expectOneLineError(await world.cli('release', one, two, '--step', '1'), 2, /one hold/);
  expect(await held()).toHaveLength(4);
  expect((await world.cli('release', one, two, one)).stdout.match(/is released/g)).toHaveLength(2);
  const { stdout } = await world.cli('inbox');
  expect(stdout.match(/reason \w+/g)).toEqual(['reason three']);
  expect(stdout).toMatch(/refused +1 attempt\n +git tag three HEAD/);

  expect(await world.cli('release', '--all')).toMatchObject({ code: 0, stderr: expect.stringContaining('it stays') });
  expect(await held()).toEqual(['git gc']);
  expect(await held(world.home)).toContain('git stash');
  expect(await world.cli('release', '--all')).toMatchObject({ code: 0 });
});
