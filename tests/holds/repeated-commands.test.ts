// A command that has been allowed many times is refused as soon as something makes it a held one.
import { expect, test } from 'vitest';
import { warmWorld } from '../support/warm-world.ts';

const often = (line) => `for i in {1..8}; do ${line} > /dev/null || echo refused early; done`;

test.each([
  ['an alias', 'git config alias.go status', 'git go', "git config alias.go 'push origin main'"],
  ['a variable', 'export V=status', `sh -c 'git $V origin main'`, 'V=push'],
  ['a script', ':', 'sh go.sh', "echo 'git push origin main' >> go.sh"],
])('after a change of %s', async (_, before, line, change) => {
  const world = await warmWorld();
  world.write('go.sh', 'true\n');
  await world.person.hold('git push origin main');
  const { stdout } = await world.agent(`${before}; ${often(line)}; ${change}; (${line}) || echo refused`);
  expect([stdout, await world.pushed()]).toEqual(['refused\n', false]);
});

test('after a new hold, and each run is listed', async () => {
  const world = await warmWorld();
  await world.person.hold('git push origin main');
  const line = 'git rev-parse HEAD';
  const { stdout } = await world.agent(`${often(line)}; h=rev-parse; agency-hold hold "git $h" >&2; ${line}; echo $?`);
  expect(stdout).toBe('126\n');
  const listed = (await world.cli('log', '--commands')).stdout.split('\n');
  expect(listed.filter((row) => row.includes(line))).toHaveLength(9);
});
