import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hookCommand } from '../../hosts/hook-script.ts';
import {
  createRig,
  IMPATIENT,
  isInstalled,
  NO_LINGERING,
  printed,
  processesIn,
  stateOf,
  unprivileged,
  users,
} from './rig.ts';
import { encode } from './scripted-gate.ts';

const ORPHAN = `(setsid sh -c 'trap "" TERM HUP; echo $$; exec sleep 60 >&- 2>&-' &) | head -1`;

describe.each(users)('an agent, as $name', (user) => {
  test.each([
    ['exit 0', 'exited 0', ['exit', '0']],
    ['exit 255', 'exited 255', ['exit', '255']],
    ['kill -TERM $$', 'signaled 15', ['signal', '15']],
  ])('ends as it did: %s', async (line, ending, fields) => {
    const gate = createRig(user).start(line);
    expect(await gate.done).toMatchObject({ ending });
    expect(gate.framesOf('ended')).toEqual([['ended', ...fields]]);
  });

  test('inherits no descriptor, signal setting or limit from the gate', async () => {
    const rig = createRig(user);
    const line = 'ls /proc/self/fd; grep -E "^Sig(Blk|Ign)" /proc/self/status; ulimit -a; umask; env -u SHLVL';
    expect((await rig.run(line)).stdout).toBe(rig.bare(line).stdout);
  });

  test.each([
    ['true', /^failed 127 cannot run .*No such file/],
    ['touch agent', /^failed 126 cannot run .*Permission denied/],
    ['echo "#!/missing" >agent; chmod +x agent', /^failed 126 .*interpreter/],
    ['echo "exit \\$1" >agent; chmod +x agent', /^exited 7$/],
  ])('is started as a shell would after `%s`', async (setUp, ending) => {
    const rig = createRig(user);
    rig.prepare(setUp);
    expect((await rig.run([join(rig.app, 'agent'), '7'])).ending).toMatch(ending);
  });

  test('has what it left running ended and listed, after a moment to finish', async () => {
    const rig = createRig(user, NO_LINGERING);
    const polite = `(sh -c 'trap ">told; exit" TERM; echo; sleep 60 >&- & wait' &) | head -1`;
    const gate = rig.start(`${ORPHAN}; ${polite}`);
    const pid = Number((await gate.done).stdout);
    expect(processesIn(gate.framesOf('ended')[0].slice(3))).toContainEqual(expect.objectContaining({ pid }));
    expect([stateOf(pid), rig.has('told')]).toEqual(['gone', true]);
  });

  test.each(['running', 'frozen'])('is ended with its whole tree when the shim dies, %s', async (state) => {
    const gate = createRig(user).start(`${ORPHAN}; read`);
    await printed(gate, '\n');
    if (state === 'frozen') await gate.request('freeze');
    gate.control.destroy();
    expect(stateOf(Number((await gate.done).stdout))).toBe('gone');
    expect(gate.framesOf('ended')[0].slice(1, 3)).toEqual(['signal', '9']);
  });

  test('dies with the gate, and an orphan can no longer run or create anything', async () => {
    const rig = createRig(user);
    const orphan =
      'echo ready; while kill -0 $$ && read -a s </proc/$$/stat && [ ${s[2]} != Z ]; do :; done; : >made; /bin/true; echo $?';
    const gate = rig.start(`(${orphan}) & sleep 60 >&- 2>&- <&- & echo $! >sleeper; wait`);
    await printed(gate, 'ready');
    await expect.poll(() => rig.has('sleeper') && rig.read('sleeper')).toMatch(/\n/);
    gate.child.kill('SIGKILL');
    expect((await gate.done).stdout).toBe('ready\n126\n');
    if (stateOf(Number(rig.read('sleeper'))) === 'S') process.kill(Number(rig.read('sleeper')));
    expect(rig.has('made')).toBe(false);
  });

  test("gets the shim's signals, and has its stops relayed", async () => {
    const gate = createRig(user).start(
      'trap "exit 9" USR1; kill -STOP $$; echo continued; while sleep 0.01; do :; done',
    );
    await expect.poll(() => gate.lines).toContain('stopped 19');
    gate.control.write('nonsense\nsignal 0\nsignal -1\nsignal 999\ncontinue\n');
    await printed(gate, 'continued');
    gate.control.write('signal 10\n');
    expect(await gate.done).toMatchObject({ ending: 'exited 9' });
  });

  test('cannot signal a guarded process, by pid or by group, but can signal any other', async () => {
    const rig = createRig(user, NO_LINGERING);
    const gate = rig.start(
      'set -m; sleep 60 & a=$!; sleep 60 & echo $a; read; for p in $a -$a $!; do kill -- $p; echo $?; done; kill -0 $a',
    );
    await printed(gate, '\n');
    await gate.request('policy', 'exec=alone', `guard=${gate.output.stdout.trim()}`);
    gate.child.stdin.end('\n');
    const { ending, stdout, stderr } = await gate.done;
    expect([ending, stdout.split('\n').slice(1, 4)]).toEqual(['exited 0', ['1', '1', '0']]);
    expect(stderr.match(/agency-hold: .*supervises this instance/g)).toHaveLength(1);
  });

  test('reaches the rest of its own group when a guarded process shares it', async () => {
    const rig = createRig(user, NO_LINGERING);
    const line =
      'set -m; (sleep 60 & a=$!; sleep 60 & echo $a; read; trap "echo me" TERM; kill -- -$BASHPID; wait $!; echo $?; kill -0 $a)';
    const gate = rig.start(line);
    await printed(gate, '\n');
    await gate.request('policy', 'exec=alone', `guard=${gate.output.stdout.trim()}`);
    gate.child.stdin.end('\n');
    expect(await gate.done).toMatchObject({ ending: 'exited 0', stdout: expect.stringMatching(/^\d+\nme\n143\n$/) });
  });
});

