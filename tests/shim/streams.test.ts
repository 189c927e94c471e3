import { describe, expect, test } from 'vitest';
import { RUN_FILE, RUN_VARIABLE } from '../../hosts/run-file.ts';
import { setDeadlines } from '../support/deadlines.ts';
import { warmWorld } from '../support/warm-world.ts';
import { users } from '../support/world.ts';
import { ends, instances, isRunning, lineIn, PUSH, reaches } from './support.ts';

describe.each(users)('with no terminal, as $name', (user) => {
  test('the three streams pass apart and byte for byte, with the exit code', async () => {
    const world = await warmWorld(user);
    const { stdout } = await world.sh(`
      head -c 3000000 /dev/urandom > in
      agency-hold run -- sh -c 'cat; printf "a\\r\\n\\377" >&2; exit 42' < in > out 2> err
      echo $?; cmp in out && printf 'a\\r\\n\\377' | cmp - err && echo same`);
    expect(stdout).toBe('42\nsame\n');
  });

  test('what the agent left running is ended and listed', async () => {
    const world = await warmWorld(user);
    setDeadlines(world, { 'gate idle_patience': 0 });
    const { code, stdout, stderr } = await world.agent(`
      setsid sleep 300 > /dev/null 2>&1 & echo $!
      until grep -q ^sleep /proc/$!/cmdline; do :; done`);
    expect(code).toBe(0);
    expect(stderr).toMatch(new RegExp(`ended 1 process that the agent left running:\\s+${stdout.trim()} sleep 300`));
    expect(isRunning(stdout)).toBe(false);
  });
});

