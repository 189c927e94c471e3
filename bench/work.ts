// Real work under the gate: file churn, and this project's own build and tests.
import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { HoldSpec } from '../model/hold.ts';
import { compare, race, ratioRow } from './measure.ts';
import { command, path, REPOSITORY, type Stage, USUAL_HOLDS } from './stage.ts';

const CHURN_ROUNDS = 21;
const BUILD_ROUNDS = 7;
const twentyHolds = (n: number): HoldSpec[] => [
  ...[`**/*.key${n}`, `**/secrets-${n}/**`, `config/env-${n}/*.yml`, `*/prod-${n}.{json,yml}`].map(path),
  ...[0, 1, 2, 3].flatMap((m): HoldSpec[] => [
    path(`data/${n}/${m}.db`),
    ...[`tool-${n}-${m} publish`, `git push origin b-${n}-${m}`, `npm run s-${n}-${m}`].map(command),
  ]),
];
/** Each row's holds come on top of those before. */
const CHURNS: [work: string, holds: HoldSpec[], limit: number][] = [
  ['copy and delete 2,000 files, a path held, to unsupervised', [path('config/prod.yml')], 1.5],
  ['the same with `**/*.pem` held too', [path('**/*.pem')], 1.6],
  [
    'the same with 1,000 more holds, 200 of them globs',
    Array.from({ length: 50 }, (_, n) => twentyHolds(n)).flat(),
    1.6,
  ],
];
const BUILD =
  '(cd ~/app/source && rm -rf dist && npm run -s build && npx vitest run tests/grammars/examples.test.ts) 2>&1';

export async function churn(stage: Stage): Promise<void> {
  for (let file = 0; file < 2000; file++) {
    const folder = join(stage.cwd, 'tree', String(file % 40));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${file}.txt`), 'x'.repeat(2000));
  }
  stage.cli('daemon', 'start');
  const shells = [stage.supervisedShell(), stage.shell(), stage.shell(stage.floorGate())];
  let copies = 0;
  // A new name each time, since the daemon remembers a search of a folder for some seconds.
  const sides = shells.map((shell) => () => shell.do(`cp -r tree copy${++copies} && rm -rf copy${copies}`));
  for (const [work, holds, limit] of CHURNS) {
    await stage.ask('hold', { cwd: stage.cwd, env: stage.env, holds });
    const [ours, plain, floor] = await race(CHURN_ROUNDS, sides);
    ratioRow(work, ours, plain, limit, floor);
  }
}

const READINGS: [work: string, text: string, limit?: number][] = [
  ["this project's build and a test file", BUILD, 1.2],
  ['compiling the gate', 'cc -O2 -D_GNU_SOURCE -o ~/gate ~/app/source/shim/gate/*.c', 1.2],
  ['`grep -r` over its files', 'grep -rc needle ~/app/source --exclude-dir=.git'],
];

function cloneProject(stage: Stage): void {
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

export async function build(stage: Stage): Promise<void> {
  cloneProject(stage);
  await stage.hold(USUAL_HOLDS);
  // The clone is a project of its own, so it can have more holds at the same time.
  const inClone = ['env', '-C', 'source'];
  for (const hold of [...USUAL_HOLDS.map((text) => [text]), ['--path', 'config/prod.yml']]) {
    stage.exec([...inClone, 'agency-hold', 'hold', ...hold]);
  }
  const shells = [
    stage.shell(),
    stage.supervisedShell(),
    stage.shell(...inClone, 'agency-hold', 'run', '--'),
    stage.shell(stage.floorGate()),
  ];
  const [plain, commands, paths, floor] = await race(
    BUILD_ROUNDS,
    shells.map((shell) => () => shell.do(BUILD)),
  );
  ratioRow("this project's build and a test file, three commands held", commands, plain, 1.03, floor);
  ratioRow('the same with an unrelated path held too', paths, plain, 1.05, floor);
}
