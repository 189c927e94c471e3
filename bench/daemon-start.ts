// What a long history, or many holds, add to the time from the daemon's spawn to its first answer.
import { rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startDaemon } from '../client/start-daemon.ts';
import { HOLDS_FILE } from '../daemon/holds-file/format.ts';
import type { HoldSpec } from '../model/hold.ts';
import { writeHistory } from './history.ts';
import { atMost, megabytesOf, race, ratioRow, row, timed } from './measure.ts';
import { path, type Stage, specOf, USUAL_HOLDS } from './stage.ts';

const RECORDS = 1_000_000;
const HOLDS = 1000;
const ROUNDS = 7;
const MOST_MEGABYTES = 120;
/** Long enough for the daemon to have read the whole journal in the background. */
const BACKGROUND_READ_MS = 2000;

/** The time to the first verdict. The daemon is left running. */
function start(stage: Stage): Promise<number> {
  return timed(async () => {
    (await startDaemon(stage.home)).destroy();
    await stage.ask('check', { cwd: stage.cwd, env: stage.env, texts: ['git status'], mode: 'check' });
  });
}

/** The times of each stage's starts. */
function timeStarts(stages: Stage[], prepare = (_: Stage): void => {}): Promise<number[][]> {
  const sides = stages.map((stage) => (): Promise<number> => {
    prepare(stage);
    return start(stage).finally(() => stage.cli('daemon', 'stop'));
  });
  return race(ROUNDS, sides, (side) => side());
}

async function compareRestarts(work: string, stage: Stage, limit: number): Promise<void> {
  const [ours, theirs] = await timeStarts([stage, stage.another()]);
  ratioRow(work, ours, theirs, limit);
}

export async function daemonStart(stage: Stage): Promise<void> {
  await writeHistory(stage, RECORDS);
  const first = await start(stage);
  const peak = megabytesOf(stage.daemonPid(), 'VmHWM');
  await stage.hold(USUAL_HOLDS);
  // The snapshot must not depend on a clean exit.
  process.kill(stage.daemonPid(), 'SIGKILL');
  await compareRestarts('daemon start with 1,000,000 records, to an empty start', stage, 1.5);
  await start(stage);
  stage.cli('run', '--', 'true');
  stage.cli('status');
  await sleep(BACKGROUND_READ_MS);
  const megabytes = megabytesOf(stage.daemonPid(), 'VmHWM');
  row('its peak memory, with a `run` and a `status`', `${megabytes} MB`, atMost(MOST_MEGABYTES, ' MB', megabytes));
  row('the one start that makes the snapshot, after an upgrade', `${(first / 1000).toFixed(1)} s, ${peak} MB`);
}

function holdNumber(n: number): HoldSpec {
  const holds = [
    ...[`git push origin release-${n}`, `kubectl delete namespace team-${n}`, `npm publish --tag v${n}`].map(specOf),
    ...[`terraform apply plan-${n}`, `make deploy-${n}`].map(specOf),
    ...[`**/*.key${n}`, `config/**/secret-${n}-*.json`, `data/file-${n}.db`].map(path),
    { kind: 'host', value: `127.0.0.1:${20_000 + n}` },
    { kind: 'tool', value: `mcp__service${n}__delete` },
  ];
  return holds[n % holds.length] as HoldSpec;
}

function writeHolds(stage: Stage, hold: typeof holdNumber): void {
  const holds = Array.from({ length: HOLDS }, (_, n) => ({ id: `hold-${n}`, ...hold(n), by: `dev${n % 100}` }));
  stage.write(HOLDS_FILE, JSON.stringify({ version: 1, holds }, undefined, 2));
}

export async function manyHolds(stage: Stage): Promise<void> {
  const forget = ({ home }: Stage): void => rmSync(home, { recursive: true, force: true });
  writeHolds(stage, holdNumber);
  const plain = stage.another();
  // These are read and journaled like any others, but have no text to work out.
  writeHolds(plain, (n) => ({ kind: 'tool', value: `tool${n}` }));
  const [ours, theirs, floor] = await timeStarts([stage, stage.another(), plain], forget);
  ratioRow('first load of 1,000 holds, 200 of them globs, to an empty start', ours, theirs, 3, floor);
  await compareRestarts('a restart with those holds', stage, 3);
  const { code } = await stage.attempt(['agency-hold', 'check', '--', holdNumber(HOLDS - 10).value]);
  if (code !== 1) throw new Error('the last of the holds does not hold');
}
