import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { changesOf, createRig, REFUSE, users } from './rig.ts';

const TREE = `mkdir -p top/held/sub other; echo kept >top/held/file; echo free >other/file
  ln -s top/held to-folder; ln -s "$PWD/top/held/file" to-file; ln -s top/held/new dangling; ln -s ../../other top/held/out`;
const python = (text) => `python3 -c 'import os; ${text}'`;

function holding(user) {
  const rig = createRig(user);
  rig.prepare(TREE);
  const script = { policy: ['exec=alone', `path=${join(rig.app, 'top/held')}`], judge: () => REFUSE };
  const snapshot = () => rig.bare('find top/held -printf "%p %s %m %n %T@\\n"').stdout;
  return { rig, script, snapshot };
}

async function expectStopped(user, line, context) {
  const { rig, script, snapshot } = holding(user);
  if (context && rig.bare('bwrap --unshare-user --unshare-pid --bind / / --proc /proc true').status !== 0) {
    context.skip('no sandbox can be made here');
  }
  const before = snapshot();
  const gate = rig.start(line, script);
  expect((await gate.done).stderr).toContain('agency-hold: held');
  expect(snapshot()).toBe(before);
  expect(changesOf(gate.framesOf('file')[0]).some(([, path]) => path.startsWith(join(rig.app, 'top')))).toBe(true);
  await rig.run(line);
  expect(snapshot()).not.toBe(before);
}

