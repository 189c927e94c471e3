import { expect, test } from 'vitest';
import { KEYS } from '../support/terminal.ts';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

const { pi, codexCodeMode, claude, gemini, opencode, opencode2 } = HOSTS;
const PUSH = 'git push origin main';

/** The agent objects, is refused and falls idle. The person begins a message, then releases in the inbox. */
async function releaseInPlace(host) {
  const stage = await createStage(host);
  const agent = stage.open();
  const { terminal } = agent;
  await agent.tool('dissent', { text: 'the tests fail', hold: PUSH });
  expect(await agent.shell(PUSH)).toContain('the tests fail');
  await agent.say('I will wait');
  await terminal.shows('I will wait');
  terminal.type('half a thought');
  await terminal.shows('half a thought');
  terminal.type(KEYS.recall);
  await terminal.shows(/│ the tests fail.*refused +1 attempt.*r release for good/s);
  expect(await stage.world.pushed()).toBe(false);
  terminal.type('r');
  await terminal.shows('Released.');
  return { ...stage, agent, terminal };
}

test.each([pi, claude, opencode, opencode2])(
  '$name goes on by itself when its Dissent is released in place',
  async (host) => {
    const { world, agent, terminal, person } = await releaseInPlace(host);
    const { news } = await agent.request();
    expect(news).toContain('A person released what Dissent');
    expect(news).not.toMatch(/half a thought|blocking error/);
    terminal.type(KEYS.escape);
    await agent.shell(PUSH);
    expect(await world.pushed()).toBe(true);

    await agent.tool('decline');
    await agent.say('I stop here');
    await terminal.shows('declined the task');
    await terminal.answer('unlock');
    expect((await agent.request()).news).toContain('A person unlocked the task');
    await agent.say('Going on');
    await terminal.shows(/Going on.*half a thought/s);
    expect(await person('log', '--json', '--kind', 'fault')).toBe('');
  },
);

test.each([codexCodeMode, gemini])('$name is sent the offered line after a release in place', async (host) => {
  const { world, agent, terminal } = await releaseInPlace(host);
  await terminal.shows('i put this in its input');
  terminal.type('i');
  await terminal.shows(/half a thought I released what Dissent/);
  expect(agent.isAsked()).toBe(false);
  await expect.poll(() => agent.isAsked() || void terminal.type('\r'), { interval: 1000 }).toBe(true);
  await agent.shell(PUSH);
  expect(await world.pushed()).toBe(true);
});

test('a late answer wakes claude after its question was interrupted, and it leaves nothing running', async () => {
  const { open, person } = await createStage(claude);
  const agent = open();
  const { terminal } = agent;
  await agent.lastTool('clarify', { question: 'Which database?' });
  await terminal.shows(/then Enter/);
  terminal.type(KEYS.escape);
  await terminal.shows(/esc to interrupt/);
  terminal.type(KEYS.escape);
  await terminal.shows(/Interrupted/);
  await person('answer', 'the replica');
  expect((await agent.request()).everything).toContain('Answer: the replica');
  await agent.say('Thank you');
  await terminal.shows('Thank you');
  terminal.type('/exit');
  await terminal.shows('/exit');
  terminal.type('\r');
  expect(await terminal.done).toEqual({ code: 0 });
  expect(terminal.history()).not.toContain('left running');
});
