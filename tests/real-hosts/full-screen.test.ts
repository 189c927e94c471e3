import { expect, test } from 'vitest';
import { KEYS } from '../support/terminal.ts';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

const { pi, codexCodeMode, claude, gemini, opencode, opencode2 } = HOSTS;

test.each([pi, codexCodeMode, claude, gemini, opencode, opencode2])(
  '$name in its full-screen interface',
  async (host) => {
    const { world, open, person, reaches } = await createStage(host);
    await person('hold', 'git push', '--reason', 'wait for review');
    const agent = open();
    const { terminal } = agent;
    expect(await agent.shell('$(echo git) push origin main')).toContain('wait for review');
    expect(await world.pushed()).toBe(false);
    if (host === pi) await terminal.shows('agency-hold: running · 1 held');

    const answer = agent.tool('clarify', { question: 'Which database?' });
    await terminal.shows('Which database?');
    await terminal.answer('the replica');
    expect(await answer).toContain('the replica');

    const resumed = agent.tool('pause');
    await reaches('paused');
    await person('resume');
    await resumed;
    await agent.tool('decline');
    await agent.say('I will stop here');
    await terminal.shows(/declined the task.*then Enter/s);
    terminal.type(KEYS.escape);
    await terminal.shows('I will stop here');

    terminal.type('Tell me why');
    await terminal.shows('Tell me why');
    await expect.poll(() => terminal.type('\r') ?? agent.isAsked(), { interval: 1000 }).toBe(true);
    expect((await agent.request()).news).toContain('Tell me why');
    await agent.lastTool('archive');
    expect(await terminal.done).toEqual({ code: 75 });
    expect(terminal.isAlternate()).toBe(false);
    expect(await person('log', '--json', '--kind', 'fault')).toBe('');
    expect(await person('log', '--commands')).toContain('$(echo git) push origin main');
  },
);

/** A host may take an early Enter for part of a paste. */
async function send(terminal, text, arrived) {
  terminal.type(text);
  await terminal.shows(text.slice(1));
  await expect.poll(() => arrived() || void terminal.type('\r'), { interval: 1000 }).toBeTruthy();
}

test.each([
  { ...codexCodeMode, ready: /gpt-6.*\/app|\/app.*gpt-6/is },
  { ...claude, ready: /for shortcuts|mode on/, settings: { permissions: {} } },
])('$name: a line that the person runs before any prompt raises no alarm', async (host) => {
  const { world, open, person } = await createStage(host, host.settings);
  await person('hold', '--tool', 'mcp__other__send');
  const agent = open({ mode: [] });
  await agent.terminal.shows(host.ready);
  await send(agent.terminal, '!touch mine', () => world.read('mine') !== undefined);
  await expect.poll(() => person('log', '--commands')).toContain('touch mine');
  expect(await person('log', '--json', '--kind', 'fault')).toBe('');
});

const QUESTION = { question: 'Which database?', header: 'Database' };
const OPTIONS = ['replica', 'primary'].map((label) => ({ label, description: label }));

test.each([
  {
    ...claude,
    asks: { tool: 'AskUserQuestion', input: { questions: [{ ...QUESTION, options: OPTIONS, multiSelect: false }] } },
  },
  ...[opencode, opencode2].map((host) => ({
    ...host,
    asks: { tool: 'question', input: { questions: [{ ...QUESTION, options: OPTIONS }] } },
  })),
  {
    ...gemini,
    fullScreen: ['-i', 'go'],
    asks: {
      tool: 'replace',
      input: { file_path: 'README.md', instruction: 'x', old_string: 'hello', new_string: 'replica' },
    },
  },
  {
    ...codexCodeMode,
    asks: {
      tool: 'exec',
      input: `await tools.exec_command({cmd: 'echo replica', sandbox_permissions: 'require_escalated', justification: 'May I?'})`,
    },
  },
])("$name's own question is in the inbox until it is answered", async (host) => {
  const { world, open } = await createStage(host);
  const agent = open();
  let isAnswered = false;
  const answered = agent.call(host.asks).then(() => (isAnswered = true));
  await expect
    .poll(() => world.json('inbox'))
    .toMatchObject([
      { question: expect.stringMatching(/Which database|replica|Edit/), instance: { host: host.program } },
    ]);
  await agent.terminal.shows('replica');
  await expect.poll(() => isAnswered || void agent.terminal.type('\r'), { interval: 1000 }).toBe(true);
  await answered;
  await agent.say('done');
  await expect.poll(() => world.json('inbox')).toEqual([]);
});

test('a person who interrupts a Clarify and answers in the chat is told how to end the wait', async () => {
  const { open, person } = await createStage(claude);
  const agent = open();
  const { terminal } = agent;
  await agent.lastTool('clarify', { question: 'Which database?' });
  await terminal.shows(/then Enter/);
  terminal.type(KEYS.escape);
  await terminal.shows(/esc to interrupt/);
  terminal.type(KEYS.escape);
  await terminal.shows(/Interrupted/);
  await send(terminal, 'Use the replica', agent.isAsked);
  await terminal.shows(/agency-hold\s+answer\s+\w+\s+TEXT/);
  expect(await agent.shell('echo $((6 * 7))th')).toMatch(/in the chat.*agency-hold answer/s);
  await person('answer', 'the replica');
  expect(await agent.shell('echo $((6 * 7))th')).toContain('42th');
});
