import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { installed } from '../support/installed.ts';
import { warmWorld } from '../support/warm-world.ts';

const SHELLS = { bash: '.bashrc', zsh: '.zshrc', fish: '.config/fish/config.fish' };
const STAND_IN = '#!/bin/sh\necho "$(basename "$0") ${AGENCY_HOLD_INSTANCE:+supervised} [$*]"\n';

/** Only a shell that is on PATH is set up. */
function standInForShells(world) {
  for (const shell of ['zsh', 'fish']) if (!installed(shell)) world.write(join(world.bin, shell), '#!/bin/sh', 0o755);
}

const snapshot = async (world) =>
  (await world.sh('cd ~ && find . -printf "%p %y %m\\n" | sort && find . -type f -exec md5sum {} + | sort')).stdout;

test.for(Object.entries(SHELLS))('in %s a host starts supervised, also by an alias', async ([shell, rc], { skip }) => {
  skip(!installed(shell), `${shell} is not installed`);
  const world = await warmWorld();
  world.write(join(world.bin, 'claude'), STAND_IN, 0o755);
  world.write(join(world.bin, 'gemini'), STAND_IN, 0o755);
  world.write(join(world.home, 'local/codex'), STAND_IN, 0o755);
  world.write(
    join(world.home, rc),
    "alias codex='~/local/codex login'\nalias gemini='gemini mcp'\nalias pi='echo pip install'",
  );
  const type = (lines) => world.run([shell, '-ic', lines]);
  expect((await type('claude --version')).stdout).toBe('claude  [--version]\n');
  expect(await world.cli('setup', 'shell')).toMatchObject({ code: 0, stderr: '' });
  expect((await type("claude --version 'a b'; codex x; gemini y; pi z")).stdout).toBe(
    'claude supervised [--version a b]\ncodex supervised [login x]\ngemini supervised [mcp y]\npip install z\n',
  );

  const inside = await world.agent(`${shell} -ic 'claude --version'`);
  expect(inside.stdout).toBe('claude supervised [--version]\n');

  const dist = world.ownPackage();
  await world.cli('setup', 'shell');
  fs.rmSync(join(world.bin, 'agency-hold'));
  expect((await type('claude --version')).stdout).toBe('claude supervised [--version]\n');
  fs.rmSync(dist, { recursive: true });
  expect(await type('claude --version')).toMatchObject({
    stdout: 'claude  [--version]\n',
    stderr: expect.stringContaining('no longer installed, so the agent starts UNSUPERVISED'),
  });
});

test.for([
  ['no files', ':', ['.bashrc', '.zshrc', SHELLS.fish]],
  [
    'CRLF, no final newline, other bytes and a link',
    `printf 'a=1\\r\\n# \\xe9\\xff' > .bashrc; mkdir d; : > d/z; ln -s d/z .zshrc; echo 'PATH=$PATH' > .bash_profile`,
    ['.bashrc', 'd/z', '.bash_profile'],
  ],
  [
    'a ZDOTDIR that is not exported, and a link to nothing',
    'echo ZDOTDIR=~/z > .zshenv; ln -s rc .bashrc',
    ['z/.zshrc', 'rc'],
  ],
  ['XDG_CONFIG_HOME', ':', ['x/fish/config.fish'], 'XDG_CONFIG_HOME=~/x'],
])(
  'with %s, setup is repeatable and --undo gives the bytes back',
  async ([, arrange, files, variable = ''], { skip }) => {
    skip(arrange.includes('ZDOTDIR') && !installed('zsh'), 'only zsh can tell its ZDOTDIR');
    const world = await warmWorld();
    standInForShells(world);
    await world.sh(`cd ~; ${arrange}`);
    const setup = async (option = '') => {
      expect(await world.sh(`${variable} agency-hold setup shell ${option}`)).toMatchObject({ code: 0 });
      return snapshot(world);
    };
    const before = await snapshot(world);
    const once = await setup();
    for (const file of files) expect(world.read(join(world.home, file))).toMatch(/^# >>> agency-hold >>>\n/m);
    expect(await setup()).toBe(once);
    expect(await setup('--undo')).toBe(before);
  },
);

test('only a whole block is edited, and only by a person', async () => {
  const world = await warmWorld();
  standInForShells(world);
  const rc = world.write(join(world.home, '.zshrc'), 'first');
  const { stdout: printed } = await world.cli('setup', 'shell', '--print');
  expect(await world.agent('agency-hold setup shell')).toMatchObject({ code: 77 });
  expect(fs.readdirSync(world.home)).toEqual(['.zshrc']);

  await world.cli('setup', 'shell', 'zsh');
  fs.appendFileSync(rc, 'alias claude=/opt/claude\n');
  expect((await world.cli('setup', 'shell', 'zsh')).stderr).toContain('defines claude after the block');
  fs.writeFileSync(rc, world.read(rc).replaceAll('\n', '\r\n'));
  await world.cli('setup', 'shell', '--undo');
  expect(world.read(rc)).toBe('first\r\nalias claude=/opt/claude\r\n');

  for (const damaged of [printed.replace(/# <<<.*/, ''), printed.replace('>>> a', '>> a'), printed + printed]) {
    fs.writeFileSync(rc, `${damaged}mine\n`);
    for (const undo of [[], ['--undo']]) {
      const result = await world.cli('setup', 'shell', ...undo);
      expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(`line 1 of ${rc} is damaged`) });
    }
    expect(world.read(rc)).toBe(`${damaged}mine\n`);
    expect(fs.readdirSync(world.home)).toEqual(['.zshrc']);
  }
});

test('status, doctor and hold warn of a host that runs unsupervised in the project, and of no other', async () => {
  const world = await warmWorld();
  world.write(join(world.bin, 'claude'), '#!/bin/sh\necho up; read line\n', 0o755);
  world.write('src/file', '');
  const start = async (argv, cwd = world.app) => {
    const { child, output } = world.start(argv, { cwd, keepStdin: true });
    await expect.poll(() => output.stdout).toBe('up\n');
    return child;
  };
  await start(['agency-hold', 'run', '--', 'claude']);
  await start(['claude'], world.home);
  await start(['claude', 'update']);
  expect((await world.person.status()).warnings).toEqual([]);

  const { pid } = await start(['claude'], join(world.app, 'src'));
  const warning = `claude (pid ${pid}) is running unsupervised`;
  expect((await world.person.status()).warnings).toEqual([expect.stringContaining(warning)]);
  expect((await world.cli('status')).stdout).toContain(warning);
  expect((await world.cli('hold', 'git push')).stderr).toContain(warning);
  expect((await world.json('doctor')).checks).toContainEqual(
    expect.objectContaining({ name: 'agents', status: 'warning', detail: expect.stringContaining(warning) }),
  );
});
