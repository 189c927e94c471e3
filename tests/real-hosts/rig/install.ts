// Fresh copies of the pinned hosts, and the Node that Pi needs, in a scratch folder that any user can read.
import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { HOSTS } from '../../../hosts/known-hosts.ts';

const PLATFORM = `linux-${process.arch}`;

const PINNED = Object.fromEntries(HOSTS.map(({ tested }) => [tested.package, tested.version]));

// Install scripts are off, so native programs are taken from their platform packages.
const PROGRAMS = {
  pi: '.bin/pi',
  codex: '.bin/codex',
  gemini: '.bin/gemini',
  claude: `@anthropic-ai/claude-code-${PLATFORM}/claude`,
  opencode: `opencode-${PLATFORM}/bin/opencode`,
};

const pins = createHash('sha256').update(JSON.stringify(PINNED)).digest('hex').slice(0, 8);
const folder = process.env.AGENCY_HOLD_TEST_HOSTS ?? join(tmpdir(), `agency-hold-hosts-${process.getuid()}-${pins}`);
export const hostsBin = join(folder, 'bin');

/** Pi needs Node 22.19. An older Node gets one from conda-forge. */
function nodeForHosts() {
  const [major, minor] = process.versions.node.split('.').map(Number);
  if (major > 22 || (major === 22 && minor >= 19)) return process.execPath;
  const prefix = join(folder, 'node');
  const node = join(prefix, 'bin', 'node');
  const create = ['create', '-qy', '-p', prefix, '-c', 'conda-forge', 'nodejs>=22.19,<23'];
  if (!fs.existsSync(node)) spawnSync('micromamba', create, { stdio: 'inherit' });
  if (!fs.existsSync(node)) throw new Error('Pi needs Node 22.19 or later: run this with one, or install micromamba');
  return node;
}

const CLAUDE_SDK = { '@anthropic-ai/claude-agent-sdk': '0.3.358' };
/** It brings a Claude Code of its own, which is too large to be a devDependency. */
export const claudeSdkModules = join(folder, `claude-agent-sdk-${Object.values(CLAUDE_SDK)}`, 'node_modules');

/** Later releases, which would take the place of the pinned ones in one folder. Each has a `bin` of its own. */
const LATER = {
  opencode: [HOSTS.find(({ name }) => name === 'opencode').alsoTested[0], `@opencode/cli-${PLATFORM}/bin/opencode`],
  pi: [{ package: '@earendil-works/pi-coding-agent', version: '1.11.0' }, PROGRAMS.pi],
};
export const laterBin = (name) => join(folder, `${name}-${LATER[name][0].version}`, 'bin');

function installLater() {
  for (const [name, [release, path]] of Object.entries(LATER)) {
    const bin = laterBin(name);
    if (fs.existsSync(join(bin, name))) continue;
    install(dirname(bin), { [release.package]: release.version });
    fs.mkdirSync(bin, { recursive: true });
    fs.symlinkSync(join(dirname(bin), 'node_modules', path), join(bin, name));
  }
}

function install(prefix, dependencies) {
  fs.mkdirSync(prefix, { recursive: true });
  fs.writeFileSync(join(prefix, 'package.json'), JSON.stringify({ private: true, dependencies }));
  const flags = ['--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  execFileSync('npm', ['install', '--prefix', prefix, ...flags], { cwd: prefix, stdio: 'inherit' });
}

export function installHosts() {
  fs.mkdirSync(folder, { recursive: true, mode: 0o755 });
  if (fs.lstatSync(folder).uid !== process.getuid()) throw new Error(`${folder} belongs to another user; remove it`);
  if (!fs.existsSync(join(claudeSdkModules, '.package-lock.json'))) install(dirname(claudeSdkModules), CLAUDE_SDK);
  installLater();
  if (['node', ...Object.keys(PROGRAMS)].every((name) => fs.existsSync(join(hostsBin, name)))) return;
  install(folder, PINNED);
  fs.rmSync(hostsBin, { recursive: true, force: true });
  fs.mkdirSync(hostsBin);
  fs.symlinkSync(nodeForHosts(), join(hostsBin, 'node'));
  for (const [name, path] of Object.entries(PROGRAMS)) {
    fs.symlinkSync(join(folder, 'node_modules', path), join(hostsBin, name));
  }
}
