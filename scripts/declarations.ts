// Writes the library's type declarations: those of its entry files and of what they refer to, and no others.
import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { LIBRARIES } from './bundle.ts';

export async function writeDeclarations(root: string, folder: string): Promise<void> {
  const all = mkdtempSync(`${folder}-`);
  const compilerOptions = {
    noEmit: false,
    declaration: true,
    emitDeclarationOnly: true,
    noCheck: true,
    rootDir: root,
    outDir: all,
  };
  const config = {
    extends: join(root, 'tsconfig.json'),
    compilerOptions,
    include: [],
    files: LIBRARIES.map((name) => join(root, `${name}.ts`)),
  };
  try {
    writeFileSync(join(all, 'tsconfig.json'), JSON.stringify(config));
    await promisify(execFile)(process.execPath, [join(root, 'node_modules/typescript/bin/tsc'), '-p', all]);
    const needed = new Set(LIBRARIES.map((name) => `${name}.d.ts`));
    for (const file of needed) {
      cpSync(join(all, file), join(folder, file));
      for (const [, path] of readFileSync(join(all, file), 'utf8').matchAll(/["'](\.\.?\/[^"']+)\.ts["']/g))
        needed.add(join(dirname(file), `${path}.d.ts`));
    }
  } finally {
    rmSync(all, { recursive: true, force: true });
  }
}
