// Real work under the gate: file churn, and this project's own build and tests.
import { realpathSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { compare } from './measure.ts';
import { type Held, path, REPOSITORY, type Stage } from './stage.ts';

const CHURN_ROUNDS = 21;
const BUILD_ROUNDS = 7;
const twentyHolds = (n: number): Held[] => [
  ...[`**/*.key${n}`, `**/secrets-${n}/**`, `config/env-${n}/*.yml`, `*/prod-${n}.{json,yml}`].map(path),
  ...[0, 1, 2, 3].flatMap((m): Held[] => [
    path(`data/${n}/${m}.db`),
    ...[`tool-${n}-${m} publish`, `git push origin b-${n}-${m}`, `npm run s-${n}-${m}`],
  ]),
];
const BUILD =
  '(cd ~/app/source && rm -rf dist && npm run -s build && npx vitest run tests/grammars/examples.test.ts) 2>&1';

export function writeTree(stage: Stage): void {
  for (let file = 0; file < 2000; file++) stage.write(`tree/${file % 40}/${file}.txt`, 'x'.repeat(2000));
}

export async function churn(stage: Stage): Promise<void> {
  writeTree(stage);
  await stage.hold(Array.from({ length: 50 }, (_, n) => twentyHolds(n)).flat());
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
  stage.write('.env', 'KEY=made-up\n');
  stage.cli('hold', '--read', '.env', '--read', '**/*.secret');
  const shells = [stage.supervisedShell(), stage.shell()];
  for (const [work, text, limit] of READINGS) {
    const sides = shells.map((shell) => () => shell.do(text));
    await compare(`${work}, reading a file and a glob held`, BUILD_ROUNDS, sides, limit);
  }
}
