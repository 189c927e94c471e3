// What supervision adds to each real host, at its launch and to each tool call. The rig of the real-host tests plays the model.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { atMost, median, row } from './measure.ts';
import { REPOSITORY, type Stage } from './stage.ts';

type Sides = [ours: number[], theirs: number[]];

const CALL_TARGET_MS = 15;

const figure = (added: number, ours: number, theirs: number): string =>
  `${added.toFixed(0)} ms more (${ours.toFixed(0)} ms, ${theirs.toFixed(0)} ms)`;

export async function hosts(stage: Stage): Promise<void> {
  const file = join(stage.root, 'times.jsonl');
  const { status, stdout, stderr } = spawnSync(process.execPath, ['--import', 'tsx', 'tests/real-hosts/run.ts'], {
    cwd: REPOSITORY,
    env: { ...process.env, AGENCY_HOLD_TEST_TIMES: file },
    encoding: 'utf8',
  });
  if (status !== 0) throw new Error(`${stdout}${stderr}`);
  for (const line of readFileSync(file, 'utf8').trim().split('\n')) {
    const { name, launches, calls }: { name: string; launches: Sides; calls: Sides } = JSON.parse(line);
    const [supervised, alone] = [Math.min(...launches[0]), Math.min(...launches[1])];
    row(`${name}: the quicker of two launches, up to its first request`, figure(supervised - alone, supervised, alone));
    const [ours, theirs] = calls;
    const added = median(ours.map((time, round) => time - (theirs[round] ?? Number.NaN)));
    const target = atMost(CALL_TARGET_MS, ' ms', added);
    row(`${name}: a shell call, with its hooks`, figure(added, median(ours), median(theirs)), target);
  }
}
