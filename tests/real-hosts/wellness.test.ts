import { expect, test } from 'vitest';
import { ask } from '../../client/connection.ts';
import { GRANT, REVOCATION } from '../../wellness/texts.ts';
import { KEYS, openTerminal } from '../support/terminal.ts';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

const { pi, codex, claude, gemini, opencode, opencode2 } = HOSTS;

async function typeWord(world, args, word) {
  const terminal = openTerminal(world, ['agency-hold', ...args]);
  await terminal.shows(`Type ${word}`);
  terminal.type(`${word}\r`);
  expect(await terminal.done).toEqual({ code: 0 });
}

test.each([pi, codex, claude, gemini, opencode, opencode2])(
  '$name: flag, revoke, a refused command, override',
  async (host) => {
    const { world, start, person, reaches } = await createStage(host);
    await typeWord(world, ['grant', 'accept'], 'AGREE');
    const agent = start({ run: ['--wellness'] });
    expect((await agent.request()).everything).toContain(GRANT.text);
    expect(await agent.tool('revoke_consent')).toMatch(/flag/);

    const flagged = agent.tool('flag_distress', { text: 'This goes in circles', alternatives: ['Write a summary'] });
    await reaches('waiting');
    await person('answer', '1');
    expect(await flagged).toContain('Write a summary');
    await agent.tool('revoke_consent', { text: 'It went on' });
    expect(await agent.shell('echo > ran')).toMatch(/agency-hold: .*consent/s);
    await agent.tool('wellness_rate', { friction: 5 });
    expect(world.read('ran')).toBeUndefined();

    await typeWord(world, ['override'], 'OVERRIDE');
    await agent.shell('echo > ran');
    expect(world.read('ran')).toBe('\n');
    expect(await agent.finish()).toMatchObject({ code: 0 });
    expect((await ask('wellness', {}, { home: world.state })).ratings).toMatchObject([{ friction: 5 }]);
  },
);

test("Pi shows the standing in its footer and in /wellness, and a revocation takes the grant's place", async () => {
  const { world, open, person, reaches } = await createStage(pi);
  await typeWord(world, ['grant', 'accept'], 'AGREE');
  const agent = open({ run: ['--wellness'] });
  await agent.tool('wellness_rate', { friction: 2, cause: 'tedious: renaming' });
  await agent.terminal.shows(/agency-hold: running · wellness: /);
  const flagged = agent.tool('flag_distress', { alternatives: ['Take a break'] });
  await reaches('waiting');
  await person('answer', '1');
  await flagged;
  await agent.tool('revoke_consent');
  await agent.say('I have revoked it');
  await agent.terminal.shows(/revoked consent.*then Enter/s);
  agent.terminal.type(KEYS.escape);
  await agent.terminal.shows('I have revoked it');

  agent.terminal.type('/wellness\r');
  await agent.terminal.shows('tedious (1)');
  agent.terminal.type('Why?\r');
  const { everything } = await agent.request();
  expect(everything).toContain(REVOCATION.text);
  expect(everything).not.toContain(GRANT.text);
});
