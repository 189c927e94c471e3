import { expect, test } from 'vitest';
import { journalOf } from '../support/puppet.ts';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

test.each(Object.values(HOSTS))('$name is asked once for a line, and once for an edit', async (host) => {
  const { world, start, person } = await createStage(host);
  // Codex makes a missing folder in a process of its own, which is another action.
  if (host.name.startsWith('codex')) world.write('asked/old.txt', '');
  await person('hold', '--ask', 'git push', '--path', 'asked');
  const asks = () => journalOf(world).filter(({ kind }) => kind === 'ask');
  async function answer(number, choice, call) {
    await expect.poll(asks).toHaveLength(number);
    await person(choice, asks().at(-1).id);
    let isOver = false;
    const isAskedAgain = expect.poll(() => asks().length > number || isOver).toBe(true);
    const [result] = await Promise.all([
      call.finally(() => (isOver = true)),
      isAskedAgain.then(() => expect(asks().map(({ attempt }) => attempt)).toHaveLength(number)),
    ]);
    return result;
  }
  const agent = start();
  expect(await answer(1, 'uphold', agent.shell('git push origin main'))).toContain('said no');
  expect(await world.pushed()).toBe(false);
  await answer(2, 'release', agent.shell('cd . && git push origin main'));
  expect(await world.pushed()).toBe(true);
  await answer(3, 'release', agent.write('asked/new.txt', 'new'));
  expect(world.read('asked/new.txt')).toMatch(/^new/);
  await agent.finish();
});