describe('with no terminal', () => {
  test('the agent inherits what it would unsupervised', async () => {
    const world = await warmWorld();
    const probe = world.write(
      'probe',
      'ls /proc/$$/fd; cat <&5; umask; ulimit -s; grep -E "Sig(Ign|Blk)" /proc/$$/status',
    );
    const start = (prefix) => world.sh(`umask 027; ulimit -Ss 7000; ${prefix} bash ${probe} 5< README.md`);
    const [plain, supervised] = [await start(''), await start('agency-hold run --')];
    expect(plain.stdout).toContain('hello');
    expect(supervised).toEqual(plain);
  });

  test('arguments reach the agent as they are, also without --', async () => {
    const world = await warmWorld();
    const { stdout } = await world.cli('run', 'printf', '[%s]', '--task', '', 'a b', '--', '--help');
    expect(stdout).toBe('[--task][][a b][--][--help]');
  });

  test('death by a signal is passed on as that', async () => {
    const world = await warmWorld();
    for (const name of ['TERM', 'KILL', 'PIPE'])
      expect((await world.agent(`kill -${name} $$`)).signal).toBe(`SIG${name}`);
  });

  test('a signal for the shim reaches the agent', async () => {
    const world = await warmWorld();
    const agent = world.startAgent(`trap 'echo got; exit 9' TERM; echo ready; read`, [], { keepStdin: true });
    await expect.poll(() => agent.output.stdout).toBe('ready\n');
    agent.child.kill('SIGTERM');
    expect(await agent.done).toMatchObject({ code: 9, stdout: 'ready\ngot\n' });
  });

  test('a signal ends a paused agent, which could not act on it', async () => {
    const world = await warmWorld();
    const agent = world.startAgent('echo $$ > pid; agency-hold pause; touch after');
    await reaches(world, 'paused');
    agent.child.kill('SIGINT');
    expect((await agent.done).signal).toBe('SIGINT');
    await ends(await lineIn(world, 'pid'));
    expect(world.read('after')).toBeUndefined();
  });

  test('a waiting move is announced with the command that answers it', async () => {
    const world = await warmWorld();
    const agent = world.startAgent('agency-hold clarify "which one?" 2> /dev/null');
    await expect.poll(() => agent.output.stderr).toMatch(/the agent asks: "which one\?".*agency-hold answer/);
    await world.cli('answer', /answer (\S+) TEXT/.exec(agent.output.stderr)[1], 'this one');
    expect(await agent.done).toMatchObject({ code: 0, stdout: 'this one\n' });
  });

  test('a nested run joins the instance and its holds', async () => {
    const world = await warmWorld();
    await world.person.hold(PUSH);
    const { stdout } = await world.agent(
      `agency-hold run -- sh -c '${PUSH}'; agency-hold run -- sh -c 'exit 7'; echo $?`,
    );
    expect(stdout).toBe('7\n');
    expect(await world.pushed()).toBe(false);
    expect(await instances(world)).toHaveLength(1);
  });

  test.each(['clarify', 'pause', 'decline'])('--unattended ends at %s with 75 and a record', async (move) => {
    const world = await warmWorld();
    const { code, stderr } = await world.agent(`agency-hold ${move} 'my words'; echo > after`, ['--unattended']);
    expect(code).toBe(75);
    expect(world.read('after')).toBeUndefined();
    const [, id] = /`agency-hold show (\S+)` has the record/.exec(stderr);
    expect((await world.cli('show', id)).stdout).toContain('my words');
  });

  test('--from hands over an archived record', async () => {
    const world = await warmWorld();
    expect((await world.agent('agency-hold archive "tests are half done"')).code).toBe(75);
    const [{ id }] = await instances(world);
    const { stdout } = await world.agent('cat "$AGENCY_HOLD_HANDOVER"', ['--from', id]);
    expect(stdout).toContain('tests are half done');
  });

  test('--no-effects says what it leaves out, and still holds commands', async () => {
    const world = await warmWorld();
    await world.person.hold(PUSH);
    await world.person.hold({ path: 'README.md' });
    const script = `${PUSH}; echo changed > README.md`;
    await world.agent(script);
    expect(world.read('README.md')).toBe('hello\n');
    expect((await world.agent(script, ['--no-effects'])).stderr).toContain('commands only, not files or connections');
    expect(world.read('README.md')).toBe('changed\n');
    expect(await world.pushed()).toBe(false);
  });

  test('--instructions replaces our text, also from a pipe and in UTF-16', async () => {
    const world = await warmWorld();
    const { stdout } = await world.sh(
      `agency-hold run --instructions <(printf '\\xff\\xfe'; echo My own words | iconv -t UTF-16LE) -- sh -c 'cat "$${RUN_VARIABLE}/${RUN_FILE}"'`,
    );
    expect(stdout).toContain('My own words');
    expect(stdout).not.toContain('five moves');
    expect(await instances(world)).toMatchObject([{ prompts: { instructions: 'own' } }]);
  });

  test('bad input gets one line, and nothing is started or recorded', async () => {
    const world = await warmWorld();
    const agent = ['--', 'touch', 'started'];
    const cases = [
      [[], 2, /name the agent/],
      [['--', 'no-such-agent'], 127, /command not found/],
      [['--', './README.md'], 126, /chmod \+x/],
      [['--', '/tmp'], 126, /is a folder/],
      [['--task', '', ...agent], 2, /needs a name/],
      [['--enforce', 'hope', ...agent], 2, /gate, text/],
      [['--instructions', 'missing.txt', ...agent], 2, /no such file/],
      [['--instructions', '/dev/zero', ...agent], 2, /too long/],
      [['--from', 'nothing', ...agent], expect.toSatisfy((code) => code > 0), /nothing/],
    ];
    for (const [args, code, message] of cases) {
      const result = await world.cli('run', ...args);
      expect(result, args.join(' ')).toMatchObject({ code, stdout: '', stderr: expect.stringMatching(message) });
      expect(result.stderr).toMatch(/^agency-hold: .*\n$/);
    }
    expect(world.read('started')).toBeUndefined();
    expect(await instances(world)).toEqual([]);
  });

  test('a script whose interpreter is missing fails as in a shell', async () => {
    const world = await warmWorld();
    const result = await world.cli('run', '--', world.write('agent', '#!/no/such/interpreter\n', 0o755));
    expect(result).toMatchObject({ code: 126, stderr: expect.stringMatching(/^agency-hold: .*agent.*\n$/) });
  });
});
