import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { changesOf, createRig, execOf, NO_LINGERING, REFUSE, users } from './rig.ts';

const FILL = ': >target/old; : >outside; syscalls setxattr >&2';
const SNAPSHOT = 'find gated/*/target -printf "%p %i %s %m %n %C@\\n"';
const COMPAT_COMPILER = process.arch === 'x64' ? 'i686-linux-gnu-gcc' : 'arm-linux-gnueabihf-gcc';
const canBuildCompat = !spawnSync(COMPAT_COMPILER, ['--version']).error;

function build(rig, compiler) {
  const program = rig.compile('syscalls', { compiler, flags: compiler === 'cc' ? [] : ['-static'] });
  const listed = execFileSync(program, { encoding: 'utf8' }).trim().split('\n');
  return listed.map((line) => ({ family: line.split(' ')[0], name: line.split(' ')[1] }));
}

const refusing = (type) => (frame) => (frame[0] === type ? REFUSE : ['allow']);

describe.each(users)('every trapped call, as $name', (user) => {
  test('O_EMPTYPATH is asked about as a write to the file behind the descriptor', async () => {
    const rig = createRig(user);
    rig.prepare(': >held');
    const program = 'import os; os.open("", os.O_WRONLY | 1 << 26, dir_fd=os.open("held", os.O_RDONLY))';
    const policy = ['exec=alone', `path=${join(rig.app, 'held')}`];
    const gate = rig.start(['/usr/bin/python3', '-c', program], { policy, judge: refusing('file') });
    expect((await gate.done).stderr).toContain('PermissionError');
    expect(changesOf(gate.framesOf('file')[0])).toEqual([['write', join(rig.app, 'held'), expect.any(String)]]);
  });

  describe.each([
    { bits: 64, compiler: 'cc' },
    { bits: 32, compiler: COMPAT_COMPILER },
  ])('from a $bits-bit program', ({ bits, compiler }) => {
    const each = test.skipIf(bits === 32 && !canBuildCompat);
    const casesOf = (rig, isWanted) => {
      const cases = build(rig, compiler).filter(({ family }) => isWanted(family));
      expect(cases.length).toBeGreaterThan(1);
      return cases;
    };

    each('a file call changes nothing when refused, and runs as usual when allowed', async () => {
      const rig = createRig(user);
      const cases = casesOf(rig, (family) => !/exec|request|doubt|connect|signal|filter/.test(family));
      const names = cases.map(({ name }) => name);
      // Each call has a folder of its own for the run without the gate, and one for the runs under it.
      const inEach = (side, line) => `for name in ${names.join(' ')}; do cd ${rig.app}/${side}/$name; ${line}; done`;
      const calls = (side) => inEach(side, 'echo -n "$name "; syscalls $name');
      rig.prepare(`mkdir -p {bare,gated}/{${names}}/target/empty; ${inEach('bare', FILL)}; ${inEach('gated', FILL)}`);
      const usual = rig.bare(calls('bare')).stdout;
      // An older kernel or a plainer file system lacks some of them.
      expect(usual.match(/^\S+(?= (ok|ENOSYS|ENOTSUP)$)/gm), usual).toEqual(names);

      const targetOf = (name) => join(rig.app, 'gated', name, 'target');
      const policy = ['exec=alone', ...names.map((name) => `path=${targetOf(name)}`)];
      const listing = rig.bare(SNAPSHOT).stdout;
      const gate = rig.start(calls('gated'), { policy, judge: refusing('file') });
      expect((await gate.done).stdout).toBe(names.map((name) => `${name} EPERM\n`).join(''));
      expect(rig.bare(SNAPSHOT).stdout).toBe(listing);
      const changes = gate.framesOf('file').flatMap(changesOf);
      for (const { family, name } of cases) {
        const inTarget = changes.filter(([, path]) => path.startsWith(`${targetOf(name)}/`));
        expect(
          inTarget.map(([operation]) => operation),
          name,
        ).toContain(family);
      }
      expect((await rig.run(calls('gated'), { policy })).stdout).toBe(usual);
    });

    each("a request that changes a file's attributes is asked about, and one that reads them is not", async () => {
      const rig = createRig(user);
      const names = casesOf(rig, (family) => family === 'request').map(({ name }) => name);
      rig.prepare(`mkdir -p target/empty; ${FILL}`);
      const policy = ['exec=alone', `path=${join(rig.app, 'target')}`];
      const line = `for name in ${names.join(' ')}; do echo $name $(syscalls $name); done`;
      const gate = rig.start(line, { policy, judge: refusing('file') });
      const changing = names.filter((name) => name !== 'ioctl-reading');
      expect((await gate.done).stdout.match(/\S+(?= EPERM)/g)).toEqual(changing);
      expect(gate.framesOf('file').map((frame) => changesOf(frame)[0][0])).toEqual(changing.map(() => 'mode'));
    });

    each('a call that the gate cannot read is refused where it may concern a held path, and only there', async () => {
      const rig = createRig(user);
      const names = casesOf(rig, (family) => family === 'doubt').map(({ name }) => name);
      rig.prepare(`mkdir -p target/empty; ${FILL}`);
      const line = `for name in ${names.join(' ')}; do echo $name $(syscalls $name); done`;
      const usual = rig.bare(line).stdout;
      expect(usual).toContain('openat-reading ok');
      const under = async (...paths) => {
        const gate = rig.start(line, { policy: ['exec=alone', ...paths.map((path) => `path=${path}`)] });
        return { ...(await gate.done), causes: gate.framesOf('refused').map(([, , cause]) => cause) };
      };
      expect(await under()).toMatchObject({ stdout: usual, causes: [] });
      expect(await under(join(rig.app, 'target/old'))).toMatchObject({
        stdout: names.map((name) => `${name} EPERM\n`).join(''),
        stderr: expect.stringContaining('a flag that this agency-hold does not know'),
        causes: names.map(() => 'unknown-flag'),
      });
      const elsewhere = await under(join(rig.root, 'elsewhere'));
      expect(elsewhere.stdout.split('\n').slice(0, -2)).toEqual(usual.split('\n').slice(0, -2));
      expect(elsewhere.causes, 'a handle may name any file').toHaveLength(1);
    });

    each('an exec is read whole and refused', async () => {
      const rig = createRig(user);
      for (const { name } of casesOf(rig, (family) => family === 'exec')) {
        const gate = rig.start([join(rig.bin, 'syscalls'), name], { policy: ['exec=ask'], judge: refusing('exec') });
        expect((await gate.done).stdout, name).toBe('EPERM\n');
        expect(execOf(gate.framesOf('exec')[0])).toMatchObject({ argv: ['true', 'marker'], environment: [] });
      }
    });

    each('a connection is asked about by address and port', async () => {
      const rig = createRig(user);
      const server = createServer((socket) => socket.destroy());
      await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
      onTestFinished(() => server.close());
      const { port } = server.address();
      for (const { name } of casesOf(rig, (family) => family === 'connect')) {
        const line = `syscalls ${name} ${port}`;
        const gate = rig.start(line, { policy: ['exec=alone', `port=${port}`], judge: refusing('connect') });
        expect((await gate.done).stdout, name).toBe('EPERM\n');
        expect(gate.framesOf('connect')[0].slice(7)).toEqual(['127.0.0.1', String(port), '']);
        const elsewhere = await rig.run(line, { policy: ['exec=alone', 'port=1'], judge: refusing('connect') });
        expect(elsewhere.stdout, name).toMatch(/^(ok|ENOTSUP)\n/);
      }
    });

    each('a signal reaches a child, but not the gate', async () => {
      const rig = createRig(user, NO_LINGERING);
      for (const { name } of casesOf(rig, (family) => family === 'signal')) {
        const gate = rig.start(`syscalls ${name} $PPID; sleep 30 & exec syscalls ${name} $!`);
        expect((await gate.done).stdout, name).toBe('EPERM\nok\n');
        expect(gate.framesOf('refused').map((frame) => frame.slice(2))).toEqual([['signal', String(gate.child.pid)]]);
      }
    });

    each('io_uring is absent, and a process stays readable', async () => {
      const rig = createRig(user);
      build(rig, compiler);
      expect((await rig.run('syscalls io_uring_setup; syscalls prctl')).stdout).toBe('ENOSYS\nok\n');
    });
  });
});

test('the probe program names every call in the table', () => {
  const read = (path) => fs.readFileSync(join(import.meta.dirname, path), 'utf8');
  const trapped = [...read('../../shim/gate/traps.c').matchAll(/TRAP_.*\}, +\/\/ (\w+)$/gm)].map(([, name]) => name);
  const probed = [...read('programs/syscalls.c').matchAll(/(?:CALL|CASE)\("[\w-]+", "?(\w+)/g)].map(([, name]) => name);
  expect(new Set(probed)).toEqual(new Set(trapped));
});
