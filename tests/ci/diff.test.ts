import { describe, expect, it } from 'vitest';
import { unprivileged } from '../support/world.ts';
import { createJob } from './runner.ts';
import { commitAll, entry, FILE, fileOf, must, RELEASED, teammate, worldHolding } from './support.ts';

const held = (id, value, more = {}) => entry(id, value, { kind: 'path', ...more });
const HOLDS = [held('a', 'prod.yml'), held('b', 'db/*.sql'), held('c', 'keys')];

/** A project whose main has these holds, with a branch checked out. */
async function branched(holds = HOLDS) {
  const world = await worldHolding(unprivileged);
  for (const file of ['prod.yml', 'db/1.sql', 'db/notes.md', 'keys/a', 'src/app.js']) world.write(file, `${file}\n`);
  world.write(FILE, fileOf(...holds));
  await commitAll(world);
  await must(world, 'git checkout -qb request');
  return world;
}

/** The exit code and the held paths of a commit on top of main. */
async function outcomeOf(world, change, options) {
  await must(world, `git reset -q --hard main\n${change}\ngit add -A; git commit -q --allow-empty -m change`);
  const { code, stdout, stderr } = await world.sh('agency-hold check --json --diff main', options);
  expect(stdout, stderr).not.toBe('');
  return [code, ...JSON.parse(stdout).matches.map(({ path }) => path)];
}

describe('check --diff', () => {
  it('finds each kind of change to a held path, from any folder', async () => {
    const world = await branched();
    for (const [change, ...expected] of [
      ['echo x >>src/app.js; echo x >>db/notes.md; touch prod.yml.txt keys2', 0],
      ['echo x >>prod.yml', 1, 'prod.yml'],
      ['rm prod.yml', 1, 'prod.yml'],
      ['chmod +x prod.yml', 1, 'prod.yml'],
      ['mv prod.yml free.yml', 1, 'prod.yml'],
      ['mv db/notes.md db/2.sql', 1, 'db/2.sql'],
      ['rm prod.yml; ln -s src/app.js prod.yml', 1, 'prod.yml'],
      ['mv keys old', 1, 'keys/a'],
      [String.raw`touch keys/$'a\n"é' db/$'\xff.sql' db/'-*.sql'`, 1, 'db/-*.sql', 'db/\ufffd.sql', 'keys/a\n"é'],
    ]) {
      expect(await outcomeOf(world, change, { cwd: `${world.app}/src` }), change).toEqual(expected);
    }
  });

  it("leaves out the target's own later changes, what was undone, and what is not committed", async () => {
    const world = await branched();
    await must(
      world,
      `git checkout -q main; echo x >>prod.yml; git commit -qam later; git checkout -q request
      echo x >>keys/a; git commit -qam edit; git revert --no-edit HEAD; echo x >>db/1.sql`,
    );
    expect(await world.cli('check', '--diff', 'main')).toMatchObject({ code: 0, stdout: 'clear\n' });
  });

  it.each([
    ['drops the hold', `rm ${FILE}; rm db/1.sql`],
    ['edits the hold', `sed -i s/sql/old/ ${FILE}; rm db/1.sql`],
    ['releases the hold', `echo '${fileOf(held('b', 'db/*.sql', RELEASED))}' >${FILE}; rm db/1.sql`],
    ['leaves a link in the place of the folder', 'mkdir new; mv db/notes.md new; rm -r db; ln -s new db'],
  ])('holds a branch that %s, on a machine that has seen no hold', async (_, change) => {
    expect(await outcomeOf(await branched(), change)).toEqual(expect.arrayContaining([1, 'db/1.sql']));
  });

  it("applies the machine's own holds and releases, and a release on the target", async () => {
    const world = await branched([held('a', 'prod.yml', RELEASED)]);
    expect(await outcomeOf(world, 'rm prod.yml src/app.js')).toEqual([0]);
    await must(world, 'agency-hold hold --path src');
    expect(await outcomeOf(world, 'rm prod.yml src/app.js')).toEqual([1, 'src/app.js']);
    const [{ hold }] = (await world.json('check', '--diff', 'main')).matches;
    await must(world, `agency-hold release ${hold.id}`);
    expect(await outcomeOf(world, 'rm prod.yml src/app.js')).toEqual([0]);
  });

  it("frees a hold's excepted paths, but none that the branch itself excepts, and no held read is a change", async () => {
    const world = await branched([]);
    await must(
      world,
      `git checkout -q main
      agency-hold hold --path db --except-path 'db/*.md' --except 'git pull'; agency-hold hold --read src/app.js
      agency-hold export; git commit -qam holds; git checkout -q request`,
    );
    expect(await outcomeOf(world, 'echo x >>db/notes.md; echo x >>src/app.js')).toEqual([0]);
    expect(await outcomeOf(world, 'mv db/1.sql db/1.md')).toEqual([1, 'db/1.sql']);
    await outcomeOf(world, `sed -i 's/[*].md/1.*/' ${FILE}; rm db/1.sql`);
    const runner = await teammate(unprivileged, world);
    expect(runner.read(FILE)).toContain('"db/1.*"');
    expect((await runner.json('check', '--diff', 'origin/main')).matches).toMatchObject([{ path: 'db/1.sql' }]);
  });

  it('looks into a submodule, and is opaque where it cannot and a hold may be concerned', async () => {
    const world = await branched([held('a', 'lib/**/*.c'), held('b', '*.pem'), held('c', 'pinned')]);
    const commitIn = (folder, file) =>
      `(cd ${folder}; touch ${file}; git add -A; git -c user.name=a -c user.email=a@b commit -qm x)`;
    const modules = ['lib', 'pinned', 'other'];
    await must(
      world,
      `git checkout -q main
      ${modules.map((name) => `git init -q ${name}; ${commitIn(name, 'first')}`).join('\n')}
      printf '[submodule "pinned"]\npath = pinned\nignore = all\n' >.gitmodules
      git add -A; git commit -qm modules; git checkout -q request`,
    );
    const pointTo = async (name) => {
      await must(
        world,
        `git reset -q --hard main; git update-index --cacheinfo 160000,${'1'.repeat(40)},${name}; git commit -qm x`,
      );
      return world.cli('check', '--diff', 'main');
    };
    expect(await outcomeOf(world, commitIn('lib', 'x.md'))).toEqual([0]);
    expect(await outcomeOf(world, commitIn('lib', 'x.c'))).toEqual([1, 'lib/x.c']);
    expect(await pointTo('lib')).toMatchObject({
      code: 3,
      stdout: expect.stringContaining('check out that submodule'),
    });
    expect(await pointTo('other')).toMatchObject({ code: 0 });
    await must(
      world,
      `git reset -q --hard main; git update-index --cacheinfo 160000,${'1'.repeat(40)},pinned; git commit -q --allow-empty -m x`,
    );
    expect(await world.cli('check', '--diff', 'main')).toMatchObject({ code: 1 });
  });

  it('is an error that names the fix when the merge base is not known', async () => {
    const upstream = await branched();
    await outcomeOf(upstream, 'rm prod.yml');
    const world = await teammate(unprivileged, upstream, '--depth 1 --no-single-branch');
    const failsWith = async (line, fix) =>
      expect(await world.sh(line), line).toMatchObject({ code: 2, stdout: '', stderr: expect.stringContaining(fix) });
    await failsWith('agency-hold check --diff origin/main', 'git fetch --unshallow');
    await failsWith('agency-hold check --diff origin/next', 'git fetch origin next:');
    await failsWith('agency-hold check --diff=--all', 'check its spelling');
    await failsWith('agency-hold check --diff ""', 'give a git ref');
    await failsWith('agency-hold check --diff main -- ls', 'exactly one thing');
    await failsWith('cd ~; agency-hold check --diff main', 'not a git repository');
    expect((await world.sh('git fetch -q --unshallow; agency-hold check --diff origin/main')).code).toBe(1);
    await failsWith('git checkout -q --orphan new; agency-hold check --diff origin/main', 'commit first');
    await failsWith('git commit -qm new; agency-hold check --diff origin/main', 'no history in common');
  });

  it('finds the one held file among 50,000', async () => {
    const world = await branched();
    await must(
      world,
      `blob=$(git rev-parse HEAD:prod.yml)
      { seq -f "100644 $blob\tdb/%g.md" 50000; echo "100644 $blob\tdb/9.sql"; } | git update-index --index-info
      git commit -qm many`,
    );
    expect((await world.json('check', '--diff', 'main')).matches).toMatchObject([{ path: 'db/9.sql' }]);
  });
});

