import { describe, expect, it } from 'vitest';
import { KEYS, openTerminal } from '../support/terminal.ts';
import { createWorld } from '../support/world.ts';

const KEY = '-----BEGIN PRIVATE KEY-----\n';
const denying = (world, ...deny) => world.write('.claude/settings.json', JSON.stringify({ permissions: { deny } }));
const proposed = async (world) => (await world.json('init', '--dry-run')).proposals;
const values = (holds) => holds.map(({ value }) => value);
const ticked = async (world) => values((await proposed(world)).filter((each) => each.ticked));
const BRANCH_HOLDS = ['git push --force origin main', 'git push --delete origin main', 'git branch -D main'];

describe('init --yes', () => {
  it('holds the default branch and the deny rules, changes no file, and adds nothing the second time', async () => {
    const world = await createWorld();
    denying(world, 'Bash(touch:*)', 'Agent(Explore)');
    const before = (await world.sh('git status --porcelain --ignored; cat .claude/*')).stdout;
    const first = await world.cli('init', '--yes');
    expect(first.stdout).toMatch(/Not taken over:\n.*Agent\(Explore\) in \.claude\/settings\.json/);
    expect(first.stdout).toMatch(/Placed 4 holds.*agency-hold export.*agency-hold setup shell/s);
    expect((await world.sh('git status --porcelain --ignored; cat .claude/*')).stdout).toBe(before);

    await world.agent('touch made; git push --force origin main');
    expect([world.read('made'), await world.pushed()]).toEqual([undefined, false]);
    await world.agent('git push origin main');
    expect(await world.pushed()).toBe(true);

    const holds = await world.json('list');
    await world.cli('release', holds[0].id);
    const again = await world.json('init', '--yes');
    expect(again.placed).toEqual([]);
    expect(again.proposals[0]).toMatchObject({ value: 'Bash(touch:*)', standing: 'released', ticked: false });
  });

  it("keeps a secret from the agent, and lets the project's own scripts work", async () => {
    const world = await createWorld();
    world.write('.gitignore', '.env\n');
    world.write('.env', 'A=canary\n');
    world.write('Makefile', 'test:\n\tgrep -c canary .env > ran; touch made\nleak:\n\tcat .env\n');
    denying(world, 'Read(.env)', 'Bash(touch:*)', 'Read(~/.ssh/**)');
    await world.agent('make test; touch other; rm ran made other');
    const { proposals, notTaken } = await world.json('init', '--yes');
    expect(notTaken).toEqual([]);
    expect(proposals[1].wouldRefuse).toEqual({ count: 1, commands: ['touch other'] });

    const { stdout } = await world.agent('cat .env; make leak; touch other; make test');
    expect(stdout).not.toContain('A=canary');
    expect(['ran', 'made', 'other'].map(world.read)).toEqual(['1\n', '', undefined]);
  });

  it('does not put back what was released in another clone', async () => {
    const world = await createWorld();
    const released = { by: 'dev', at: '2030-01-31T12:00:00Z' };
    const holds = [{ id: 'a', kind: 'command', value: BRANCH_HOLDS[0], released }];
    world.write('.agency-hold/holds.json', JSON.stringify({ version: 1, holds }));
    expect(await ticked(world)).toEqual(BRANCH_HOLDS.slice(1));
  });

  it('places nothing without a terminal or --yes, in a dry run, or for an agent', async () => {
    const world = await createWorld();
    expect(await world.cli('init')).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining('--yes') });
    expect((await world.cli('init', '--yes', '--dry-run')).stdout).toContain('[x] git push --force origin main');
    expect((await world.agent('agency-hold init --yes')).stderr).toContain('only a person can use `init`');
    expect(await world.json('list')).toEqual([]);
  });
});

