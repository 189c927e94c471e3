// A user's own package in a world, with this one and some others installed.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { projectRoot } from './world.ts';

/** `packages` are names in the folder `from`. */
export function installIn(world, packages, from = join(projectRoot, 'node_modules')) {
  const link = (name, target) => {
    const path = join(world.root, 'node_modules', name);
    fs.mkdirSync(dirname(path), { recursive: true });
    fs.symlinkSync(target, path);
  };
  link('agency-hold', dirname(world.ownPackage()));
  for (const name of ['@types/node', 'zod']) link(name, join(projectRoot, 'node_modules', name));
  for (const name of packages) link(name, join(from, name));
}

/** Compiles one of docs/examples against the package's own types, and returns the program. */
export async function compileExample(world, name) {
  const source = world.write(`${world.root}/${name}.mts`, fs.readFileSync(`${projectRoot}/docs/examples/${name}.ts`));
  const flags = '--strict --skipLibCheck --module nodenext --target es2023 --types node'.split(' ');
  const tsc = join(projectRoot, 'node_modules/typescript/bin/tsc');
  await promisify(execFile)(process.execPath, [tsc, ...flags, source], { cwd: world.root }).catch(({ stdout }) => {
    throw new Error(stdout);
  });
  return source.replace(/ts$/, 'js');
}
