import { expect, test } from 'vitest';
import { KEYS } from '../support/terminal.ts';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

const { pi, codexCodeMode, claude, gemini, opencode } = HOSTS;

test.each([pi, codexCodeMode, claude, gemini, opencode])('$name in its full-screen interface', async (host) => {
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
  expect(await person('log', '--commands')).toContain('$(echo git) push origin main');
});