describe('what init proposes', () => {
  it('is about the default branch that the repository has', async () => {
    const world = await createWorld();
    await world.sh('git push -q origin main:stable; git remote set-head origin stable');
    expect(await ticked(world)).toContain('git push --force origin stable');
    await world.sh('git remote remove origin; git branch -m trunk; git switch -q feature');
    expect(await ticked(world)).toEqual([
      'git push --force <remote> trunk',
      'git push --delete <remote> trunk',
      'git branch -D trunk',
    ]);
  });

  it('is about ignored secrets only, offers the rest unticked, and prints no secret', async () => {
    const world = await createWorld();
    world.write('.gitignore', '.env*\n!.env.example\n*.pem\nnode_modules\n.venv\n.npmrc\nsecrets/\n');
    for (const file of ['.env', 'api/.env.example', '.env.sample', '.npmrc', 'secrets/a', 'ca.pem', '.gitlab-ci.yml'])
      world.write(file, 'A=1');
    for (const file of ['certs/dev.pem', 'node_modules/a/key.pem', '.venv/key.pem']) world.write(file, KEY);
    world.write('.env.production', 'DATABASE_URL=postgres://me:hunter.two/@db.invalid:5432/shop\r\n');
    world.write('package.json', JSON.stringify({ private: true, scripts: { dev: 'true', deploy: 'true' } }));
    world.write(`${world.home}/.aws/credentials`, '');
    denying(world, 'Bash(acme --token hunter2hunter2 *)');
    await world.sh('git add api');
    const all = await proposed(world);
    expect(values(all.filter((each) => each.ticked && each.kind === 'read'))).toEqual([
      'secrets',
      '.env',
      '.env.production',
      'api/.env',
      'certs/dev.pem',
    ]);
    expect(values(all.filter((each) => !each.ticked))).toEqual([
      'git push origin main',
      'npm run deploy',
      'db.invalid:5432',
      '.gitlab-ci.yml',
      '~/.aws',
      '/',
    ]);
    const { stdout, stderr } = await world.cli('init', '--yes');
    expect(JSON.stringify(all) + stdout + stderr).not.toContain('hunter');
  });

  it('leaves out a rule that would stop all work, and excepts no command that a rule names', async () => {
    const world = await createWorld();
    const tooWide = ['Read(**)', 'Edit(../**)', 'Read(//etc/**)', 'Edit(//tmp/**)'];
    denying(world, ...tooWide, 'Edit(//etc/**)', 'Bash(yarn:*)', 'Bash(*--force*)');
    world.write('package.json', JSON.stringify({ scripts: { test: 'true' } }));
    const { notTaken, placed } = await world.json('init', '--yes');
    expect(notTaken.map(({ rule }) => rule)).toEqual(tooWide);
    expect(values(placed)).toContain('Edit(//etc/**)');
    for (const line of ['yarn test', 'npm install --force'])
      expect((await world.json('check', '--', line)).verdict).toBe('held');
  });

  it('shows what each would have refused in earlier runs', async () => {
    const world = await createWorld();
    await world.agent('git push -q origin feature; git push -q origin main; git push -qf origin main');
    const refused = Object.fromEntries((await proposed(world)).map((each) => [each.value, each.wouldRefuse]));
    expect(refused['git push --force origin main']).toEqual({ count: 1, commands: ['git push -qf origin main'] });
    expect(refused['git push origin main'].count).toBe(2);
    expect(refused['git branch -D main'].count).toBe(0);
  });
});

describe('at a terminal', () => {
  it('places what the person ticks, then offers export and the shell setup', async () => {
    const world = await createWorld();
    const terminal = openTerminal(world, ['agency-hold', 'init']);
    await terminal.shows(/loses history\n> \[x\] git push --force origin main/);
    terminal.type(` ${KEYS.down.repeat(3)} `);
    await terminal.shows('> [x] git push origin main');
    expect(await world.json('list')).toEqual([]);
    terminal.type(KEYS.enter);
    await terminal.shows(/agency-hold export.*\[y\/N\]/s);
    terminal.type('y\r');
    await terminal.shows(/setup shell.*\[y\/N\]/s);
    terminal.type('\r');
    expect(await terminal.done).toEqual({ code: 0 });
    const exported = values(JSON.parse(world.read('.agency-hold/holds.json')).holds);
    expect(exported.sort()).toEqual([...BRANCH_HOLDS.slice(1), 'git push origin main'].sort());
    expect(world.read(`${world.home}/.bashrc`)).toBeUndefined();
  });

  it('places nothing when the person quits', async () => {
    const world = await createWorld();
    const terminal = openTerminal(world, ['agency-hold', 'init']);
    await terminal.shows('[x]');
    terminal.type('q');
    await terminal.done;
    expect([terminal.isAlternate(), terminal.screen()]).toEqual([false, 'Nothing was placed.']);
    expect(await world.json('list')).toEqual([]);
  });

  it('is mentioned by the first attended run alone', async () => {
    const world = await createWorld();
    expect(await world.cli('run', '--', 'true')).toMatchObject({ stdout: '', stderr: '' });
    const mentions = [];
    for (const options of [['--unattended'], [], []]) {
      const terminal = openTerminal(world, ['agency-hold', 'run', ...options, '--', 'true']);
      await terminal.done;
      mentions.push(terminal.history().includes('agency-hold init'));
    }
    expect(mentions).toEqual([false, true, false]);
  });
});
