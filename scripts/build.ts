import { chmodSync, copyFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { buildGate } from './build-gate.ts';
import { bundleAll } from './bundle.ts';

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');

mkdirSync(dist, { recursive: true });
await Promise.all([bundleAll(root, dist), buildGate(root, dist)]);
for (const name of ['tree-sitter-bash', 'web-tree-sitter']) {
  copyFileSync(join(root, 'node_modules', name, `${name}.wasm`), join(dist, `${name}.wasm`));
}
copyFileSync(join(root, 'cli', 'ci', 'agency-hold-shell.sh'), join(dist, 'agency-hold-shell'));
for (const name of ['agency-hold.cjs', 'agency-hold-shell']) chmodSync(join(dist, name), 0o755);
