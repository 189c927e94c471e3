import { describe, expect, it } from 'vitest';
import { unprivileged } from '../support/world.ts';
import { must, PUSH, sharedHolding, worldHolding } from './support.ts';

const SHELLS = ['agency-hold shell', 'agency-hold-shell'];

describe('the checking shell', () => {
  it.each([
    ['a step', 'agency-hold shell NAME.sh'],
    ['-c text', 'agency-hold-shell -ec "$(cat NAME.sh)"'],
    ["make's SHELL", 'make SHELL="agency-hold shell" NAME'],
    ["make's SHELL, by one word", 'make SHELL=agency-hold-shell NAME'],
    ["npm's script-shell", 'npm run --script-shell=agency-hold-shell NAME'],
    ["npm's script-shell, by the main command", 'npm run --script-shell=agency-hold NAME'],
  ])('as %s refuses a held line whole, and runs it once released', async (_, call) => {
    const world = await worldHolding(unprivileged, PUSH);
    const scripts = { fine: 'touch fine.ran', ship: `touch ship.ran; ${PUSH}` };
    for (const [name, text] of Object.entries(scripts)) world.write(`${name}.sh`, text);
    world.write('Makefile', `fine:\n\t${scripts.fine}\nship:\n\t${scripts.ship}\n`);
    world.write('package.json', JSON.stringify({ scripts }));
    await must(world, call.replace('NAME', 'fine'));
    const { code, stderr } = await world.sh(call.replace('NAME', 'ship'));
    expect([code, stderr]).toEqual([call.startsWith('make') ? 2 : 77, expect.stringContaining('the tests fail')]);
    expect([world.read('fine.ran'), world.read('ship.ran'), await world.pushed()]).toEqual(['', undefined, false]);
    await must(world, `agency-hold release; ${call.replace('NAME', 'ship')}`);
    expect(await world.pushed()).toBe(true);
  });

  it('refuses opaque text, which --gate runs while it still stops the held action', async () => {
    const world = await worldHolding(unprivileged, PUSH);
    const step = (command) => world.write('step.sh', `touch began\n$(awk 'BEGIN { print "${command}" }')\n`);
    step('touch ran');
    expect(await world.cli('shell', 'step.sh')).toMatchObject({ code: 77, stderr: expect.stringContaining('--gate') });
    expect(world.read('began')).toBeUndefined();
    await must(world, 'agency-hold shell --gate step.sh; test -e ran');
    step(PUSH);
    const { code, stderr } = await world.sh('agency-hold-shell --gate step.sh');
    expect([code === 0, stderr, await world.pushed()]).toEqual([
      false,
      expect.stringContaining('the tests fail'),
      false,
    ]);
  });

  it.each(SHELLS)('%s leaves setuid programs their power, and a background server running', async (shell) => {
    const world = await worldHolding(unprivileged, PUSH);
    const status = 'grep -E "^(NoNewPrivs|Seccomp)" /proc/self/status';
    world.write('server.sh', 'for i in $(seq 600); do test -e ping && exec touch pong; sleep 0.05; done');
    world.write('step.sh', `${status}\nbash server.sh >/dev/null 2>&1 &\n`);
    expect(await must(world, `${shell} step.sh`)).toBe(await must(world, status));
    world.write('ping', '');
    await expect.poll(() => world.read('pong')).toBe('');
  });
});

it.each(['step.sh', 'step.sh argument', '-c "$(cat step.sh)"'])(
  'shell %s uses up a release for one action, and check does not',
  async (args) => {
    const world = await worldHolding(unprivileged, 'touch deployed');
    world.write('step.sh', '# from Windows\r\ntouch deployed\n');
    await must(
      world,
      `agency-hold release --once; agency-hold check --file step.sh; agency-hold shell ${args}; rm deployed`,
    );
    expect([(await world.sh(`agency-hold shell ${args}`)).code, world.read('deployed')]).toEqual([77, undefined]);
  },
);

const holding = await sharedHolding(PUSH);
const free = await sharedHolding();

describe.each(SHELLS)('%s', (shell) => {
  it('passes on streams, descriptors, arguments, variables and the exit code as bash does', async () => {
    const text = `'cat; echo err >&2; echo "$0|$1|$2" >&5; env | grep -v ^_= | sort; exit 7' name 'a b' --help 5>&1`;
    const options = { input: 'input\n', env: { 'A-B': '1', agency: 'x' } };
    const expected = await holding.sh(`bash --norc -c ${text}; exit $?`, options);
    expect(expected).toMatchObject({ code: 7, stdout: expect.stringContaining('input\nname|a b|--help\n') });
    expect(await holding.sh(`${shell} -c ${text}; exit $?`, options)).toEqual(expected);
  });

  it('passes a signal to the step, and dies as the step does', async () => {
    const step = free.start([
      ...shell.split(' '),
      '-c',
      'trap "exit 9" TERM; echo ready; for i in {1..600}; do sleep 0.05; done',
    ]);
    await expect.poll(() => step.output.stdout).toBe('ready\n');
    step.child.kill('SIGTERM');
    expect((await step.done).code).toBe(9);
    expect((await free.run([...shell.split(' '), '-c', 'kill -USR1 $$'])).signal).toBe('SIGUSR1');
  });

  it('stops a script at its first failure, as a GitHub step does', async () => {
    free.write('step.sh', 'false | true\necho went on\n');
    expect(await free.sh(`${shell} step.sh`)).toMatchObject({ code: 1, stdout: '' });
    expect(await free.sh(`${shell} +e step.sh`)).toMatchObject({ code: 0, stdout: 'went on\n' });
  });

  it("judges with the step's own variables and arguments", async () => {
    holding.write('variable.sh', 'git push -q origin "$BRANCH"\n');
    holding.write('argument.sh', 'git push -q origin "$1"\n');
    for (const [branch, code] of [
      ['feature', 0],
      ['main', 77],
    ]) {
      expect(await holding.sh(`BRANCH=${branch} ${shell} variable.sh`)).toMatchObject({ code });
      expect(await holding.sh(`${shell} argument.sh ${branch}`)).toMatchObject({ code });
    }
    expect(await holding.pushed()).toBe(false);
  });

  it('exits 2 and runs nothing when it cannot check what would run', async () => {
    for (const args of ['', '-s', '-i', '-', '/dev/stdin', 'missing.sh', '-c', '--base nowhere -c "touch ran"']) {
      const { code, stderr } = await free.sh(`echo 'touch ran' | ${shell} ${args}`);
      expect([code, stderr], args).toEqual([2, expect.stringMatching(/^agency-hold: .*\n$/)]);
    }
    expect(free.read('ran')).toBeUndefined();
  });
});

it('agency-hold-shell becomes the shell, in the same process', async () => {
  const { child, done } = holding.start(['agency-hold-shell', '-c', 'echo $$']);
  expect((await done).stdout).toBe(`${child.pid}\n`);
});
