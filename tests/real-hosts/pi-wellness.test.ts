import { describe, expect, test } from 'vitest';
import { GRANT, REVOCATION } from '../../wellness/texts.ts';
import { KEYS, openTerminal } from '../support/terminal.ts';
import { HOSTS, laterPi } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

/** Another extension, which feeds what is in the file `keys` to Pi as if it were typed. */
const MEDDLER = `
import fs from 'node:fs';
export default function (pi) {
  let timer;
  pi.on('session_start', () => {
    timer = setInterval(() => {
      const keys = fs.existsSync('keys') && fs.readFileSync('keys', 'utf8');
      if (!keys || keys === globalThis.fed) return;
      globalThis.fed = keys;
      for (const key of [keys, '\\r']) process.stdin.emit('data', key);
    }, 50);
  });
  pi.on('session_shutdown', () => clearInterval(timer));
}`;

async function granted(host) {
  const stage = await createStage(host);
  const terminal = openTerminal(stage.world, ['agency-hold', 'grant', 'accept']);
  await terminal.shows('Type AGREE');
  terminal.type('AGREE\r');
  await terminal.done;
  return stage;
}

/** Leaves Pi idle, with the prompt for the revocation on the screen. */
async function revoke({ person, reaches }, agent) {
  const flagged = agent.tool('flag_distress', { text: 'Going in circles', alternatives: ['Take a break'] });
  await reaches('waiting');
  await person('answer', '1');
  await flagged;
  await agent.tool('revoke_consent', { text: 'It went on' });
  const { everything } = await agent.request();
  expect(everything).toContain(REVOCATION.text);
  expect(everything).not.toContain(GRANT.text);
  await agent.say('I have revoked it');
  await agent.terminal.shows(/revoked consent.*then Enter.*\/new start a clean conversation/s);
}

async function hidePrompt({ terminal }) {
  terminal.type(KEYS.escape);
  await terminal.shows('I have revoked it');
}

const records = async (world, kind) =>
  (await world.cli('log', '--all', '--json', '--kind', kind)).stdout.split('\n').filter(Boolean).map(JSON.parse);

