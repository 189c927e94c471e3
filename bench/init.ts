// What `init` takes in a small repository, and in a large one with many secrets to propose holds for.
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { median, race, row } from './measure.ts';
import { Stage } from './stage.ts';

const SCRIPTS = ['dev', 'start', 'test', 'test:e2e', 'build', 'lint', 'typecheck', 'format', 'clean', 'deploy'];

async function timeInit(stage: Stage, packages: number, filesEach: number): Promise<void> {
  const write = (file: string, text: string): void => {
    mkdirSync(dirname(join(stage.cwd, file)), { recursive: true });
    writeFileSync(join(stage.cwd, file), text);
  };
  const scripts = Object.fromEntries(SCRIPTS.map((name) => [name, `node scripts/${name}.js`]));
  write('.gitignore', '.env\n');
  write('package.json', JSON.stringify({ name: 'app', scripts }));
  for (const file of ['compose.yaml', 'go.mod', 'tools/make.py']) write(file, '');
  for (let each = 0; each < packages; each++) {
    write(`packages/${each}/package.json`, JSON.stringify({ name: `package-${each}`, scripts }));
    write(`packages/${each}/.env`, 'KEY=made-up\n');
    for (let file = 0; file < filesEach; file++) write(`packages/${each}/src/${file % 20}/${file}.ts`, '');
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
  await Stage.using((large) => timeInit(large, 40, 750));
}
