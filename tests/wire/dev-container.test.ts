// The product inside a real container, with the recipe's `runArgs` and with none. Needs root, podman, runc and catatonit.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { copyInto } from '../support/templates.ts';
import { projectRoot } from '../support/world.ts';
import { dockerDefaults } from './docker-defaults.ts';

const recipe = JSON.parse(fs.readFileSync(join(projectRoot, 'docs/examples/devcontainer.json'), 'utf8'));
const UIDS = { root: 0, node: 1000 };
const FIX = '--cap-add SYS_PTRACE';
const SERVER = `http.createServer((request, response) => {
  fs.appendFileSync('/work/seen', request.url + '\\n');
  response.end();
}).listen(8123, '127.0.0.1', () => fs.writeFileSync('/work/seen', ''))`;
const ATTEMPTS = `
git push -q origin main
(echo changed > README.md)
echo done > free
for path in held free; do python3 /work/post.py $path; done`;
const POST = `import sys, urllib.error, urllib.request
try: print(urllib.request.urlopen('http://127.0.0.1:8123/' + sys.argv[1], b'').status)
except urllib.error.HTTPError as error: print(error.code)
except OSError: print('unconnected')`;

/** Makes a root folder with no programs, and gives the options that lend it this machine's, read-only. */
function makeRoot(root, user) {
  const owner = { uid: UIDS[user], gid: UIDS[user] };
  for (const name of ['etc', 'tmp', 'work']) fs.mkdirSync(join(root, name), { recursive: true });
  for (const name of ['bin', 'lib', 'lib64']) fs.symlinkSync(`usr/${name}`, join(root, name));
  fs.chmodSync(join(root, 'tmp'), 0o1777);
  fs.writeFileSync(join(root, 'etc/passwd'), `${user}:x:${owner.uid}:${owner.gid}::/work/home:/bin/bash\n`);
  fs.chownSync(join(root, 'work'), owner.uid, owner.gid);
  copyInto(join(inject('templates'), 'world'), join(root, 'work'), owner);
  fs.symlinkSync('/package/dist/agency-hold.cjs', join(root, 'work/bin/agency-hold'));
  fs.writeFileSync(join(root, 'work/attempts.sh'), ATTEMPTS);
  fs.writeFileSync(join(root, 'work/post.py'), POST);
  const lent = ['/usr:/usr', `${dirname(process.execPath)}:/node`, `${inject('packageFolder')}:/package`];
  return [...lent.map((folders) => `--volume=${folders}:ro`), '--env=PATH=/work/bin:/node:/usr/bin'];
}

/** A container in an engine of its own. Each command enters it by `exec`, as an editor's terminals do. */
function useContainer(user, runArgs) {
  let folder = '';
  function podman(...args) {
    const engine = [`--root=${folder}/store`, `--runroot=${folder}/run`, `--tmpdir=${folder}/tmp`, '--runtime=runc'];
    const plain = ['--storage-driver=vfs', '--cgroup-manager=cgroupfs', '--events-backend=none'];
    return new Promise((resolve) => {
      execFile('podman', [...engine, ...plain, ...args], (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
    });
  }
  beforeAll(async () => {
    folder = fs.mkdtempSync(join(tmpdir(), 'ah-box-'));
    const root = join(folder, 'root');
    const options = [...makeRoot(root, user), ...dockerDefaults(join(folder, 'seccomp.json')), ...runArgs];
    const small = ['--network=none', '--ulimit=nofile=1024:1024', '--ulimit=nproc=1024:1024'];
    const started = await podman('run', '-d', '--name=box', ...small, ...options, '--rootfs', root, 'sleep', '600');
    expect(started).toMatchObject({ code: 0 });
  });
  afterAll(async () => {
    await podman('rm', '--force', '--time=0', 'box');
    fs.rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  });
  const exec = (...argv) => podman('exec', `--user=${user}`, '--workdir=/work/app', 'box', ...argv);
  return {
    exec,
    restart: () => podman('restart', '--time=0', 'box'),
    sh: (text) => exec('bash', '-ec', text),
    read: (path) => fs.readFileSync(join(folder, 'root/work', path), 'utf8'),
  };
}

describe.each([
  { name: 'the recipe', user: recipe.remoteUser, runArgs: recipe.runArgs, hasWire: true },
  { name: 'the recipe', user: 'root', runArgs: recipe.runArgs, hasWire: true },
  { name: "Docker's defaults", user: 'node', runArgs: [], hasWire: false },
  { name: "Docker's defaults", user: 'root', runArgs: [], hasWire: false },
])('with $name, as $user', ({ user, runArgs, hasWire }) => {
  const { exec, sh, read, restart } = useContainer(user, runArgs);

  test(hasWire ? 'doctor finds nothing to mend' : 'doctor names the missing capability', async () => {
    const { checks } = JSON.parse((await exec('agency-hold', 'doctor', '--json')).stdout);
    const found = Object.fromEntries(checks.map((check) => [check.name, check]));
    expect(found).toMatchObject({
      filter: hasWire ? { status: 'ok' } : { status: 'warning', fix: expect.stringContaining(FIX) },
      terminal: { status: 'ok' },
      daemon: { status: 'ok' },
      refusal: { status: 'ok' },
    });
  });

  test("a push, a write and a library's request happen only when they are not held", async () => {
    exec('node', '-e', SERVER);
    await expect.poll(() => read('seen')).toBe('');
    const held = await sh(`
      agency-hold hold 'git push' --path README.md >&2
      agency-hold hold 'POST http://127.0.0.1:8123/held' >&2
      agency-hold run -- bash ../attempts.sh
      git -C ../remote.git log -1 --format=%s main`);
    expect(held.stdout, held.stderr).toBe(hasWire ? '403\n200\nfirst\n' : 'unconnected\nunconnected\nfirst\n');
    if (!hasWire) expect(held.stderr).toMatch(new RegExp(`pidfd_getfd.*${FIX}`));
    expect(['app/README.md', 'app/free', 'seen'].map(read)).toEqual(['hello\n', 'done\n', hasWire ? '/free\n' : '']);

    const free = await sh(`
      agency-hold release --all >&2
      agency-hold run -- bash ../attempts.sh
      git -C ../remote.git log -1 --format=%s main`);
    expect(free.stdout, free.stderr).toBe('200\n200\nsecond\n');
    expect(read('app/README.md')).toBe('changed\n');
  });

  test('a Pause ends a background job, and a person in another terminal resumes', async () => {
    const job = 'setsid sh -c "while :; do echo x >> log; sleep .02; done" &';
    const script = `${job} until [ -s log ]; do sleep .02; done; agency-hold pause; echo resumed`;
    const agent = exec('agency-hold', 'run', '--', 'bash', '-c', script);
    await expect.poll(() => read('app/log')).not.toBe('');
    await expect.poll(async () => (await sh('agency-hold status --json')).stdout).toMatch(/"state": *"paused"/);
    const before = read('app/log');
    expect(await sh('sleep .2; agency-hold resume')).toMatchObject({ code: 0 });
    const { stdout } = await agent;
    expect(stdout).toMatch(/killed[\s\S]*resumed\n$/i);
    expect(read('app/log')).toBe(before);
  });

  test('a hold outlasts a container that was killed with its daemon', async () => {
    await sh('agency-hold hold --path kept');
    expect(await restart()).toMatchObject({ code: 0 });
    const { stdout, stderr } = await sh(`agency-hold run -- python3 -c 'open("made", "w"); open("kept", "w")' || ls`);
    expect(stdout, stderr).toContain('made');
    expect(stdout).not.toContain('kept');
  });
});