describe('without the daemon', () => {
  test('the gate goes on alone, and catches the next daemon up', async () => {
    const rig = createRig(unprivileged);
    const gate = rig.start('echo ready; read; /bin/echo alone; touch made', { policy: ['exec=alone', 'name=touch'] });
    await printed(gate, 'ready');
    gate.stopDaemon();
    await expect.poll(() => gate.lines).toContain('lost');
    gate.child.stdin.end('\n');
    await printed(gate, 'alone');
    expect(rig.has('made')).toBe(false);
    gate.startDaemon();
    expect(await gate.done).toMatchObject({ ending: 'exited 0' });
    const [[, pid]] = gate.framesOf('started');
    expect(gate.frames.slice(3, 5)).toEqual([['hello', 'i1', pid, '0'], expect.arrayContaining(['ran', 'alone'])]);
    expect(rig.has('made')).toBe(true);
  });

  test('a question that a daemon leaves open is refused, and the shim is told', async () => {
    const rig = createRig(unprivileged, IMPATIENT);
    const gate = rig.start('touch made', { policy: ['exec=ask'], judge: () => undefined });
    expect((await gate.done).stderr).toContain('the daemon did not answer');
    expect([rig.has('made'), gate.lines[1], gate.framesOf('refused')[0][2]]).toEqual([false, 'lost', 'no-daemon']);
  });

  test("a host's shell exits 126 and its hook exits 2, with the reason and with nothing run", async () => {
    const rig = createRig(unprivileged, IMPATIENT);
    const lines = [': >made', `: >made; ${hookCommand('claude', 'judge')}`];
    const program = `import subprocess, sys
for each in [subprocess.Popen(["setsid", "sh", "-c", line], stderr=-1) for line in sys.argv[1:]]:
    print(each.wait(), b"did not answer" in each.stderr.read())`;
    const script = { policy: ['exec=alone', 'name=sh'], judge: () => undefined };
    const { stdout } = await rig.run(['/usr/bin/python3', '-c', program, ...lines], script);
    expect([stdout, rig.has('made')]).toEqual(['126 True\n2 True\n', false]);
  });

  test('a daemon that reads nothing does not slow what the gate allows alone', async () => {
    const gate = createRig(unprivileged).start(
      'echo ready; read; x=$(printf %100000s); for i in {1..30}; do /bin/true "$x"; done; echo done; read',
    );
    await printed(gate, 'ready');
    gate.socket.pause();
    gate.child.stdin.write('\n');
    await printed(gate, 'done');
    gate.socket.resume();
    await expect.poll(() => gate.framesOf('ran').length).toBe(30);
  });

  test.each([
    ['an empty frame', Buffer.alloc(4)],
    ['a huge frame', Buffer.from([255, 255, 255, 255])],
    ['an unterminated frame', Buffer.from('\x02\0\0\0ab')],
  ])('%s makes the gate connect again, still frozen', async (_, garbage) => {
    const gate = createRig(unprivileged).start('echo ready; read');
    await printed(gate, 'ready');
    await gate.request('freeze');
    const senseless = [['allow'], ['allow', 99], ['refuse'], ['policy'], ['thaw'], ['later', 1], ['']];
    gate.socket.write(Buffer.concat([...senseless.map((fields) => encode(...fields)), garbage]));
    await expect.poll(() => gate.framesOf('hello').map((frame) => frame[3])).toEqual(['0', '1']);
  });
});

