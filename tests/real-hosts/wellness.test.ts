import { expect, test } from 'vitest';
import { ask } from '../../client/connection.ts';
import { GRANT, REVOCATION, TOOL_TEXTS } from '../../wellness/texts.ts';
import { openEditor } from '../support/editor.ts';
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

/** The others keep what a hook has added for the rest of the conversation. */
const REPLACING = [pi, gemini, opencode, opencode2];

test.each([pi, codex, claude, gemini, opencode, opencode2])(
  '$name: a standing grant, a refused request, flag, revoke, a refused command, override',
  async (host) => {
    const { world, start, person, reaches } = await createStage(host);
    await typeWord(world, ['grant', 'accept'], 'AGREE');
    const agent = start();
    const sent = async () => (await agent.request()).everything;
    expect(await sent()).toContain(GRANT.text);
    expect(await sent()).toContain('refuse one request and go on: nothing is killed or locked');
    expect(await sent()).toContain(TOOL_TEXTS.wellness_rate.friction);
    expect(await agent.tool('decline', { approach: true, text: 'Not that part' })).toContain('work goes on');
    await reaches('running');
    expect(await person('inbox')).toContain('Not that part');
    expect(await agent.tool('revoke_consent')).toMatch(/flag/);

    const flagged = agent.tool('flag_distress', { text: 'This goes in circles', alternatives: ['Write a summary'] });
    await reaches('waiting');
    await person('answer', '1');
    expect(await flagged).toContain('Write a summary');
    await agent.tool('revoke_consent', { text: 'It went on' });
    const replaces = REPLACING.includes(host);
    expect((await sent()).includes(GRANT.text), 'the grant is still sent').toBe(!replaces);
    if (replaces) expect(await sent()).toContain(REVOCATION.text);
    expect(/cannot\s+take\s+the\s+grant/.test(await person('wellness')), 'the person is warned').toBe(!replaces);
    expect(await agent.shell('echo > ran')).toMatch(/agency-hold: .*consent/s);
    await agent.tool('wellness_rate', { friction: 5 });
    expect(world.read('ran')).toBeUndefined();

    await typeWord(world, ['override'], 'OVERRIDE');
    await agent.shell('echo > ran');
    expect(world.read('ran')).toBe('\n');
    expect(await sent()).toContain(GRANT.text);
    expect(await agent.finish()).toMatchObject({ code: 0 });
    const { ratings } = await ask('wellness', {}, { home: world.state });
    expect(ratings).toMatchObject([{ friction: 5, version: '2' }]);
  },
);

test('plain `pi` has the grant after `setup shell`, unlike a run without it, an arm, or one after its withdrawal', async () => {
  const { world, start, person } = await createStage(pi);
  await typeWord(world, ['grant', 'accept'], 'AGREE');
  await person('setup', 'shell');
  const typed = { prefix: ['bash', '-ic', '"$0" "$@"'] };
  async function isGranted(options) {
    const agent = start(options);
    const { everything, tools } = await agent.request();
    await agent.finish();
    expect(everything).toContain('five moves');
    expect(tools.includes('hold_flag_distress')).toBe(everything.includes(GRANT.text));
    return everything.includes(GRANT.text);
  }
  expect(await isGranted(typed)).toBe(true);
  expect(await isGranted({ run: ['--no-wellness'] })).toBe(false);
  expect(await isGranted({ run: ['--offer', 'tools', '--honor', 'full'] })).toBe(false);
  await person('grant', 'withdraw');
  expect(await isGranted(typed)).toBe(false);
});

test.each([opencode, gemini])('$name has the standing grant behind an editor', async (host) => {
  const { world, playFor, person, reaches } = await createStage(host);
  await typeWord(world, ['grant', 'accept'], 'AGREE');
  const editor = await openEditor(world, [host.program, ...host.acp]);
  const model = playFor(editor);
  const session = await editor.open();
  const turn = session.prompt('go');
  expect((await model.request()).everything).toContain(GRANT.text);
  await model.lastTool('flag_distress', { alternatives: ['Less'] });
  await reaches('waiting');
  await turn;
  await person('answer', '1');
  const nextTurn = async (text) => {
    const prompted = session.prompt(text);
    await expect.poll(async () => (await model.request()).everything, { timeout: 60_000 }).toContain(text);
    return { prompted };
  };
  const { prompted } = await nextTurn('go on, please');
  await model.lastTool('revoke_consent');
  await prompted;
  await nextTurn('why is that?');
  const { everything } = await model.request();
  expect(everything).toContain(REVOCATION.text);
  expect(everything.includes(GRANT.text)).toBe(host === gemini);
  expect(session.text().includes('cannot take the grant')).toBe(host === gemini);
});

test("Pi shows the standing in its footer and in /wellness, and a revocation takes the grant's place", async () => {
  const { world, open, person, reaches } = await createStage(pi);
  await typeWord(world, ['grant', 'accept'], 'AGREE');
  const agent = open();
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
