// Once for all the tests: the checkout as a repository, the tarball packed from a fresh clone of it, and each Node.
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export const NODES = [20, 22, 24];
const COMPILERS = /(^|-)(cc|c\+\+|c[89]9|cpp|gcc|g\+\+|clang(\+\+)?|tcc|as|ld(\.\w+)?)(-\d+)?$/;
const checkout = join(import.meta.dirname, '..', '..');

const run = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: 'utf8', stdio: 'pipe' }).trim();

/** With what is not committed yet, so that a change can be tried first. */
function snapshot(source) {
  for (const path of run(checkout, 'git', 'ls-files', '-zco', '--exclude-standard').split('\0')) {
    if (path && fs.existsSync(join(checkout, path))) fs.cpSync(join(checkout, path), join(source, path));
  }
  const git = (...args) => run(source, 'git', '-c', 'user.name=dev', '-c', 'user.email=dev@example.invalid', ...args);
  git('init', '-qb', 'main');
  git('add', '-A');
  git('commit', '-qm', 'snapshot', '--no-gpg-sign', '--no-verify');
}

function linkAllButCompilers(folder) {
  fs.mkdirSync(folder);
  for (const name of fs.readdirSync('/usr/bin')) {
    if (!COMPILERS.test(name)) fs.symlinkSync(join('/usr/bin', name), join(folder, name));
  }
}

export default function setUp({ provide }) {
  if (spawnSync('micromamba', ['--version']).error) {
    throw new Error('these tests get Node and actionlint from conda-forge; install micromamba and put it on PATH');
  }
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'ah-install-')));
  const remove = () => fs.rmSync(folder, { recursive: true, force: true });
  const create = (name, ...packages) =>
    run(folder, 'micromamba', 'create', '-qy', '-p', join(folder, name), '-c', 'conda-forge', ...packages);
  try {
    fs.chmodSync(folder, 0o755);
    for (const major of NODES) create(`node${major}`, `nodejs=${major}`);
    create('linters', 'actionlint', 'shellcheck');
    linkAllButCompilers(join(folder, 'no-compiler'));
    snapshot(join(folder, 'source'));
    run(folder, 'git', 'clone', '-q', 'source', 'packed');
    const [{ filename }] = JSON.parse(
      run(join(folder, 'packed'), 'npm', 'pack', '--json', '--pack-destination', folder),
    );
    fs.rmSync(join(folder, 'packed'), { recursive: true });
    provide('stock', {
      folder,
      tarball: join(folder, filename),
      registry: run(folder, 'npm', 'config', 'get', 'registry'),
    });
  } catch (error) {
    remove();
    throw error;
  }
  return remove;
}