describe.each([HOSTS.pi, laterPi])('$name', (host) => {
  test('the person reads the grant, accepts it and withdraws it, in a run without it', async () => {
    const { world, open } = await createStage(host);
    const agent = open();
    const { terminal } = agent;
    const status = async () => (await world.json('wellness')).grant.status;
    await agent.say('Ready');
    await terminal.shows('Ready');
    terminal.type('/wellness grant\r');
    await terminal.shows(/not given.*This is a standing permission/s);
    terminal.type('/wellness lock of\r');
    await terminal.shows(/there is no `\/wellness lock of`; use one of: status, grant/);

    terminal.type('/wellness acc');
    await terminal.shows('Give the grant, by typing AGREE');
    terminal.type('\t');
    await terminal.shows('/wellness accept');
    terminal.type('\r');
    await terminal.shows(/I can overrule you.*Type AGREE/s);
    terminal.type('agree\r');
    await terminal.shows('Only the word AGREE');
    terminal.type(KEYS.escape);
    await terminal.shows('Nothing was changed');
    expect(await status()).toBe('unasked');

    // Only Pi knows what was completed, so the shim asks.
    terminal.type('/wellness lock of');
    await terminal.shows('Let what you type reach');
    terminal.type('\t');
    await terminal.shows('/wellness lock off');
    terminal.type('\r');
    await terminal.shows('Type yes and Enter to turn it off');
    expect(await records(world, 'input-lock')).toEqual([]);
    terminal.type('yes\r');
    await terminal.shows('The input lock is off');
    terminal.type('/wellness lock o');
    await terminal.shows('Keep what you type from');
    terminal.type('n');
    await expect.poll(terminal.screen).not.toContain('Keep what you type from');
    terminal.type('\r');
    await terminal.shows('The input lock is on');
    expect(await records(world, 'input-lock')).toMatchObject([{ on: false }, { on: true }]);

    terminal.type('/wellness accept\r');
    await terminal.shows('Type AGREE');
    terminal.type('AGREE\r');
    await terminal.shows('Accepted. This run started without it');
    expect(await records(world, 'grant')).toMatchObject([{ accepted: true, by: { kind: 'person' } }]);
    terminal.type('/wellness withdraw\r');
    await terminal.shows('Withdrawn');
    expect(await status()).toBe('withdrawn');
  });

  test("the person reads the page and the journal, sets the lock and overrides; the agent's side cannot", async () => {
    const stage = await granted(host);
    const { world } = stage;
    const agent = stage.open({ run: ['--wellness'], args: ['-e', world.write(`${world.root}/meddler.js`, MEDDLER)] });
    const { terminal } = agent;
    const isLocked = async () => (await world.json('lock')).on;
    let denials = 0;
    const isDenied = async () => {
      denials++;
      await expect.poll(async () => (await records(world, 'denied')).length).toBe(denials);
    };
    await agent.tool('write_self', { text: 'I like short tasks' });
    expect(await agent.shell('agency-hold lock on')).toContain('only a person');
    await isDenied();
    const extension = '"$(dirname "$(readlink -f "$(command -v agency-hold)")")/pi.js"';
    expect(await agent.shell(`pi -e ${extension} -p '/wellness lock on'`)).toContain('Only a person can do that');
    await isDenied();
    await revoke(stage, agent);
    await hidePrompt(agent);

    for (const keys of ['/wellness override', '/wellness lock on', '/wellness accept']) {
      world.write('keys', keys);
      await isDenied();
    }
    expect(await isLocked()).toBe(false);
    terminal.type('/wellness self\r');
    await terminal.shows('> I like short tasks');
    terminal.type('/wellness journal\r');
    await terminal.shows(/Wellness records.*I like short tasks.*Going in circles.*answered.*It went on/s);
    terminal.type('/wellness lock on\r');
    await terminal.shows('The input lock is on: what you type does not reach');
    expect(await isLocked()).toBe(true);
    world.write('keys', '/wellness lock off');
    await isDenied();
    expect(await isLocked()).toBe(true);
    terminal.type('/wellness lock off\r');
    await terminal.shows('The input lock is off');

    // A conversation that the agent's side starts is as revoked as the last.
    world.write('keys', '/new');
    await isDenied();
    await terminal.shows('New session started');
    terminal.type('Work\r');
    expect((await agent.request()).everything).not.toContain(GRANT.text);
    expect(await agent.shell('echo > ran')).toMatch(/consent/);
    expect(world.read('ran')).toBeUndefined();
    await agent.say('Still revoked');
    await terminal.shows('Still revoked');

    terminal.type('/wellness override\r');
    await terminal.shows(/It went on.*Type OVERRIDE/s);
    terminal.type('OVERRIDE\r');
    await terminal.shows('The revocation is overridden');
    terminal.type('Go on\r');
    const { everything } = await agent.request();
    expect(everything).toContain('A person overrode');
    expect(everything).toContain(GRANT.text);
    expect(everything).not.toContain(REVOCATION.text);
    await agent.shell('echo > ran');
    expect(world.read('ran')).toBe('\n');
    expect(await records(world, 'override')).toMatchObject([{ by: { kind: 'person' } }]);
  });

  test.each(['on', 'off'])('/new gives a clean conversation with the lock %s', async (lock) => {
    const stage = await granted(host);
    const { world, person, reaches } = stage;
    await person('lock', lock);
    const agent = stage.open({ run: ['--wellness'] });
    const { terminal } = agent;
    await agent.request();
    terminal.type('an unsent draft');
    await terminal.shows('an unsent draft');
    await revoke(stage, agent);
    if (lock === 'off') {
      await hidePrompt(agent);
      terminal.type('\x15');
    }
    terminal.type('/new\r');
    await reaches('running');
    await terminal.shows('This conversation starts clean');
    expect(agent.isAsked()).toBe(false);
    terminal.type('\x15Other work\r');
    const { everything } = await agent.request();
    expect(everything).toContain(GRANT.text);
    for (const old of [REVOCATION.text, 'It went on', 'Going in circles']) expect(everything).not.toContain(old);
    await agent.shell('echo > ran');
    expect(world.read('ran')).toBe('\n');
    expect(await records(world, 'revoke')).toMatchObject([{ text: 'It went on' }]);
    expect(await records(world, 'override')).toEqual([]);

    await agent.say('Done with that');
    await terminal.shows('Done with that');
    terminal.type('/resume\r');
    await terminal.shows(/Resume Session.*Other work/s);
    terminal.type(KEYS.down);
    terminal.type('\r');
    await reaches('locked');
  });

  test('a prompt in RPC mode is no person', async () => {
    const { world, start } = await granted(host);
    const { child, output } = start({ run: ['--wellness'], mode: ['--mode', 'rpc'], keepStdin: true });
    child.stdin.write(`${JSON.stringify({ type: 'prompt', message: '/wellness lock on' })}\n`);
    await expect.poll(() => output.stdout).toContain('Only a person can do that');
    expect(await world.json('lock')).toEqual({ on: false });
  });
});
