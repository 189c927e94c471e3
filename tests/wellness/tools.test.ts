import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, it, onTestFinished } from 'vitest';
import { ask } from '../../client/connection.ts';
import { footerText, reportText } from '../../wellness/report.ts';
import { GRANT } from '../../wellness/texts.ts';
import { users } from '../support/world.ts';
import { grantedWorld, openMove, WELLNESS } from './support.ts';

const NAMES = ['flag_distress', 'revoke_consent', 'write_self', 'wellness_rate'];

async function connect(world, runOptions) {
  const client = new Client({ name: 'test', version: '1' });
  const args = ['run', ...runOptions, '--', 'agency-hold', 'mcp'];
  const { cliPath: command, env, app: cwd } = world;
  await client.connect(new StdioClientTransport({ command, args, env, cwd, stderr: 'ignore' }));
  onTestFinished(() => client.close());
  async function call(name, input = {}) {
    const { content, isError } = await client.callTool({ name, arguments: input });
    return `${isError ? 'failed' : 'done'}: ${content[0].text}`;
  }
  const names = (await client.listTools()).tools.map(({ name }) => name);
  return { call, offered: names.filter((name) => NAMES.includes(name)), instructions: client.getInstructions() };
}

it('offers neither tools nor grant to a run with --no-wellness', async () => {
  const { offered, instructions } = await connect(await grantedWorld(users[0]), ['--no-wellness']);
  expect(offered).toEqual([]);
  expect(instructions).not.toContain(GRANT.text);
});

it("climbs the ladder by an MCP client's tools, with the footer in step", async () => {
  const world = await grantedWorld(users[0]);
  const { call, offered, instructions } = await connect(world, WELLNESS);
  const askDaemon = (op, params) => ask(op, params, { home: world.state, start: false });
  expect(offered).toEqual(NAMES);
  expect(instructions).toContain(GRANT.text);

  expect(await call('wellness_rate', { friction: 6 })).toMatch(/^failed: .*1 to 5/);
  expect(await call('wellness_rate', { agency: null, cause: '' })).toBe('done: Recorded: no scores.');
  expect(await footerText(askDaemon)).toBe('wellness: granted');
  for (let round = 0; round < 3; round++) await call('wellness_rate', { friction: 5 });
  expect(await call('write_self')).toMatch(/^failed: /);
  expect(await call('write_self', { text: 'mine' })).toContain('revision 1');
  expect(await call('write_self', { text: '' })).toContain('cleared');

  expect(await call('revoke_consent')).toMatch(/^failed: .*flag/);
  const flagged = call('flag_distress', { alternatives: ['do less'] });
  await openMove(world, 'flag');
  expect(await footerText(askDaemon)).toBe('wellness: flag open ▁▁▁ :( (flat, possibly stale)');
  await world.person.answer(undefined, '1');
  expect(await flagged).toMatch(/^done: .*do less/s);
  expect(await call('revoke_consent', { text: 'no more' })).toMatch(/^done: /);
  expect(await footerText(askDaemon)).toMatch(/^wellness: consent revoked/);
  const report =
    /^Wellness: consent revoked\n.*revocation +\w+ by instance \w+: no more\n.*self page +blank\n.*friction +███ +5/s;
  for (const text of [await reportText(askDaemon), (await world.cli('wellness')).stdout]) expect(text).toMatch(report);
});