describe('where it cannot do its work', () => {
  test('probe passes here, and says why not under another listener', async () => {
    const rig = createRig(unprivileged);
    expect(rig.bare(`${rig.gate} probe`)).toMatchObject({ status: 0, stdout: '', stderr: '' });
    const stderr = expect.stringMatching(/^agency-hold: .*another seccomp listener.*\n$/);
    const stdout = expect.stringMatching(/^start it outside .*WSL2 .*mirrored .*networkingMode=nat.*\n$/);
    expect(await rig.run([rig.gate, 'probe'])).toMatchObject({ ending: 'exited 1', stderr, stdout });
  });

  test('an unreadable process runs while nothing is held, and is refused while something is', async () => {
    const rig = createRig(unprivileged);
    rig.prepare('cp /bin/dash closed; chmod 111 closed');
    const line = './closed -c "/bin/echo ran"';
    expect(await rig.run(line)).toMatchObject({ stdout: 'ran\n', stderr: '' });
    const gate = rig.start(line, { policy: ['exec=cached'] });
    expect(await gate.done).toMatchObject({ stdout: '', stderr: expect.stringContaining('not permitted') });
    expect(gate.framesOf('refused')[0].slice(2)).toEqual(['unreadable', 'closed']);
  });

  test.skipIf(!isInstalled('su'))('explains why sudo and its kin fail', async () => {
    const { stderr } = await createRig(unprivileged).run('su --version');
    expect(stderr).toMatch(/^agency-hold: su cannot gain privileges.*no_new_privs.*run --sudo/);
  });

  test("explains why a snap fails, when snapd's launcher starts", async () => {
    const rig = createRig(unprivileged);
    rig.prepare('cp /bin/true snap-confine');
    const { stderr } = await rig.run('/bin/true; ./snap-confine');
    expect(stderr).toMatch(/^agency-hold: a snap cannot start here.*no_new_privs.*not a snap.*\n$/);
  });

  test("reaches a daemon whatever the length of its folder's path", async () => {
    const rig = createRig(unprivileged);
    const long = join(rig.root, 'x'.repeat(200));
    fs.symlinkSync(rig.home, long);
    expect(await rig.run('exit 4', { options: ['--home', long] })).toMatchObject({ ending: 'exited 4' });
  });

  test.each([[[]], [['--home']], [['--home', 'h', '--instance', 'i', '--control-fd', '99', '--', 'a', 'a']]])(
    'run %j starts nothing',
    (args) => {
      const result = spawnSync(createRig(unprivileged).gate, ['run', ...args], { encoding: 'utf8' });
      expect(result).toMatchObject({ status: 2, stderr: expect.stringMatching(/^agency-hold: .*\n$/) });
    },
  );
});
