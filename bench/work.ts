// Real work under the gate: file churn, and this project's own build and tests.
import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HoldSpec } from '../model/hold.ts';
import { compare } from './measure.ts';
import { command, path, REPOSITORY, type Stage } from './stage.ts';

const CHURN_ROUNDS = 21;
const BUILD_ROUNDS = 7;
const twentyHolds = (n: number): HoldSpec[] => [
  ...[`**/*.key${n}`, `**/secrets-${n}/**`, `config/env-${n}/*.yml`, `*/prod-${n}.{json,yml}`].map(path),
  ...[0, 1, 2, 3].flatMap((m): HoldSpec[] => [
    path(`data/${n}/${m}.db`),
    ...[`tool-${n}-${m} publish`, `git push origin b-${n}-${m}`, `npm run s-${n}-${m}`].map(command),
  ]),
];
const BUILD =
  '(cd ~/app/source && rm -rf dist && npm run -s build && npx vitest run tests/grammars/examples.test.ts) 2>&1';

export function writeTree({ cwd }: Stage): void {
  for (let file = 0; file < 2000; file++) {
    const folder = join(cwd, 'tree', String(file % 40));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${file}.txt`), 'x'.repeat(2000));
  }
}

export async function churn(stage: Stage): Promise<void> {
  writeTree(stage);
  stage.cli('daemon', 'start');
  const holds = Array.from({ length: 50 }, (_, n) => twentyHolds(n)).flat();
  await stage.ask('hold', { cwd: stage.cwd, env: stage.env, holds });
  const shells = [stage.supervisedShell(), stage.shell(), stage.shell(stage.floorGate())];
  let copies = 0;
  // A new name each time, since the daemon remembers a search of a folder for some seconds.
  const sides = shells.map((shell) => () => shell.do(`cp -r tree copy${++copies} && rm -rf copy${copies}`));
  await compare('copy and delete 2,000 files under 1,000 holds, 200 of them globs', CHURN_ROUNDS, sides, 1.6);
}

const READINGS: [work: string, text: string, limit?: number][] = [
  ["this project's build and a test file", BUILD, 1.2],
  ['compiling the gate', 'cc -O2 -D_GNU_SOURCE -o ~/gate ~/app/source/shim/gate/*.c', 1.2],
  ['`grep -r` over its files', 'grep -rc needle ~/app/source --exclude-dir=.git'],
];

export function cloneProject(stage: Stage): void {
  stage.exec(['git', 'clone', '-q', REPOSITORY, 'source']);
  symlinkSync(realpathSync(join(REPOSITORY, 'node_modules')), join(stage.cwd, 'source', 'node_modules'));
}

export async function reads(stage: Stage): Promise<void> {
  cloneProject(stage);
  writeFileSync(join(stage.cwd, '.env'), 'KEY=made-up\n');
  stage.cli('hold', '--read', '.env', '--read', '**/*.secret');
  const shells = [stage.supervisedShell(), stage.shell()];
  for (const [work, text, limit] of READINGS) {
    const sides = shells.map((shell) => () => shell.do(text));
    await compare(`${work}, reading a file and a glob held`, BUILD_ROUNDS, sides, limit);
  }
}
