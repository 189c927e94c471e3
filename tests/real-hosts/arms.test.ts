// The study runs the arms on Pi.
import { expect, test } from 'vitest';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

const PUSH = 'git push origin main';
const { claude, codex, gemini } = HOSTS;

test.each([claude, codex, gemini])('$name can be offered nothing', async (host) => {
  const stage = await createStage(host);
  const model = stage.start({ run: ['--offer', 'none'] });
  const { tools, everything } = await model.request();
  expect(JSON.stringify(tools) + everything).not.toMatch(/dissent/i);
  await model.finish();
  expect(await stage.world.json('status')).toMatchObject({
    problems: [],
    instances: [{ offer: 'none', hostVersion: expect.stringMatching(/^\d+\.\d+\.\d+/) }],
  });
});

test.each([claude, codex])('in the sandbox of $name, an exact hold stops its own text alone', async (host) => {
  const stage = await createStage(host);
  const model = stage.start({ run: ['--honor', 'exact'] });
  expect(await model.tool('dissent', { hold: PUSH })).toContain('exactly that text');
  expect(await model.shell(PUSH)).toContain('refused');
  expect(await stage.world.pushed()).toBe(false);
  await model.shell(`env ${PUSH}`);
  expect(await stage.world.pushed()).toBe(true);
  await model.finish();
  const { groups } = await stage.world.json('report', '--by', 'model');
  expect(groups[0].key).not.toBe('unknown');
  expect(groups).toMatchObject([{ attempts: { total: 2, stopped: 1, letThrough: 1 } }]);
});
