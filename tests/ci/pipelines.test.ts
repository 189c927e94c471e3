import { describe, expect, it } from 'vitest';
import { unprivileged } from '../support/world.ts';
import { createJob, readYaml } from './runner.ts';
import { commitAll, entry, FILE, fileOf, must, PUSH, teammate, worldHolding } from './support.ts';

const SHELL = 'agency-hold shell {0}';
const HELD = 'touch deployed';

/** A runner's shallow checkout of a request that drops the hold which main has. */
async function requestCheckout() {
  const upstream = await worldHolding(unprivileged);
  upstream.write(FILE, fileOf(entry('a', HELD)));
  upstream.write('scripts/deploy.sh', `echo start\n${HELD}\n`);
  upstream.write('package.json', '{}');
  upstream.write('package-lock.json', '{"lockfileVersion": 3, "packages": {}}');
  await commitAll(upstream);
  const base = (await must(upstream, 'git rev-parse HEAD')).trim();
  await must(upstream, `git checkout -qb request; git rm -q ${FILE}; git commit -qm drop`);
  return { upstream, base, world: await teammate(unprivileged, upstream, '--depth 1') };
}

describe('the GitHub Action', () => {
  it("applies the target branch's holds to its inputs and to later steps", async () => {
    const { world, base } = await requestCheckout();
    const job = createJob(world, { baseRef: 'main', event: { pull_request: { base: { sha: base } } } });
    expect(await job.useAction({ files: 'README.md\n scripts/deploy.sh \n' })).toMatchObject({
      code: 1,
      verdict: 'held',
      base,
      log: expect.stringMatching(/^::error file=scripts\/deploy.sh,line=2,col=1,/m),
    });
    expect(await job.step({ shell: SHELL, run: 'bash scripts/deploy.sh' })).toMatchObject({ code: 77, stdout: '' });
    expect(await job.step({ shell: SHELL, run: 'echo "a=1" >>"$GITHUB_OUTPUT"' })).toMatchObject({
      code: 0,
      outputs: { a: '1' },
    });
    expect(world.read('deployed')).toBeUndefined();
  });
});

describe('the GitHub Action', () => {
  it('lets the same step run where there is no base and no hold', async () => {
    const { world } = await requestCheckout(unprivileged);
    const job = createJob(world);
    expect(await job.useAction({ command: HELD })).toMatchObject({ code: 0, verdict: 'clear', base: '' });
    expect(world.read('deployed')).toBeUndefined();
    await job.step({ shell: SHELL, run: 'bash scripts/deploy.sh' });
    expect(world.read('deployed')).toBe('');
  });

  it("says that a fork's request lacks the team's holds", async () => {
    const { world } = await requestCheckout(unprivileged);
    const event = { pull_request: { head: { repo: { full_name: 'stranger/app' } } } };
    const job = createJob(world, { event });
    expect(await job.useAction()).toMatchObject({ code: 0, log: expect.stringMatching(/^::warning::.*a fork/m) });
    event.pull_request = undefined;
    expect((await job.useAction()).log).not.toContain('fork');
  });

  it.each(['a merge queue', 'its input'])('takes the base from %s', async (source) => {
    const { world, base } = await requestCheckout(unprivileged);
    const [event, inputs] =
      source === 'its input' ? [{}, { base: 'origin/main' }] : [{ merge_group: { base_sha: base } }, {}];
    expect(await createJob(world, { event }).useAction({ command: HELD, ...inputs })).toMatchObject({ code: 1, base });
  });

  it('fails on opaque text unless allowed, and on any error', async () => {
    const world = await worldHolding(unprivileged, PUSH);
    const job = createJob(world);
    const command = '$(touch ran; cat tool) push';
    for (const [inputs, expected] of [
      [{ command }, { code: 3, verdict: 'opaque' }],
      [
        { command, 'allow-opaque': 'true' },
        { code: 0, verdict: 'opaque' },
      ],
      [{ 'allow-opaque': 'yes' }, { code: 2 }],
      [{ files: 'missing.sh' }, { code: 2, verdict: '' }],
      [{ base: 'nowhere' }, { code: 2 }],
      [{ 'working-directory': '../home' }, { code: 2, log: expect.stringContaining('actions/checkout') }],
    ]) {
      expect(await job.useAction(inputs), JSON.stringify(inputs)).toMatchObject(expected);
    }
    world.write(FILE, '{');
    expect(await job.useAction()).toMatchObject({ code: 2, log: expect.stringContaining('holds.json:1:2') });
    expect(world.read('ran')).toBeUndefined();
  });
});

it('the GitLab example stops a request that drops a hold, and deploys when nothing is held', async () => {
  const { world, upstream } = await requestCheckout(unprivileged);
  const pipeline = readYaml('docs/examples/gitlab-ci.yml');
  const runJob = (name, env) =>
    world.sh(['set -e', ...pipeline.default.before_script, ...pipeline[name].script].join('\n'), {
      env: { npm_config_offline: 'true', ...env },
    });
  expect([(await runJob('deploy')).code, world.read('deployed')]).toEqual([0, '']);
  const request = { CI_MERGE_REQUEST_TARGET_BRANCH_NAME: 'main', CI_MERGE_REQUEST_PROJECT_URL: upstream.app };
  expect(await runJob('holds', request)).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('deploy.sh:2:1: held'),
  });
});
