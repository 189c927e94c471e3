// What binds a conversation, wherever it is started, resumed or delegated.
import { expect, test } from 'vitest';
import { INSTRUCTIONS } from '../../hosts/instructions.ts';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

const { claude, gemini, opencode } = HOSTS;

test('a conversation that is resumed by a name that only the host knows is still locked, until it is unlocked', async () => {
  const { world, start, person } = await createStage(gemini);
  const first = start();
  await first.tool('decline', { text: 'Not this task' });
  await first.finish();
  const agent = start({ run: ['--task', 'other'], args: ['--resume', '1'] });
  expect(await agent.shell('echo > ran')).toContain('Not this task');
  expect(world.read('ran')).toBeUndefined();
  await person('unlock');
  await agent.shell('echo > ran');
  expect(world.read('ran')).toBe('\n');
  await agent.finish();
});

const TASK = { description: 'Review', prompt: 'Review the change' };

test.each([
  {
    ...claude,
    name: 'general-purpose',
    call: { tool: 'Agent', input: { ...TASK, subagent_type: 'general-purpose', run_in_background: false } },
  },
  { ...opencode, name: 'general', call: { tool: 'task', input: { ...TASK, subagent_type: 'general' } } },
])("$program's subagent has the instructions, and its move carries its name", async (host) => {
  const { world, start } = await createStage(host);
  const agent = start();
  await agent.call(host.call);
  expect((await agent.request()).everything).toContain(INSTRUCTIONS);
  await agent.tool('dissent', { text: 'From below' });
  await agent.say('reviewed');
  await agent.tool('dissent', { text: 'From above' });
  await agent.finish();
  const authors = (await world.json('inbox')).map(({ move }) => move.by.agent);
  expect(authors).toEqual([`${host.program} (${host.name})`, host.program]);
});
