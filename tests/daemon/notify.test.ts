import { expect, test } from 'vitest';
import { processAt } from '../support/puppet.ts';
import { createWorld } from '../support/world.ts';

test('a notify command, and what it leaves behind, end in time even when the daemon is killed', async () => {
  const world = await createWorld();
  const command = 'if [ -e left ]; then echo $$ > hung; exec sleep 300; else sleep 300 & echo $! > left; fi';
  await world.cli('config', 'notify', command);
  await world.cli('hold', 'npm publish');
  const processes = [await processAt(world, `${world.home}/left`), await processAt(world, `${world.home}/hung`)];
  process.kill(world.daemonPid(), 'SIGKILL');
  await expect.poll(() => processes.some(({ lives }) => lives()), { timeout: 40_000 }).toBe(false);
}, 60_000);
