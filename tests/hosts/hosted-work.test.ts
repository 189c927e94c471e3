import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { hostProfile } from '../../hosts/profiles.ts';
import { warmWorld } from '../support/warm-world.ts';

const CLOUD_AGENT = { tool_name: 'Agent', tool_input: { description: 'ship', isolation: 'remote' } };

function ask(world, call = CLOUD_AGENT) {
  world.write('call.json', JSON.stringify({ hook_event_name: 'PreToolUse', ...call }));
  return world.cli('run', '--', 'sh', '-c', 'agency-hold hook claude < call.json');
}

test.each([
  ['Agent', { isolation: 'remote' }, true],
  ['Agent', { isolation: 'worktree' }, false],
  ['Workflow', { remote: true }, true],
  ['Workflow', { name: 'review' }, false],
  ['RemoteTrigger', { action: 'run' }, true],
  ['RemoteTrigger', { action: 'a later one' }, true],
  ['RemoteTrigger', { action: 'list_runs' }, false],
  ['SendMessage', { to: 'bridge:1' }, true],
  ['SendMessage', { to: 'reviewer' }, false],
])("Claude Code's %s %j is a hand-off: %s", async (tool_name, tool_input, expected) => {
  const handOff = await hostProfile('claude').readHandOff({ tool_name, tool_input }, () => ({}));
  expect(handOff !== undefined).toBe(expected);
});

test("Gemini CLI's remote agents are known by their definitions, wherever those are", async () => {
  const HOME = fs.mkdtempSync(join(tmpdir(), 'ah-agents-'));
  onTestFinished(() => fs.rmSync(HOME, { recursive: true }));
  const card = 'agent_card_url: http://127.0.0.1/card';
  const files = {
    'app/.gemini/agents/a.md': `\uFEFF---\r\nname: project\r\n${card}\r\n---\r\n`,
    '.gemini/agents/list.md': `---\n- name: first\n  ${card}\n- name: second\n  ${card}\n---\n`,
    '.gemini/agents/local.md': `---\nname: local\n---\n${card}`,
    '.gemini/agents/broken.md': '---\n[\n---\n',
    '.gemini/extensions/x/.gemini-extension-install.json': JSON.stringify({ type: 'link', source: join(HOME, 'x') }),
    'x/agents/a.md': `---\nname: linked\n${card}\n---`,
  };
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(HOME, name)), { recursive: true });
    fs.writeFileSync(join(HOME, name), text);
  }
  for (const agent_name of ['project', 'second', 'linked', 'local', 'generalist']) {
    const call = { tool_name: 'invoke_agent', tool_input: { agent_name }, cwd: join(HOME, 'app') };
    const handOff = await hostProfile('gemini').readHandOff(call, () => ({ HOME }));
    expect(handOff === undefined, agent_name).toBe(['local', 'generalist'].includes(agent_name));
  }
});

test('a hand-off is refused under any hold, whatever pass it has, and journaled once the hold is released', async () => {
  const world = await warmWorld();
  await world.person.hold('acme deploy');
  expect(await ask(world)).toMatchObject({ code: 2, stderr: expect.stringMatching(/acme deploy.*Do it here/s) });
  expect(await ask(world, { tool_name: 'RemoteTrigger', tool_input: { action: 'list' } })).toMatchObject({ code: 0 });
  await world.person.release(undefined, { once: true });
  expect(await ask(world)).toMatchObject({ code: 2 });
  expect((await world.cli('log', '--kind', 'hand-off')).stdout).toBe('');
  await world.cli('release', (await world.json('list'))[0].id, '--for', '1h');
  expect(await ask(world)).toMatchObject({ code: 0 });
  expect((await world.cli('log', '--kind', 'hand-off')).stdout).toContain('Agent (in the cloud) ship');
});

test('a pass for the tool itself lets one hand-off through', async () => {
  const world = await warmWorld();
  await world.cli('hold', '--tool', 'Agent');
  await world.person.release(undefined, { once: true });
  expect([(await ask(world)).code, (await ask(world)).code]).toEqual([0, 2]);
});
