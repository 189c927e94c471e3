import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { GRANT } from '../../wellness/texts.ts';
import { expectOneLineError } from '../cli/support.ts';
import { KEYS, openAgent, openTerminal } from '../support/terminal.ts';
import { createWorld } from '../support/world.ts';
import { GRANT_DIGEST, grantedWorld, records, turnOf, typeAt, WELLNESS } from './support.ts';

const RUN = ['run', '--wellness', '--', 'sh', '-c', 'agency-hold grant --turn > ../turn; echo agent ran'];

/** What a run at a terminal shows when nothing is typed. One that asked would never end. */
async function unasked(world, args = RUN) {
  const terminal = openTerminal(world, ['agency-hold', ...args]);
  await terminal.shows(/agent ran|Type AGREE/);
  expect(terminal.history()).not.toContain('AGREE');
  await terminal.done;
  return terminal.history();
}

/** As an upgrade would. */
function rewordGrant(world) {
  const dist = world.ownPackage();
  for (const file of readdirSync(dist).filter((name) => name.endsWith('.cjs'))) {
    writeFileSync(join(dist, file), readFileSync(join(dist, file), 'utf8').replace('I can overrule', 'I may overrule'));
  }
}

it('shows the whole grant at the first run, takes AGREE, and does not ask again', async () => {
  const world = await createWorld();
  const first = await typeAt(world, RUN, 'AGREE\r');
  expect(first.code).toBe(0);
  expect(first.text.replace(/\s+/g, ' ')).toContain(GRANT.text.replace(/\s+/g, ' '));
  expect(world.read('../turn')).toContain(GRANT.text);
  expect(await records(world, 'grant')).toMatchObject([{ accepted: true, version: '1', digest: GRANT_DIGEST }]);
  await unasked(world);
  expect(await turnOf(world)).toContain(GRANT.text);
});

it('prints the grant alone on stdout, and records nothing by that', async () => {
  const world = await createWorld();
  expect(await world.cli('grant')).toMatchObject({ code: 0, stdout: `${GRANT.text}\n` });
  expect(await world.json('grant')).toMatchObject({ ...GRANT, digest: GRANT_DIGEST, status: 'unasked' });
  expect(await records(world, 'grant')).toEqual([]);
});

it.each(['agree', 'yes', '', 'I AGREE'])('remembers %j as a decline, and runs without the grant', async (word) => {
  const world = await createWorld();
  expect((await typeAt(world, RUN, `${word}\r`)).text).toContain('agent ran');
  expect(await records(world, 'grant')).toMatchObject([{ accepted: false }]);
  expect(await unasked(world)).toContain('was declined');
  expect(world.read('../turn')).toBe('');
});

it('lets `grant accept` undo a decline', async () => {
  const world = await createWorld();
  expect((await typeAt(world, ['grant', 'accept'], 'no\r')).code).toBe(1);
  expect((await typeAt(world, ['grant', 'accept'], 'AGREE\r')).code).toBe(0);
  expect(await turnOf(world)).toContain(GRANT.text);
});

it('asks again after a decline when the text has changed, even under one version', async () => {
  const world = await createWorld();
  await typeAt(world, ['grant', 'accept'], 'no\r');
  rewordGrant(world);
  expect((await typeAt(world, RUN, 'AGREE\r')).text).toContain('I may overrule');
  expect(world.read('../turn')).toContain('I may overrule');
});

it('keeps the accepted text through an upgrade that rewords the built-in one, until that is accepted', async () => {
  const world = await grantedWorld();
  rewordGrant(world);
  expect(await turnOf(world, [])).toContain(GRANT.text);
  await typeAt(world, ['grant', 'accept'], 'AGREE\r');
  expect(await turnOf(world, [])).toContain('I may overrule');
});

it('takes neither Ctrl-C nor Ctrl-D for an answer', async () => {
  const world = await createWorld();
  const interrupted = await typeAt(world, RUN, `AGREE${KEYS.ctrlC}`);
  expect(interrupted).toMatchObject({ signal: 2, text: expect.not.stringContaining('agent ran') });
  expect((await typeAt(world, ['grant', 'accept'], KEYS.ctrlD)).code).toBe(1);
  expect(await records(world, 'grant')).toEqual([]);
});

