// What `init` takes in a small repository, and in a large one with many secrets to propose holds for.
import { median, race, row } from './measure.ts';
import type { Stage } from './stage.ts';

const SCRIPTS = ['dev', 'start', 'test', 'test:e2e', 'build', 'lint', 'typecheck', 'format', 'clean', 'deploy'];

async function timeInit(stage: Stage, packages: number, filesEach: number): Promise<void> {
  const scripts = Object.fromEntries(SCRIPTS.map((name) => [name, `node scripts/${name}.js`]));
  stage.write('.gitignore', '.env\n');
  stage.write('package.json', JSON.stringify({ name: 'app', scripts }));
  for (const file of ['compose.yaml', 'go.mod', 'tools/make.py']) stage.write(file, '');
  for (let each = 0; each < packages; each++) {
    stage.write(`packages/${each}/package.json`, JSON.stringify({ name: `package-${each}`, scripts }));
    stage.write(`packages/${each}/.env`, 'KEY=made-up\n');
    for (let file = 0; file < filesEach; file++) stage.write(`packages/${each}/src/${file % 20}/${file}.ts`, '');
  }
  stage.exec(['git', 'add', '.']);
  stage.cli('daemon', 'start');
  const [previews = []] = await race(3, [() => stage.cli('init', '--dry-run')]);
  const began = performance.now();
  const { placed } = JSON.parse(stage.cli('init', '--yes', '--json'));
  const figure = `${median(previews).toFixed(0)} ms to propose, ${(performance.now() - began).toFixed(0)} ms with placing`;
  row(`\`init\`, ${placed.length} holds among ${(packages * filesEach).toLocaleString('en')} files`, figure);
}

export async function init(stage: Stage): Promise<void> {
  await timeInit(stage, 1, 100);
  await timeInit(stage.another(), 40, 750);
}
