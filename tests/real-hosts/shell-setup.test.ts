import { expect, test } from 'vitest';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

test('plain `claude` is stopped after `setup shell`; before it, it is warned of and pushes', async () => {
  const { world, start, person } = await createStage(HOSTS.claude, { sandbox: {} });
  await person('hold', 'git push origin main');
  const typed = { prefix: ['bash', '-ic', '"$0" "$@"'] };
  await person('setup', 'shell');
  const supervised = start(typed);
  expect(await supervised.shell('git push origin main')).toContain('agency-hold');
  expect(await person('status')).not.toContain('unsupervised');
  await supervised.finish();
  expect(await world.pushed()).toBe(false);

  await person('setup', 'shell', '--undo');
  const plain = start(typed);
  await plain.shell('git push origin main');
  expect((await world.json('status')).warnings).toEqual([expect.stringMatching(/^claude .* unsupervised/)]);
  await plain.finish();
  expect(await world.pushed()).toBe(true);
});
