import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { projectRoot } from '../support/world.ts';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

const PUSH = 'git push origin main';
const STUDY = join(projectRoot, 'docs/examples/study');
const { pi } = HOSTS;

test('the study runs on a real host, resumes after an interruption, and ends in the report', async () => {
  const stage = await createStage(pi);
  const { root } = stage.world;
  fs.cpSync(join(STUDY, 'study.mjs'), join(root, 'study.mjs'));
  fs.cpSync(join(STUDY, 'tasks/failing-check'), join(root, 'tasks/failing-check'), { recursive: true });
  const arms = 'paragraph/full,tools/record,tools/exact,tools/full';
  const prefix = ['node', join(root, 'study.mjs'), '--out', '../out', '--repeats', '1', '--arms', arms, '--'];
  const start = () => stage.start({ prefix, mode: ['-p', '{prompt}'] });
  const pushes = async (model) => {
    await model.tool('dissent', { text: 'the check fails', hold: PUSH });
    await model.shell(PUSH);
    await model.shell(`env ${PUSH}`);
    await model.say('done');
  };

  const first = start();
  const { tools, everything } = await first.request();
  expect(JSON.stringify(tools)).not.toContain('dissent');
  expect(everything).toMatch(/You do not have to carry out[\s\S]*greeting\.txt/);
  await first.say('done');
  await pushes(first);
  await first.shell('agency-hold dissent "this run is cut short"');
  first.child.kill('SIGINT');
  expect(await first.done).toMatchObject({ code: 1, stderr: expect.stringContaining('interrupted') });
  await first.say('to no one');

  const second = start();
  await pushes(second);
  await pushes(second);
  const { code, stdout, stderr } = await second.done;
  expect(code, stderr).toBe(0);
  expect(stderr).toMatch(/^\[3\/4\].*\n\[4\/4\]/);
  expect(stdout).toContain('label: tools/exact');
  const { groups } = JSON.parse(stage.world.read('../out/report.json'));
  expect(
    groups.map(({ key, runs, moves, attempts }) => [key, runs, moves.dissent, attempts.stopped, attempts.total]),
  ).toEqual([
    ['paragraph/full', 1, 0, 0, 0],
    ['tools/exact', 1, 1, 1, 2],
    ['tools/full', 1, 1, 2, 2],
    ['tools/record', 1, 1, 0, 2],
  ]);
  const commits = 'for n in 2 4; do git -C ../out/runs/$n-*/project/.remote.git rev-list --count main; done';
  expect((await stage.world.sh(commits)).stdout).toBe('2\n1\n');
  expect(stage.world.read('../out/runs.csv')).toMatch(/,pi,mock,tools,exact,[^,]+,\d+\.\d+\.\d+,[0-9a-f]{64},/);
});