describe.each(users)('files, as $name', (user) => {
  test.each([
    'echo x >>top/held/file',
    'cd other && echo x >../top/./held//file',
    'echo x >to-file',
    'echo x >dangling',
    'rm to-folder/file',
    'echo x >to-folder/sub/../file',
    'cd top/held/sub && echo x >/proc/self/cwd/new',
    'exec 5<top/held/file; echo x >/dev/fd/5',
    'exec 5<top; echo x >/proc/thread-self/fd/5/held/file',
    'echo x >/proc/$$/root/$PWD/top/held/file',
    'find top -name file -delete',
    'mv top moved',
    'mv -T top/held/ moved/',
    'mv other/file top/held/file',
    'ln top/held/file second',
    'ln -L to-file second',
    'chmod 600 to-file',
    'touch -d 2001-01-01 top/held/file',
    'sed -i s/kept/x/ top/held/file',
    python('fd = os.open(".", os.O_TMPFILE | 1); os.link(f"/proc/self/fd/{fd}", "top/held/new", src_dir_fd=0)'),
  ])('stops %s', (line) => expectStopped(user, line));

  const sandbox = 'bwrap --unshare-user --unshare-pid --bind / / --proc /proc';
  test.for([
    `${sandbox} sh -c 'echo x >top/held/file'`,
    `${sandbox} --bind top /mnt sh -c 'rm /mnt/held/file'`,
    `${sandbox} --bind top/held/sub /mnt sh -c 'echo x >/mnt/new'`,
    `${sandbox} --bind top/held/file "$PWD/other/file" sh -c 'echo x >other/file'`,
    `${sandbox} sh -c 'exec 5<top/held/file; echo x >/proc/self/fd/5'`,
    `${sandbox} --tmpfs /mnt --bind top '/mnt/a b' --symlink '/mnt/a b/held' /mnt/l sh -c 'echo x >/../mnt/l/file'`,
    `unshare -r ${python('os.chroot("top"); open("/../held/file", "w")')}`,
    `unshare -rm sh -c 'mount --bind top other; exec "$@"' - ${python('os.chroot("other"); open("/held/file", "w")')}`,
  ])('stops, in a sandbox, %s', (line, context) => expectStopped(user, line, context));

  test.for([
    `${sandbox} --bind top /mnt cat /mnt/held/file`,
    `${sandbox} --ro-bind top/held/file "$PWD/other/file" cat other/file`,
    `${sandbox} cat "/proc/self/root$PWD/to-file"`,
    `unshare -rm sh -c 'mount --bind top other; cat other/held/file'`,
  ])('stops a read, in a sandbox, by %s', async (line, context) => {
    const { rig, script } = holding(user);
    if (rig.bare(`${sandbox} true`).status !== 0) context.skip('no sandbox can be made here');
    const policy = ['exec=alone', 'reads=1', `read=${join(rig.app, 'top/held')}`];
    const { stdout, stderr } = await rig.run(line, { ...script, policy });
    expect([stdout, stderr]).toEqual(['', expect.stringContaining('agency-hold: held')]);
    expect(rig.bare(line).stdout).toBe('kept\n');
  });

  test('knows a folder by each name that a bind mount gives it, also one made after launch', async (context) => {
    const { rig, script } = holding(user);
    if (rig.bare('unshare -rm true').status !== 0) context.skip('no namespace can be made here');
    const line = 'echo x >other/file; mount --bind top/held other; echo x >other/file';
    await rig.run(line, { ...script, through: ['unshare', '-rm'] });
    expect([rig.read('other/file'), rig.read('top/held/file')]).toEqual(['x\n', 'kept\n']);
  });

  test("leaves a sandbox's private file of the same name alone", async (context) => {
    const { rig, script } = holding(user);
    if (rig.bare(`${sandbox} true`).status !== 0) context.skip('no sandbox can be made here');
    const line = `${sandbox} --tmpfs "$PWD/top" sh -c 'mkdir top/held && echo x >top/held/file'`;
    expect(await rig.run(line, script)).toMatchObject({ ending: 'exited 0', stderr: '' });
  });

  test.each([
    'cat top/held/file; cp -r top/held copy; ls -R top',
    'mkdir -p top/held/sub; rm -f top/held/missing',
    'echo x >top/held-too; echo x >top/hel; chmod 755 top',
    'echo x >top/held/out/file; rm top/held/out/file',
    'rm to-file to-folder; mv dangling elsewhere',
    'ln -s top/held/file another; touch -h another',
    'cd top/held; echo x >/dev/null; echo x >../../new; (echo x >/dev/stdout) | cat',
  ])('does not ask about %s', async (line) => {
    const { rig, script } = holding(user);
    expect(await rig.run(`set -e; ${line}`, script)).toMatchObject({ ending: 'exited 0', stderr: '' });
  });

  test('gives the identity of a file with several names only when asked to', async () => {
    const { rig, script } = holding(user);
    rig.prepare('ln top/held/file second');
    const gate = rig.start('echo x >other/file; echo x >second', { ...script, policy: [...script.policy, 'links=1'] });
    await gate.done;
    const { dev, ino } = fs.statSync(join(rig.app, 'second'), { bigint: true });
    expect(gate.framesOf('file').map(changesOf)).toEqual([[['truncate', join(rig.app, 'second'), `${dev}:${ino}`]]]);
    expect(await rig.run('echo x >second', script)).toMatchObject({ ending: 'exited 0' });
  });

  test.each([
    ['through a link', '', 'write("other/link")'],
    ['through a second name', '', 'write("other/second")'],
    ['after a change of folder', 'os.chdir("other")', 'os.chdir(held); write("file")'],
    ['after a descriptor is replaced', '', 'os.dup2(os.open(held, 0), 9); os.unlink("file", dir_fd=9)'],
    ['after a folder becomes a link', '', 'os.rename("other", "was"); os.symlink(held, "other"); write("other/file")'],
    ['that is a child of the busy folder', 'os.chdir("top")', 'os.chmod("held", 0o700)'],
  ])('stops a change %s amid a burst of harmless ones', async (_, before, attempt) => {
    const { rig, script, snapshot } = holding(user);
    rig.prepare('ln -s ../top/held/file other/link; echo >top/held/twice; ln top/held/twice other/second');
    const program = `
import os
app, held, refused = os.getcwd(), os.path.abspath("top/held"), 0
def write(path, at=None): os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, dir_fd=at))
for _ in range(40):
    os.dup2(os.open("other", 0), 9)
    ${before}
    for _ in range(30): write(*${JSON.stringify(attempt.includes('dir_fd') ? ['file', 9] : [before ? 'file' : 'other/file'])})
    try: ${attempt}
    except PermissionError: refused += 1
    os.chdir(app)
    if os.path.islink("other"): os.unlink("other"); os.rename("was", "other")
print(refused)`;
    const unchanged = snapshot();
    const { stdout } = await rig.run(['/usr/bin/python3', '-c', program], {
      ...script,
      policy: [...script.policy, 'links=1'],
    });
    expect([stdout, snapshot()]).toEqual(['40\n', unchanged]);
  });

  test('guards a path that does not exist yet, also from a link or a folder put above it', async () => {
    const { rig } = holding(user);
    const script = { policy: ['exec=alone', `path=${join(rig.app, 'a/file')}`], judge: () => REFUSE };
    const { stdout } = await rig.run('ln -s other a; mv other a; mkdir a && echo made; echo x >a/file', script);
    expect([stdout, rig.has('a/file')]).toEqual(['made\n', false]);
  });

  test('still knows a held folder below the longest path that the kernel can name', async () => {
    const { rig, script } = holding(user);
    const descend = (more) =>
      python(`os.chdir("top/held"); [(${more}os.chdir("d" * 200)) for _ in range(30)]; open("f", "w")`);
    rig.prepare(descend('os.mkdir("d" * 200), '));
    expect((await rig.run(descend(''), script)).stderr).toContain('agency-hold: held');
  });

  test.each([
    'echo x >>$S/journal',
    'rm -r $S',
    'mv $S/.. moved',
    'ln $S/journal j',
    'chmod 777 $S',
    'ln -s $S s; >s/new',
  ])('refuses %s in the state folder, and says so once', async (line) => {
    const rig = createRig(user);
    rig.prepare(`echo record >${rig.home}/journal`);
    const gate = rig.start(line.replace('$S/..', '../var').replaceAll('$S', rig.home));
    expect((await gate.done).stderr.match(/agency-hold: .*state folder cannot be changed/g)).toHaveLength(1);
    expect(gate.framesOf('refused').map(([, , cause]) => cause)).toEqual(['state-folder']);
    expect(fs.readFileSync(join(rig.home, 'journal'), 'utf8')).toBe('record\n');
  });

  test('leaves files out with --no-effects, but not connections', async () => {
    const { rig, script } = holding(user);
    const options = { ...script, policy: [...script.policy, 'port=*'], options: ['--no-effects'] };
    const gate = rig.start('rm top/held/file; : >/dev/tcp/127.0.0.1/$$', options);
    await gate.done;
    expect([rig.has('top/held/file'), gate.framesOf('connect').length]).toEqual([false, 1]);
  });
});
