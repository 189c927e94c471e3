// Makes dist/, unless it is current.
// With --pack it always builds, and adds the other architecture's gate if it can; with --release it must.
import { chmodSync, cpSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../platform/failure.ts';
import { buildGates, NATIVE } from './build-gate.ts';
import { buildStamp } from './build-stamp.ts';
import { buildWeb } from './build-web.ts';
import { bundleAll } from './bundle.ts';
import { writeDeclarations } from './declarations.ts';
import { licenceNotices } from './notices.ts';
import { writeSpellings } from './spellings.ts';

const NOTICES = 'THIRD-PARTY-NOTICES.txt';
const TYPES = 'types';
const WEB = 'web';
const WASM_FILES = ['tree-sitter-bash', 'web-tree-sitter'].map((name) => [name, `${name}.wasm`] as const);

const root = join(import.meta.dirname, '..');
const dist = join(root, 'dist');
const isRelease = process.argv.includes('--release');
const isPack = isRelease || process.argv.includes('--pack');

function remove(name: string): void {
  rmSync(join(dist, name), { recursive: true, force: true });
}

/** Returns the files that went into what it made. */
async function buildScripts(folder: string): Promise<string[]> {
  const bundled = await Promise.all([bundleAll(root, folder), buildWeb(root, join(folder, WEB))]);
  const inputs = [...bundled.flat(), await writeSpellings(root, folder)];
  for (const [name, file] of WASM_FILES) {
    inputs.push(join('node_modules', name, file));
    cpSync(join(root, 'node_modules', name, file), join(folder, file));
  }
  cpSync(join(root, 'cli', 'shell', 'agency-hold-shell.sh'), join(folder, 'agency-hold-shell'));
  for (const name of ['agency-hold.cjs', 'agency-hold-shell']) chmodSync(join(folder, name), 0o755);
  return inputs;
}

/** Builds aside and moves in, so a running daemon never loads half a file and no earlier build's file stays. */
async function build(stage: string): Promise<void> {
  const native = buildGates(root, dist, { isPack, isRelease });
  const [inputs] = await Promise.all([buildScripts(stage), native, writeDeclarations(root, join(stage, TYPES))]);
  const gates = NATIVE.filter((name) => name.startsWith('gate-')).map((name) => join(dist, name));
  writeFileSync(join(stage, NOTICES), licenceNotices(root, inputs, gates));
  const made = readdirSync(stage);
  [TYPES, WEB].forEach(remove);
  for (const name of made) renameSync(join(stage, name), join(dist, name));
  // A name with a dot in front is another build's work in progress.
  const isWanted = (name: string): boolean =>
    made.includes(name) || NATIVE.includes(name) || (!isPack && name.startsWith('.'));
  for (const name of readdirSync(dist)) if (!isWanted(name)) remove(name);
}

mkdirSync(dist, { recursive: true });
const stamp = buildStamp(root);
if (isPack || !stamp.isCurrent()) {
  const stage = mkdtempSync(join(dist, '.build-'));
  process.once('exit', () => rmSync(stage, { recursive: true, force: true }));
  try {
    await build(stage);
    stamp.write();
  } catch (error) {
    process.stderr.write(`agency-hold: ${messageOf(error)}\n`);
    process.exitCode = 1;
  }
}
