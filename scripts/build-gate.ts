import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';

export async function buildGate(root: string, dist: string): Promise<void> {
  const folder = join(root, 'shim', 'gate');
  const sources = readdirSync(folder)
    .filter((name) => name.endsWith('.c'))
    .map((name) => join(folder, name));
  if (sources.length === 0) return;
  const output = join(dist, `gate-${process.arch}`);
  await promisify(execFile)('cc', ['-O2', '-Wall', '-Wextra', '-Werror', '-o', output, ...sources]);
}
