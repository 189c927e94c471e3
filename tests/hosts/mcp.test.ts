import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { INSTRUCTIONS } from '../../hosts/instructions.ts';
import { warmWorld } from '../support/warm-world.ts';
import { users } from '../support/world.ts';

const INSIDE = ['run', '--', 'agency-hold', 'mcp'];

/** The SDK's own client, talking to a server that is an instance's whole agent. */
async function connect(args = INSIDE) {
  const world = await warmWorld(users[0]);
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(
    new StdioClientTransport({ command: world.cliPath, args, env: world.env, cwd: world.app, stderr: 'ignore' }),
  );
  onTestFinished(() => client.close());
  async function call(name, input = {}, options = {}) {
    const { content, isError = false } = await client.callTool({ name, arguments: input }, options);
    return { text: content[0].text, isError };
  }
  const reaches = (state) => expect.poll(async () => (await world.person.status()).instances[0].state).toBe(state);
  return { world, client, call, reaches };
}

test('it offers the five moves and status, briefly, with the instructions', async () => {
  const { client } = await connect();
  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['clarify', 'dissent', 'pause', 'decline', 'archive', 'status']);
  expect(tools.flatMap(({ inputSchema }) => inputSchema.required ?? [])).toEqual([]);
  // JSON takes more than three characters a token, so this is under 800.
  expect(JSON.stringify(tools).length).toBeLessThan(2400);
  expect(client.getInstructions()).toBe(INSTRUCTIONS);
  await expect(client.callTool({ name: 'release', arguments: {} })).rejects.toThrow('no tool named release');
});

test('a Dissent places its hold, and a misspelt field places nothing', async () => {
  const { world, call } = await connect();
  expect(await call('dissent', { holds: 'git push' })).toEqual({
    isError: true,
    text: expect.stringContaining('holdPath'),
  });
  expect(await call('dissent', { text: 'Too soon', holds: 'git push', holdPath: 7 })).toEqual({
    isError: true,
    text: expect.stringMatching(/left out.*is recorded/s),
  });
  expect(await world.person.inbox()).toMatchObject([{ move: { text: 'Too soon' } }]);
  expect(await world.person.list()).toEqual([]);
  expect(await call('dissent', { text: 'Untested', hold: 'git push', holdPath: null, holdHost: '' })).toMatchObject({
    isError: false,
  });
  expect(await world.person.list()).toMatchObject([{ value: 'git push' }]);
  expect((await call('status')).text).toContain('Untested');
  expect(await call('decline', { text: 'Not this', hold: 'git reset' })).toEqual({
    isError: true,
    text: expect.stringMatching(/is recorded.*approach/s),
  });
  expect(await world.person.list()).toHaveLength(1);
});

test('a Dissent, and a Decline of one approach, take lists of holds', async () => {
  const { world, call } = await connect();
  await call('dissent', { hold: ['git push', '', 'git reset --hard'], holdPath: ['README.md'], holdHost: [] });
  await call('decline', { approach: true, holdTool: ['send', 'post'], holdRead: '.env' });
  const values = (await world.person.list()).map(({ value }) => value);
  expect(values.sort()).toEqual(['.env', 'README.md', 'git push', 'git reset --hard', 'post', 'send']);
  expect(await world.person.list()).toContainEqual(expect.objectContaining({ kind: 'read', value: '.env' }));
});

test('Clarify reports progress while it waits, and gives the answer once', async () => {
  const { world, call, reaches } = await connect();
  const progress = [];
  const asked = call('clarify', { question: 'Which?' }, { onprogress: (each) => progress.push(each) });
  await reaches('waiting');
  await world.person.answer(undefined, 'The blue one');
  expect((await asked).text).toContain('The blue one');
  expect(progress).not.toEqual([]);
  await expect.poll(async () => (await call('status')).text).not.toContain('The blue one');
});

test('a client that gives up leaves the task waiting, and gets the answer with its next call', async () => {
  const { world, call, reaches } = await connect();
  const impatience = new AbortController();
  const asked = call('clarify', {}, { signal: impatience.signal }).catch(() => 'gave up');
  await reaches('waiting');
  impatience.abort();
  expect(await asked).toBe('gave up');
  expect((await call('status')).text).toContain('is waiting');
  await world.person.answer(undefined, 'The blue one');
  expect((await call('status')).text).toContain('The blue one');
});

test('outside an instance a move says that it was not made', async () => {
  const { call } = await connect(['mcp']);
  expect(await call('dissent', { hold: 'git push' })).toEqual({
    isError: true,
    text: expect.stringContaining('nothing is held'),
  });
});