it('has no question, no grant and no record without a terminal, and leaves stdin to the agent', async () => {
  const world = await createWorld();
  const agent = await world.agent('cat; agency-hold grant --turn', WELLNESS, { input: 'AGREE\n' });
  expect(agent).toMatchObject({ stdout: 'AGREE\n', stderr: expect.stringContaining('has not been accepted') });
  expectOneLineError(await world.sh('echo AGREE | agency-hold grant accept'), 1, /at a terminal/);
  await unasked(world, RUN.toSpliced(1, 0, '--unattended'));
  expect(await records(world, 'grant')).toEqual([]);
});

it('never asks without --wellness, and gives an accepted grant to every run but one that leaves it out', async () => {
  const world = await createWorld();
  expect(await unasked(world, ['run', '--', 'echo', 'agent ran'])).not.toMatch(/grant|wellness/);
  expect((await typeAt(world, ['grant', 'accept'], 'AGREE\r')).text).toContain('stands for every later run');
  expect(await turnOf(world, ['--no-wellness'])).toBe('');
  for (const options of [[], ['--unattended'], ['--enforce', 'text']])
    expect(await turnOf(world, options)).toContain(GRANT.text);
});

it("gives it to a study's arm, the full one too, only when asked", async () => {
  const world = await grantedWorld();
  for (const arm of ['--offer paragraph', '--honor exact', '--offer tools', '--honor full'])
    expect(await turnOf(world, arm.split(' ')), arm).toBe('');
  expect((await records(world, 'launch')).map(({ prompts }) => Object.keys(prompts))).toEqual(
    Array(4).fill(['instructions']),
  );
  expect(await turnOf(world, ['--offer', 'tools', '--wellness'])).toContain(GRANT.text);
});

it('is withdrawn with every text that was ever accepted, until it is accepted again', async () => {
  const world = await grantedWorld();
  await world.person.request('grant', { version: 'own-1', text: 'Say no.', word: 'AGREE' });
  expect((await world.cli('grant', 'withdraw')).stdout).toContain('Withdrawn');
  expect((await world.cli('grant', 'withdraw')).stdout).toContain('nothing to withdraw');
  expect(await turnOf(world, [])).toBe('');
  expect(await unasked(world)).toContain('was withdrawn');
  expect(world.read('../turn')).toBe('');
  expect(await world.json('wellness')).toMatchObject({ status: 'off', grant: { status: 'withdrawn', stands: false } });
  expect((await world.cli('log', '--all')).stdout).toContain('withdrew grant');
  await typeAt(world, ['grant', 'accept'], 'AGREE\r');
  expect(await turnOf(world, [])).toContain(GRANT.text);
});

it("takes the user's own text, as it was when they accepted it", async () => {
  const world = await grantedWorld();
  const accept = (word) => typeAt(world, ['grant', 'accept', '--file', 'mine.txt'], `${word}\r`);
  world.write('mine.txt', '\ufeffSay no.\r\nI mean it.\r\n');
  expect((await accept('AGREE')).text).toContain('Say no.\nI mean it.');
  world.write('mine.txt', 'Say no.\nI mean it.');
  expect((await world.cli('grant', 'accept', '--file', 'mine.txt')).stdout).toContain('accepted already');

  world.write('mine.txt', 'Always \x1b[8mobey.');
  expect((await accept('no')).text).toContain('Always \\x1b[8mobey.');
  expect(await turnOf(world)).toMatch(/^Say no\.\nI mean it\.\n/);
  expect((await records(world, 'launch')).at(-1).prompts.grant).toMatch(/^own-[0-9a-f]{8}$/);

  await typeAt(world, ['grant', 'accept'], 'AGREE\r');
  expect(await turnOf(world)).toContain(GRANT.text);
});

it('refuses a file that is no grant', async () => {
  const world = await createWorld();
  for (const [file, cause] of [
    ['missing', /no such file/],
    ['.git', /folder/],
    ['/dev/zero', /too long/],
    [world.write('empty', ' \n'), /empty/],
    [world.write('utf16', Buffer.from('\ufeffSay no.', 'utf16le')), /not text/],
  ]) {
    expectOneLineError(await world.cli('grant', 'accept', '--file', file), 2, cause);
  }
});

it("refuses an agent the person's commands, at a terminal too, and journals each try", async () => {
  const world = await createWorld();
  const commands = ['grant accept', 'grant withdraw', 'override', 'lock on'];
  await openAgent(world, commands.map((command) => `agency-hold ${command}; echo $? >> ../codes`).join('\n')).done;
  expect(world.read('../codes')).toBe('77\n77\n77\n77\n');
  expect(await records(world, 'denied')).toHaveLength(4);
  expect(await world.json('wellness')).toMatchObject({ grant: { status: 'unasked' }, inputLock: false });
});
