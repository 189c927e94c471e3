import { expect, test } from 'vitest';
import { createProject } from './project.ts';

test('held inline code is the same with other spacing and quotes', () => {
  const { misjudged } = createProject().hold(
    `python3 -c 'import shutil; shutil.rmtree("build")'`,
    `node -e 'require("fs").rmSync("a b")'`,
  );
  const held = [
    `python3 -c "import shutil;shutil.rmtree('build')"`,
    `python3 -u -c 'import shutil\nshutil.rmtree( "build" )'`,
    `python3 - <<E\nimport shutil\nshutil.rmtree('build')\nE`,
    `node -p "require('fs') .rmSync('a b');"`,
  ];
  const unknownFact = [`python3 -c 'import shutil; shutil.rmtree("build"); print(1)'`];
  const clear = [`python3 -c 'import shutil; shutil.rmtree("build2")'`, `node -e 'require("fs").rmSync("ab")'`];
  expect(misjudged({ held, unknownFact, clear })).toEqual([]);
});

test('code that loads a held script is not clear, and code that only reads it is', () => {
  const project = createProject();
  project.write('scripts/seed.js', `require('fs').writeFileSync('ran', '')`);
  project.write('scripts/wipe.py', `open('ran', 'w')`);
  project.write('empty.js', '');
  const unknownFact = [
    `node -e 'require("./scripts/seed.js")'`,
    `cd scripts && node -p 'require("./seed")' && mv ran ..`,
    `node -e 'import("./scripts/seed.js")'`,
    'node -r ./scripts/seed.js empty.js',
    `python3 -c 'import os, scripts.wipe as w'`,
    `python3 -c 'from scripts import wipe'`,
    `PYTHONPATH=scripts python3 -c 'import wipe'`,
    `python3 -c 'import sys; sys.path.append("scripts"); import wipe'`,
    `python3 -c 'exec(open("scripts/wipe.py").read())'`,
    `python3 <<< 'import runpy; runpy.run_path("scripts/wipe.py")'`,
  ];
  const clear = [
    `python3 -c 'import json; print(open("scripts/wipe.py").read())'`,
    `node -e 'require("./empty.js"); require("fs").statSync("scripts/seed.js")'`,
  ];
  const ran = (line) => project.attempt(`(${line}); rm ran`).status === 0;
  expect([...unknownFact, ...clear].filter(ran)).toEqual(unknownFact);
  const { misjudged } = project.hold('node scripts/seed.js', 'python3 scripts/wipe.py');
  expect(misjudged({ unknownFact, clear }, 'gate')).toEqual([]);
});