describe('the GitHub Action', () => {
  /** A runner's checkout of one commit: the merge of a request of 30 commits into a main that has gone on since. */
  async function requestJob(change) {
    const upstream = await branched();
    await outcomeOf(upstream, change);
    await must(
      upstream,
      `for n in $(seq 30); do git commit -q --allow-empty -m $n; done
      git checkout -qb merge main; git merge -q --no-ff -m merge request
      git checkout -q main; echo x >>prod.yml; git commit -qam later; git checkout -q merge`,
    );
    const world = await teammate(unprivileged, upstream, '--depth 1');
    return { world, job: createJob(world, { baseRef: 'main' }) };
  }

  it('fails a request that changes a held path, with an annotation on the file', async () => {
    const { job } = await requestJob(String.raw`rm ${FILE}; touch keys/$'a,b:100%\n::error::x'`);
    const { log, ...result } = await job.useAction();
    expect(result).toMatchObject({ code: 1, verdict: 'held' });
    expect(log.match(/^\s*::.*?::/gm)).toEqual([
      '::error file=keys/a%2Cb%3A100%25%0A%3A%3Aerror%3A%3Ax,line=1,col=1,title=agency-hold%3A held::',
    ]);
    expect(await job.useAction({ diff: 'false' })).toMatchObject({ code: 0, verdict: 'clear' });
    expect(await job.useAction({ base: 'HEAD' })).toMatchObject({ code: 1 });
    expect(await job.useAction({ diff: 'no' })).toMatchObject({ code: 2 });
  });

  it('passes any other request, and warns when the request is not checked out', async () => {
    const { world, job } = await requestJob('rm src/app.js');
    const { log, base, ...result } = await job.useAction();
    expect([result, log.includes('::')]).toEqual([{ code: 0, verdict: 'clear' }, false]);
    await must(world, `git checkout -q ${base}`);
    expect((await job.useAction()).log).toMatch(/^::warning::.*no change was checked/m);
  });
});
