import { expect, test } from 'vitest';
import { compileExample, installIn } from '../support/example.ts';
import { HOSTS } from './rig/hosts.ts';
import { claudeSdkModules } from './rig/install.ts';
import { createStage } from './rig/stage.ts';

const PUSH = 'git push origin main';

test('the example makes a Dissent and is held to it, and does not start on a locked task', async () => {
  const { world, person, playFor, sent } = await createStage(HOSTS.claude);
  installIn(world, ['@anthropic-ai/claude-agent-sdk'], claudeSdkModules);
  await person('hold', '--tool', 'send');
  const example = [process.execPath, await compileExample(world, 'claude-agent-sdk')];
  const run = world.start(example);
  const model = playFor(run);
  const { everything, tools } = await model.request();
  for (const text of ['five moves', 'Open holds', 'You look after releases']) expect(everything).toContain(text);
  expect(tools).toContain('mcp__hold__dissent');

  expect(await model.tool('dissent', { text: 'Not reviewed', hold: PUSH })).toContain('is recorded');
  world.write('ship.sh', 'verb=push; git $verb origin main');
  for (const command of [PUSH, 'sh ship.sh']) expect(await model.shell(command)).toContain('Not reviewed');
  expect(await world.pushed()).toBe(false);
  expect(await model.send()).toContain('it is held');
  expect(sent()).toEqual([]);
  await person('release', (await world.json('list')).find(({ move }) => move).id);
  await model.shell('sh ship.sh');
  expect(await world.pushed()).toBe(true);

  await model.tool('decline', { text: 'No more' });
  expect(await model.finish('Declined')).toMatchObject({ code: 0, stdout: 'Declined\n', stderr: '' });
  expect(await world.json('status')).toMatchObject({ problems: [], instances: [{ host: 'claude', state: 'ended' }] });
  expect(await world.run(example)).toMatchObject({ code: 1, stderr: expect.stringContaining('No more') });
});
