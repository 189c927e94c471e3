// The work of `npm run bench -- hosts`: each host with and without supervision. It appends its times to a file.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { race, timed } from '../../../bench/measure.ts';
import { USUAL_HOLDS } from '../../../bench/stage.ts';
import { HOSTS } from './hosts.ts';
import { createStage } from './stage.ts';

const LAUNCHES = 2;
const CALLS = 15;

test.for([HOSTS.pi, HOSTS.codex, HOSTS.claude, HOSTS.gemini, HOSTS.opencode])('$name', async (host) => {
  const [ours, theirs] = await Promise.all([createStage(host), createStage({ ...host, needsSetup: false })]);
  for (const command of USUAL_HOLDS) await ours.person('hold', command);
  const starts = [() => ours.start(), () => theirs.start({ prefix: [] })];
  const launches = [[], []];
  const agents = [];
  for (let round = 0; round < LAUNCHES; round++) {
    for (const [side, start] of starts.entries()) {
      await agents[side]?.finish();
      agents[side] = start();
      launches[side].push(await timed(agents[side].request));
    }
  }
  // Gemini CLI takes one call that is repeated for a loop.
  let step = 0;
  const calling = (agent) => async () =>
    expect(await agent.shell(`echo $((${++step} + 7000))`)).toContain(`${step + 7000}`);
  const calls = await race(CALLS, agents.map(calling));
  expect(await agents[0].shell('git push origin main')).toContain('agency-hold');
  await Promise.all(agents.map((agent) => agent.finish()));
  fs.appendFileSync(process.env.AGENCY_HOLD_TEST_TIMES, `${JSON.stringify({ name: host.name, launches, calls })}\n`);
});
