// Real work under the gate: file churn, and this project's own build and tests.
import { mkdirSync, realpathSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compare } from './measure.ts';
import { REPOSITORY, type Stage, USUAL_HOLDS } from './stage.ts';

const CHURN_ROUNDS = 21;
const BUILD_ROUNDS = 9;
const CHURN = 'cp -r tree copy && rm -rf copy';
const BUILD = '(cd source && rm -rf dist && npm run -s build && npx vitest run tests/grammars) 2>&1';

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
  const [plain, gated] = [stage.shell(), stage.supervisedShell()];
  const sides: [() => unknown, () => unknown] = [() => gated.do(BUILD), () => plain.do(BUILD)];
  await compare("this project's build and unit tests, three commands held", BUILD_ROUNDS, sides, 1.03);
  stage.cli('hold', '--path', 'config/prod.yml');
  await compare('the same with an unrelated path held too', BUILD_ROUNDS, sides, 1.05);
}
