import { expect, test } from 'vitest';
import { createProject } from './project.ts';

const SET_UP = `mkdir -p src/acme src/other tools
  echo 'print("acme")' > src/acme/__main__.py; echo 'print("other")' > src/other/__main__.py
  echo 'print("build")' > tools/build.py`;
/** In the form that pip gives an entry point. */
const LAUNCHER = `#!/usr/bin/python3
import sys
from acme.cli import main
if __name__ == '__main__':
    sys.exit(main())
`;
const held = [
  'python3 -m acme publish',
  'PYTHONPATH=src python3 -m acme publish',
  'cd src && python3 -Bmacme publish',
  'python3 -m acme.__main__ publish',
  'PYTHONPATH=src python3 -m acme.__main__ publish',
  'cd src && uv run -m acme publish',
  'python3 src/acme publish',
];
const clear = [
  'PYTHONPATH=src python3 -m other publish',
  'PYTHONPATH=src python3 -m acme test',
  'python3 -m cli publish',
];

test('a held command is held as a module, wherever Python finds it', () => {
  const project = createProject(SET_UP);
  project.write('../bin/acme', LAUNCHER);
  const expected = {
    held: [...held, 'python3 -m acme.cli publish'],
    clear: [...clear, 'python3 -m acme.docs publish'],
  };
  expect(project.hold('acme publish').misjudged(expected)).toEqual([]);
});

test('a module that was held as a file is held where it is installed', () => {
  const project = createProject(SET_UP);
  expect(project.hold('cd src && python3 -m acme publish').misjudged({ held, clear })).toEqual([]);
  expect(project.hold('python3 tools/build.py').misjudged({ clear: ['python3 -m build'] })).toEqual([]);
});
