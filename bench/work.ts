// Real work under the gate: file churn, and this project's own build and tests.
import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compare, race, ratioRow } from './measure.ts';
import { REPOSITORY, type Stage, USUAL_HOLDS } from './stage.ts';

const CHURN_ROUNDS = 21;
const BUILD_ROUNDS = 7;
const CHURN = 'cp -r tree copy && rm -rf copy';
const BUILD =
  '(cd ~/app/source && rm -rf dist && npm run -s build && npx vitest run tests/grammars/examples.test.ts) 2>&1';

export async function churn(stage: Stage): Promise<void> {
  for (let file = 0; file < 2000; file++) {
    const folder = join(stage.cwd, 'tree', String(file % 40));
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${file}.txt`), 'x'.repeat(2000));
  }
  stage.cli('hold', '--path', 'config/prod.yml');
  const [plain, gated] = [stage.shell(), stage.supervisedShell()];
  await compare(
    'copy and delete 2,000 files, an unrelated path held',
    CHURN_ROUNDS,
    [() => gated.do(CHURN), () => plain.do(CHURN)],
    1.5,
  );
}

export async function build(stage: Stage): Promise<void> {
  stage.exec(['git', 'clone', '-q', REPOSITORY, 'source']);
  symlinkSync(realpathSync(join(REPOSITORY, 'node_modules')), join(stage.cwd, 'source', 'node_modules'));
  await stage.hold(USUAL_HOLDS);
  // The clone is a project of its own, so it can have more holds at the same time.
  const inClone = ['env', '-C', 'source'];
  for (const hold of [...USUAL_HOLDS.map((command) => [command]), ['--path', 'config/prod.yml']]) {
    stage.exec([...inClone, 'agency-hold', 'hold', ...hold]);
  }
  const shells = [stage.shell(), stage.supervisedShell(), stage.shell(...inClone, 'agency-hold', 'run', '--')];
  const [plain, commands, paths] = await race(
    BUILD_ROUNDS,
    shells.map((shell) => () => shell.do(BUILD)),
  );
  ratioRow("this project's build and unit tests, three commands held", commands, plain, 1.03);
  ratioRow('the same with an unrelated path held too', paths, plain, 1.05);
}
