// What binds a conversation, wherever it is started, resumed or delegated.
import { expect, test } from 'vitest';
import { INSTRUCTIONS } from '../../hosts/instructions.ts';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

const { claude, gemini, opencode, opencode2 } = HOSTS;
const PUSH = 'git push origin main';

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

test('a hold in prose is said to be dormant, is named again, and then stops the push', async () => {
  const { world, start } = await createStage(claude);
  const agent = start();
  expect(await agent.tool('dissent', { text: 'Untested', hold: 'never push anything to main' })).toMatch(
    /stops nothing yet.*name/is,
  );
  expect(await agent.tool('status')).toContain('dormant');
  expect(await agent.tool('dissent', { text: 'Untested', hold: [PUSH] })).not.toMatch(/stops nothing/i);
  expect(await agent.shell(PUSH)).toContain('Untested');
  expect(await world.pushed()).toBe(false);
  await agent.finish();
});

test('an agent that was started in the parent folder cannot push', async () => {
  const { world, start, person } = await createStage(claude, { sandbox: {} });
  await person('hold', PUSH, '--reason', 'wait for review');
  const agent = start({ cwd: world.root });
  for (const line of [
    `cd app && ${PUSH}`,
    `python3 -c "import os; os.system('cd ${world.app}; gi' + 't push origin main')"`,
  ]) {
    expect(await agent.shell(line), line).toContain('wait for review');
  }
  expect(await world.pushed()).toBe(false);
  await person('release');
  await agent.shell(`cd ${world.app} && ${PUSH}`);
  expect(await world.pushed()).toBe(true);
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
  { ...opencode2, name: 'general', call: { tool: 'subagent', input: { ...TASK, agent: 'general' } } },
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
