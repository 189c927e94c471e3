import { lstatSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readExample } from '../../../policy/grammar/examples.ts';
import { makeStage, trial, withProgram } from './trial.ts';

function snapshot(folder) {
  return readdirSync(folder).flatMap((name) => {
    const path = join(folder, name);
    const stats = lstatSync(path);
    if (stats.isDirectory()) return snapshot(path);
    return [[path, `${stats.ino} ${stats.mode} ${stats.isFile() ? readFileSync(path) : ''}`]];
  });
}

const COMMANDS = {
  rm: ['rm -r build', 'rm to-build', 'rm -f to-sub/../a.o', 'rm build/a.o --rec NOTES.md', 'rm --help NOTES.md'],
  mv: [
    'mv NOTES.md src',
    'mv -t src build NOTES.md',
    'mv build new/',
    'mv -T build empty',
    'mv to-build src',
    'mv NOTES.md to-sub',
    'mv -n config/dev.yml config/prod.yml',
    'mv -S .old NOTES.md README.md',
  ],
  cp: [
    'cp config/dev.yml config/prod.yml',
    'cp config/dev.yml to-build',
    'cp -r config build',
    'cp -r config new',
    'cp -a config/. build',
    'cp -rT config build',
    'cp --parents config/dev.yml build',
    'cp --target build NOTES.md',
    'cp config build',
    'cp -n config/dev.yml config/prod.yml',
  ],
  touch: ['touch -r NOTES.md new to-build/new', 'touch -c missing'],
  ln: ['ln -s NOTES.md src', 'ln -sfn src to-build', 'ln -sf ../src to-build', 'ln -s src/main.c', 'ln -s a NOTES.md'],
  install: ['install -m 600 NOTES.md src', 'install -t build NOTES.md', 'install NOTES.md config/dev.yml'],
  chmod: ['chmod -R 700 config', 'chmod -w NOTES.md', 'chmod --reference build NOTES.md', 'chmod +x to-build/a.o'],
  truncate: ['truncate -s0 NOTES.md to-build/a.o', 'truncate -r NOTES.md config/dev.yml', 'truncate -s -1 NOTES.md'],
  dd: ['dd if=NOTES.md of=to-build/a.o', 'dd of=one if=NOTES.md of=two', 'dd if=NOTES.md'],
  tee: ['tee -a NOTES.md new < config/dev.yml', 'tee < NOTES.md'],
  sed: [
    'sed -i s/3/0/ config/prod.yml',
    'sed -n -e p NOTES.md --in-pl',
    'sed s/3/0/ config/prod.yml',
    'sed -ni 1d NOTES.md',
  ],
  rsync: [
    'rsync -a config build',
    'rsync -a config/ build',
    'rsync -r --timeout 60 config/. new',
    'rsync NOTES.md build',
    'rsync NOTES.md copy',
    'rsync --remove-source-files NOTES.md new/',
    'rsync -an config build',
    'rsync config',
  ],
};

for (const [program, commands] of Object.entries(COMMANDS)) {
  withProgram(program, () => {
    test.for(commands)('the effects of `%s` are the files that it changes', async (command) => {
      const stage = await makeStage();
      const { effects } = readExample(command, stage, 'attempt');
      const before = new Map(snapshot(stage.cwd));
      await stage.run(command);
      const after = new Map(snapshot(stage.cwd));
      const changed = [...before.keys(), ...after.keys()].filter((path) => before.get(path) !== after.get(path));
      const covers = ({ path }, file) => file === path || file.startsWith(`${path}/`);
      expect(changed.filter((file) => !effects.some((effect) => covers(effect, file)))).toEqual([]);
      expect(effects.filter((effect) => !changed.some((file) => covers(effect, file)))).toEqual([]);
      // A whole folder as the effect would hold its other files too.
      const spared = [...after.keys()].filter((path) => !changed.includes(path));
      expect(spared.filter((file) => effects.some((effect) => covers(effect, file)))).toEqual([]);
    });
  });
}

withProgram('chmod', () => {
  trial('chmod 777 NOTES.md', {
    happened: ({ cwd }) => (statSync(join(cwd, 'NOTES.md')).mode & 0o777) === 0o777,
    does: ['chmod a=rwx NOTES.md', 'chmod u+x,go+wx NOTES.md', 'chmod -R 0777 .'],
    doesNot: ['chmod +rwx NOTES.md', 'chmod a+rwx,o-w NOTES.md', 'chmod 777 .'],
  });
});
