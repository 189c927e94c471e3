// What the gate itself costs, against a scripted daemon: execs, file churn and freezing.
import { execFile } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { gateBinary } from '../daemon/paths.ts';
import { ScriptedGate } from '../tests/gate/scripted-gate.ts';

const ROUNDS = 11;
const FREEZES = 200;
const EXECS = 'for ((i = 0; i < 1000; i++)); do /bin/true; done';
const CHURN = 'cp -r tree copy; rm -rf copy';

const cwd = mkdtempSync(join(tmpdir(), 'ah-bench-'));
const env = { PATH: '/usr/bin:/bin' };
const wanted = process.argv[2] ?? '';

function underGate(line: string, policy: string[]): ScriptedGate {
  const argv = ['/bin/bash', '--norc', '-c', line];
  const gate = process.env.TEST_GATE ?? gateBinary();
  return new ScriptedGate({ gate, home: join(cwd, 'state'), cwd, env, argv, policy, judge: () => ['allow', 'cache'] });
}

const middle = (values: number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;

async function compare(name: string, work: string, policy: string[]): Promise<void> {
  if (!name.includes(wanted)) return;
  const line = `TIMEFORMAT=%R; time { ${work}; }`;
  const [ratios, seconds]: [number[], number[]] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    const bare = Number((await promisify(execFile)('/bin/bash', ['--norc', '-c', line], { cwd, env })).stderr);
    ratios.push(Number((await underGate(line, policy).done).stderr) / bare);
    seconds.push(bare);
  }
  console.log(`${name}: ${middle(ratios).toFixed(2)}× (unsupervised ${middle(seconds)} s)`);
}

async function freezing(name: string, line: string): Promise<void> {
  if (!name.includes(wanted)) return;
  const gate = underGate(`: >log; ${line} echo ready; wait`, ['exec=alone']);
  while (!gate.output.stdout) await sleep(10);
  const logSize = (): number => statSync(join(cwd, 'log')).size;
  const times: number[] = [];
  let lateWrites = 0;
  for (let round = 0; round < FREEZES; round++) {
    const began = performance.now();
    await gate.request('freeze');
    times.push(performance.now() - began);
    const size = logSize();
    await sleep(10);
    if (logSize() !== size) lateWrites++;
    await gate.request('thaw');
    await sleep(5);
  }
  gate.send('end');
  await gate.done;
  const spread = `median ${middle(times).toFixed(1)} ms, slowest ${Math.max(...times).toFixed(1)} ms`;
  console.log(`${name}: ${spread}; a write followed ${lateWrites} of ${FREEZES}`);
}

try {
  for (let file = 0; file < 2000; file++) {
    const folder = join(cwd, 'tree', `folder-${file % 40}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `file-${file}`), 'x'.repeat(2000));
  }
  const unrelated = Array.from({ length: 1000 }, (_, index) => `path=${cwd}/held/${index}`);
  await compare('1,000 execs, nothing held', EXECS, ['exec=alone']);
  await compare('1,000 execs, cached', EXECS, ['exec=cached']);
  await compare('churn of 2,000 files, 1 path held', CHURN, ['exec=cached', ...unrelated.slice(0, 1)]);
  await compare('churn of 2,000 files, 1,000 paths held', CHURN, ['exec=cached', ...unrelated]);
  await freezing('freezing 100 sleepers', 'for i in {1..100}; do sleep 600 & done;');
  const writer = 'while ((SECONDS < 600)); do /bin/echo >>log; done';
  await freezing('freezing 50 loops that fork and write', `for i in {1..50}; do setsid bash -c '${writer}' & done;`);
} finally {
  rmSync(cwd, { recursive: true, force: true });
}
