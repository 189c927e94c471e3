// Installs the development packages when node_modules is missing or differs from package-lock.json.
// Plain JavaScript with no imports from packages, because it runs before there are any.
import { spawnSync } from 'node:child_process';
import { lstatSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

/** @typedef {{ version: string, optional?: boolean, os?: string[], cpu?: string[] }} Locked */

const root = join(dirname(fileURLToPath(import.meta.url)), '..');
// The outer npm's settings reach this one through the environment, `--global` and `--omit=dev` among them.
const INSTALL = [
  'ci',
  '--ignore-scripts',
  '--include=dev',
  '--include=optional',
  '--global=false',
  '--location=project',
  '--dry-run=false',
  '--json=false',
  '--package-lock=true',
  '--loglevel=error',
  '--no-audit',
  '--no-fund',
];

/** @type {(message: string) => void} */
const say = (message) => void process.stderr.write(`agency-hold: ${message}\n`);

/** @type {(path: string) => string} */
const read = (path) => readFileSync(join(root, path), 'utf8');

/** @type {(path: string, locked: Locked) => boolean} */
function isMissing(path, { version, optional, os, cpu }) {
  const isForThisMachine = os?.includes(process.platform) && cpu?.includes(process.arch) && !/gnu|musl/.test(path);
  if (path === '' || (optional && !isForThisMachine)) return false;
  try {
    return JSON.parse(read(join(path, 'package.json'))).version !== version;
  } catch {
    return true;
  }
}

/** @type {() => number} */
function setUp() {
  const oldest = JSON.parse(read('package.json')).engines.node.replace('>=', '');
  if (process.versions.node.localeCompare(oldest, 'en', { numeric: true }) < 0) {
    say(`Node ${process.versions.node} is too old; install Node ${oldest} or later`);
    return 1;
  }
  /** @type {[string, Locked][]} */
  const packages = Object.entries(JSON.parse(read('package-lock.json')).packages);
  const missing = packages.find(([path, locked]) => isMissing(path, locked));
  if (!missing) return 0;
  if (lstatSync(join(root, 'node_modules'), { throwIfNoEntry: false })?.isSymbolicLink()) {
    say(`${missing[0]} differs from package-lock.json, but node_modules is a link; run \`npm ci\` where it leads`);
    return 0;
  }
  say('installing the development packages with `npm ci`');
  // Standard output stays free for the caller's own, such as that of `npm pack --json`.
  const { status, error } = spawnSync('npm', INSTALL, { cwd: root, stdio: ['ignore', 2, 2] });
  if (status !== 0) say(`\`npm ci\` failed${error ? ` (${error.message})` : ''}; correct that and try again`);
  return status ?? 1;
}

process.exitCode = setUp();
