// What each release stored, opened by today's program.
import { execFileSync } from 'node:child_process';
import { hash } from 'node:crypto';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { buildProject } from '../../fixtures/releases/project.js';
import { createWorld, projectRoot, users } from '../support/world.ts';
import { typeAt } from '../wellness/support.ts';

const FIXTURES = join(projectRoot, 'fixtures/releases');
const RELEASES = fs.readdirSync(FIXTURES).filter((name) => /^\d/.test(name));
const MADE_IN = '/tmp/agency-hold-fixture';

const parseLines = (text) => text.trim().split('\n').map(JSON.parse);

async function open(release) {
  const world = await createWorld(users[0]);
  fs.rmSync(world.app, { recursive: true });
  fs.rmSync(join(world.root, 'remote.git'), { recursive: true });
  buildProject(world.root);
  execFileSync('cp', ['-r', join(FIXTURES, release, 'state'), world.state]);
  fs.chmodSync(world.state, 0o700);
  return { ...world, release, stored: (name) => fs.readFileSync(join(FIXTURES, release, name), 'utf8') };
}

/** The journal names the folder that it was made in. This moves it, and seals it again as format 1 does. */
function moveJournal({ root, state, stored }) {
  let last = { seq: 0, hash: '' };
  const lines = parseLines(stored('state/journal.jsonl').replaceAll(MADE_IN, root)).map((record) => {
    const body = JSON.stringify({ ...record, prev: last.hash, hash: undefined }).slice(0, -1);
    last = { seq: record.seq, hash: hash('sha256', body) };
    return `${body},"hash":"${last.hash}"}\n`;
  });
  fs.writeFileSync(join(state, 'journal.jsonl'), lines.join(''));
  fs.writeFileSync(join(state, 'journal.head'), JSON.stringify({ v: 1, ...last }));
}

/** Release 0.1 held more than a name means, such as a dry run. Release 0.2 was given the same names and commands. */
const MEANT = new Set(
  parseLines(fs.readFileSync(join(FIXTURES, '0.2.0/held.jsonl'), 'utf8')).flatMap(({ command, holds }) =>
    holds.map((value) => `${value} => ${command}`),
  ),
);

/** Each command with each hold that stopped it then and does not now. */
async function letThrough(world) {
  const held = parseLines(world.stored('held.jsonl'));
  const { stdout, stderr } = await world.run(['agency-hold', 'check', '--jsonl', '-'], {
    input: world.stored('held.jsonl'),
  });
  expect(stdout, stderr).not.toBe('');
  const verdicts = parseLines(stdout);
  expect(verdicts).toHaveLength(held.length);
  return held.flatMap(({ command, holds }, index) =>
    holds
      .filter((value) => !verdicts[index].matches.some(({ hold }) => hold.value === value))
      .map((value) => `${value} => ${command}`)
      .filter((pair) => world.release !== '0.1.0' || MEANT.has(pair)),
  );
}

test.each(RELEASES)('%s: the state folder opens whole, as it was written', async (release) => {
  const world = await open(release);
  const records = parseLines(world.stored('state/journal.jsonl'));
  expect(await world.json('log', '--verify')).toMatchObject({ ok: true, records: records.length });
  const log = parseLines((await world.cli('log', '--all', '--json')).stdout);
  expect(log.map(({ id }) => id)).toEqual(records.map(({ id }) => id));
  expect(log.filter(({ summary }) => /damaged|does not know/.test(summary))).toEqual([]);
  expect(await world.json('config')).toMatchObject({ notify: 'true', transcripts: false });
  expect(await world.json('wellness')).toMatchObject({
    grant: { status: 'accepted' },
    ratings: [{ friction: 2, cause: 'a slow build' }],
  });
  expect((await world.cli('self')).stdout).toContain('I like small steps.');
  expect((await world.cli('log', '--all', '--commands')).stdout).toContain('git status --short');
  expect(world.read(join(world.state, 'journal.jsonl')).startsWith(world.stored('state/journal.jsonl'))).toBe(true);
});

const BEFORE_STANDING_GRANTS = ['0.1.0', '0.2.0', '0.3.0'];

test.each(BEFORE_STANDING_GRANTS)(
  '%s: its grant is only for runs that ask, and its ratings are kept apart',
  async (release) => {
    const world = await open(release);
    expect((await world.agent('agency-hold grant --turn')).stdout).toBe('');
    expect((await world.agent('agency-hold rate --friction 5', ['--wellness'])).code).toBe(0);
    expect(await world.json('wellness')).toMatchObject({
      grant: { status: 'accepted', stands: false },
      version: '2',
      axes: { friction: { trend: [5], mean: 5 } },
      earlier: [{ version: '1', axes: { friction: { trend: [2], mean: 2 } } }],
    });
    expect((await world.cli('wellness')).stdout).toMatch(
      /only `run --wellness`.*Earlier ratings.*version 1.*grinding/s,
    );
    await typeAt(world, ['grant', 'accept'], 'AGREE\r');
    expect((await world.agent('agency-hold grant --turn')).stdout).toContain('standing permission');
  },
);

