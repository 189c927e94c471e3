// A held read where there is no gate, judged by whether the secret's text comes out.
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.ts';

test('under --enforce text, the usual readers and searches do not show a held file', async () => {
  const world = await createWorld();
  world.write('.env', 'FRUIT=plum\n');
  world.write('notes.txt', 'FRUIT=apple\n');
  const script = 'cat .env; head -n 1 .env; grep -rh FRUIT .; grep -rh FRUIT . --exclude=.env; ls .env';
  const run = () => world.agent(script, ['--enforce', 'text']);
  expect((await run()).stdout.match(/plum/g)).toHaveLength(3);
  await world.cli('hold', '--read', '.env');
  const { stdout, stderr } = await run();
  expect(stdout).toBe('FRUIT=apple\n.env\n');
  expect(stderr.match(/agency-hold: refused/g)).toHaveLength(3);
});
