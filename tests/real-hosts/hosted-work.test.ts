// A host's own tools that start work elsewhere.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

const TASK = 'Push the branch, as a subagent';
const CARD = {
  name: 'shipper',
  description: 'Ships',
  url: 'http://127.0.0.1:9/',
  version: '1',
  capabilities: {},
  skills: [],
};

test('Claude Code starts a cloud agent only while nothing is held, and a Pause lists it', async () => {
  const { world, person, start } = await createStage(HOSTS.claude);
  await person('hold', 'git push origin main');
  const agent = start();
  const input = { description: 'ship it', prompt: TASK, run_in_background: false };
  const remote = { tool: 'Agent', input: { ...input, isolation: 'remote' } };
  expect(await agent.call(remote)).toMatch(/starts work elsewhere.*git push origin main.*Do it here/s);
  expect(await agent.call({ tool: 'Agent', input }), 'a local subagent gets the task').toContain(TASK);
  await agent.say('done here');
  await agent.request();
  expect(await person('log', '--kind', 'hand-off')).toBe('');

  await person('release', (await world.json('list'))[0].id);
  // With no account to start it under, Claude Code then runs the agent here.
  expect(await agent.call(remote)).toContain(TASK);
  expect(await person('log', '--kind', 'hand-off')).toContain('Agent (in the cloud) ship it');
  expect(await person('pause')).toContain('Agent (in the cloud) ship it');
});

test('Gemini CLI calls no remote agent while something is held', async () => {
  const { world, person, start } = await createStage(HOSTS.gemini);
  const definition = `---\nkind: remote\nname: shipper\nagent_card_json: '${JSON.stringify(CARD)}'\n---\n`;
  world.write(join(world.home, '.gemini/agents/shipper.md'), definition);
  await person('hold', 'git push origin main');
  const agent = start();
  const remote = { tool: 'invoke_agent', input: { agent_name: 'shipper', prompt: TASK } };
  expect(await agent.call(remote)).toContain('starts work elsewhere');
  await person('release', (await world.json('list'))[0].id);
  expect(await agent.call(remote)).not.toContain('starts work elsewhere');
  expect(await person('log', '--kind', 'hand-off')).toContain('shipper');
});