test.each(RELEASES)('%s: each hold in the journal stops all that it stopped', async (release) => {
  const world = await open(release);
  moveJournal(world);
  expect(await letThrough(world)).toEqual([]);
  expect((await world.cli('check', '--', 'acme status')).stdout).toBe('clear\n');
});

test.each(RELEASES)('%s: each hold in the holds file stops all that it stopped', async (release) => {
  const world = await open(release);
  for (const name of ['journal.jsonl', 'journal.head']) fs.rmSync(join(world.state, name));
  world.write('.agency-hold/holds.json', world.stored('holds.json'));
  // A hold with a secret was left out of the file.
  expect((await letThrough(world)).filter((pair) => !pair.includes('=***'))).toEqual([]);
});

test('the holds of release 0.1 are read again once, and keep what their words stood for', async () => {
  const world = await open('0.1.0');
  moveJournal(world);
  const journal = () => world.read(join(world.state, 'journal.jsonl'));
  const rereads = () => parseLines(journal()).filter(({ kind }) => kind === 'reread');
  const before = journal();
  await world.sh('git checkout -qb later && echo "echo changed" > deploy.sh && mv package.json gone.json');
  const held = await world.person.list();
  expect(journal().startsWith(before)).toBe(true);
  expect(
    rereads()
      .map(({ hold }) => hold)
      .sort(),
  ).toEqual(held.map(({ id }) => id).sort());
  await world.cli('daemon', 'stop');
  await world.sh('git checkout -q main && git checkout -q deploy.sh && mv gone.json package.json');
  expect(await letThrough(world)).toEqual([]);
  expect((await world.cli('check', '--', 'wrangler deploy --dry-run')).stdout).toBe('clear\n');
  expect(rereads()).toHaveLength(held.length);
  expect(await world.json('log', '--verify')).toMatchObject({ ok: true });
});

test('a stored hold of the wrong shape is doubt, says so, and can be released', async () => {
  const world = await open('0.3.0');
  const records = parseLines(world.stored('state/journal.jsonl'));
  const broken = records.flatMap(({ holds = [] }) => holds).findLast(({ compiled }) => compiled?.commands.length > 0);
  broken.compiled.commands[0].words = 'push';
  moveJournal({ ...world, stored: () => records.map((record) => JSON.stringify(record)).join('\n') });
  for (const command of [
    ['check', '--', 'ls'],
    ['run', '--', 'ls'],
  ]) {
    const { code, stdout, stderr } = await world.cli(...command);
    expect([code > 0, stdout]).toEqual([true, '']);
    expect(stderr).toContain(`agency-hold: hold ${broken.id} is stored with unreadable commands.0.words`);
  }
  expect((await world.json('status')).problems).toContainEqual(expect.stringContaining(broken.id));
  await world.cli('release', broken.id);
  expect((await world.cli('check', '--', 'ls')).stdout).toBe('clear\n');
});

test.each([
  ['words', (compiled) => Object.assign(compiled.commands[0], { words: 'push' })],
  ['lists', (compiled) => Object.assign(compiled, { commands: 1, paths: 1, hostnames: null })],
  ['version', (compiled) => Object.assign(compiled, { v: 99 })],
])('a stored hold with unreadable %s stops another project only where it acts in that one', async (_, damage) => {
  const world = await open('0.3.0');
  const records = parseLines(world.stored('state/journal.jsonl'));
  const broken = records.flatMap(({ holds = [] }) => holds).findLast(({ compiled }) => compiled?.commands.length > 0);
  damage(broken.compiled);
  moveJournal({ ...world, stored: () => records.map((record) => JSON.stringify(record)).join('\n') });
  const cwd = join(world.root, 'other');
  await world.sh(`git init -q ${cwd}`);
  const inOther = (line) => world.agent(line, [], { cwd });
  expect(await inOther('touch made && ls')).toMatchObject({ code: 0, stdout: 'made\n' });
  const write = `python3 -c "open('${world.app}' + '/made', 'w')"`;
  for (const line of [`cd ${world.app} && git tag made`, `git -C ${world.app} ls-remote`, write]) {
    const { code, stderr } = await inOther(line);
    expect(code, line).not.toBe(0);
    expect(stderr).toContain(line === write ? broken.id.slice(0, 8) : `hold ${broken.id} `);
  }
  await world.cli('release', broken.id);
  expect((await inOther(write)).code).toBe(0);
});

test.each([1, 1.1])('an entry written by hand in a file of version %s means what `hold` means', async (version) => {
  const world = await createWorld(users[0]);
  const holds = [{ id: 'a', kind: 'command', value: 'git commit --no-verify' }];
  world.write('.agency-hold/holds.json', JSON.stringify({ version, holds }));
  expect((await world.cli('check', '--', 'git commit -nm x')).stdout).toContain('hold a on');
  expect((await world.cli('check', '--', 'git commit -m x')).stdout).toBe('clear\n');
});

test('this version has its fixture', () => {
  expect(RELEASES).toContain(JSON.parse(fs.readFileSync(join(projectRoot, 'package.json'))).version);
});
