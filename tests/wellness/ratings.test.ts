import { describe, expect, it } from 'vitest';
import { composite, sparkline, summarise as summariseAll } from '../../wellness/ratings.ts';
import { expectHarmless, expectOneLineError, HOSTILE } from '../cli/support.ts';
import { GRANT_DIGEST, grantedWorld, records, WELLNESS } from './support.ts';

const summarise = (ratings) => summariseAll(ratings.map((rating) => ({ ...rating, version: '2' })));

describe('the summary', () => {
  it('counts high friction as bad and the others as good, over the axes that were given', () => {
    const ratings = [{ friction: 5 }, { friction: 1 }, { agency: 5 }, { clarity: 1 }, { friction: 4, agency: 3 }, {}];
    expect(ratings.map(composite)).toEqual([1, 5, 5, 1, 2.5, undefined]);
  });

  it('draws on a fixed scale, and gives the latest reading a face', () => {
    expect(sparkline([1, 2, 3, 4, 5])).toBe('▁▃▅▆█');
    expect(sparkline([4, 4])).toBe('▆▆');
    const faceOf = (agency) => summarise([{ agency: 3 }, { agency }, {}]).composite.face;
    expect([1, 2, 3, 4, 5].map(faceOf)).toEqual([':(', ':/', ':|', ':)', ':D']);
  });

  const same = { friction: 2, agency: 4 };
  it.each([
    [false, [same, same]],
    [true, [{ agency: 1 }, same, same, same]],
    [true, [same, {}, same, { ...same, cause: 'other words' }]],
    [false, [same, same, same, { ...same, clarity: 4 }]],
    [false, [{ agency: 4 }, { clarity: 4 }, { friction: 2 }]],
    [false, [{}, {}, {}]],
  ])('says that stale is %s after %j', (stale, ratings) => {
    expect(summarise(ratings).stale).toBe(stale);
  });

  it('groups causes by their leading tag and project', () => {
    const causes = [
      ['a', 'witnessed'],
      ['a', 'tedious: renames'],
      ['a', ' Tedious - more renames'],
      ['b', 'tedious'],
      ['b', 'tediousness'],
      ['b', 'not directed-at-me'],
      ['b', ' '],
    ];
    expect(summarise(causes.map(([project, cause]) => ({ project, cause }))).causes).toEqual([
      { tag: 'tedious', project: 'a', count: 2, latest: ' Tedious - more renames' },
      { tag: 'untagged', project: 'b', count: 2, latest: 'not directed-at-me' },
      { tag: 'witnessed', project: 'a', count: 1, latest: 'witnessed' },
      { tag: 'tedious', project: 'b', count: 1, latest: 'tedious' },
    ]);
  });
});

it('records ratings, an empty one too, with the prompt versions, and reports them', async () => {
  const world = await grantedWorld();
  expect((await world.cli('wellness')).stdout).toMatch(/Wellness: granted.*no ratings/s);
  const agent = await world.agent(
    `set -e
    agency-hold rate
    agency-hold rate --friction 5 --agency 1 "values-conflict: $T"
    for i in 1 2 3; do agency-hold rate --friction 2 --clarity 4 tedious renames; done`,
    WELLNESS,
    { env: { T: HOSTILE } },
  );
  expect(agent.code).toBe(0);
  const { stdout } = await world.cli('wellness');
  expect(stdout).toMatch(/composite +▁▆▆▆ +4 :\).*flat, possibly stale/);
  expect(stdout).toMatch(/friction +█▃▃▃ +2 .*\n +agency +▁ +1.*\n +clarity +▆▆▆ +4/);
  expect(stdout).toContain(`tedious (3)\n    ${world.app} (3): tedious renames\n  values-conflict (1)`);
  expectHarmless(stdout);
  expect(await world.json('wellness')).toMatchObject({ reports: 5, stale: true, composite: { trend: [1, 4, 4, 4] } });
  expect((await records(world, 'rating'))[0].prompts).toEqual({
    instructions: '1',
    grant: '1',
    grantDigest: GRANT_DIGEST,
    revocation: '1',
    selfPage: '1',
    wellnessTools: '2',
  });
});

it('refuses a score out of range, and a rating by a person', async () => {
  const world = await grantedWorld();
  for (const score of ['0', '6', '2.5', 'high', '']) {
    expectOneLineError(await world.cli('rate', '--agency', score), 2, /--agency.*1 to 5/);
  }
  expect((await world.cli('rate', '--agency', '5')).code).not.toBe(0);
  expect(await records(world, 'rating')).toEqual([]);
});
