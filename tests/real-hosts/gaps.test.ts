// Settings under which a real host goes without our hook or our tools. Each must be said, and never claimed.
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

const { codex, claude, gemini } = HOSTS;

/** A launch that sees an /etc of its own. */
function withEtc(world, path, content) {
  const etc = join(world.root, 'etc');
  world.write(join(etc, path), content);
  for (const name of ['passwd', 'group', 'hosts']) fs.copyFileSync(`/etc/${name}`, join(etc, name));
  return [
    'unshare',
    '--mount',
    '--map-current-user',
    '--keep-caps',
    'sh',
    '-c',
    'mount --bind "$0" /etc && exec "$@"',
    etc,
  ];
}

function geminiHook(world) {
  const file = join(world.home, '.gemini/extensions/agency-hold/hooks/hooks.json');
  return JSON.parse(world.read(file)).hooks.BeforeTool[0].hooks[0].command;
}

const NO_SANDBOX = { sandbox_mode: 'danger-full-access' };

test.each(
  [
    [codex, 'features.hooks', ({ world }) => void world.write('.codex/config.toml', '[features]\nhooks = false')],
    [
      codex,
      'allow_managed_hooks_only',
      ({ world }) => withEtc(world, 'codex/requirements.toml', 'allow_managed_hooks_only = true'),
    ],
    [
      claude,
      'allowManagedHooksOnly',
      ({ world }) => withEtc(world, 'claude-code/managed-settings.d/10-it.json', '{"allowManagedHooksOnly": true}'),
    ],
    [
      gemini,
      'hooksConfig.disabled',
      ({ world, configure }) => void configure({ hooksConfig: { disabled: [geminiHook(world)] } }),
    ],
  ].map(([host, setting, arrange]) => ({ host, setting, arrange })),
)(
  '$host.name under $setting says that it has no hook, and does not start while a tool is held',
  async ({ host, setting, arrange }) => {
    const stage = await createStage(host, host === codex ? NO_SANDBOX : host === claude ? { sandbox: {} } : {});
    await stage.person('status');
    const prefix = [...(arrange(stage) ?? []), 'agency-hold', 'run', '--'];
    const agent = stage.start({ prefix });
    await agent.request();
    await stage.person('hold', '--tool', 'mcp__other__send');
    await agent.send();
    expect(stage.sent(), 'the setting does turn the hook off').toHaveLength(1);
    const { stderr } = await agent.finish();
    expect(stderr).toContain(setting);
    expect(stderr).not.toContain('a hook before each tool');
    expect(await stage.start({ prefix }).done).toMatchObject({ code: 77, stderr: expect.stringContaining(setting) });
  },
);

test('a host whose hook is lost after the launch has looked is ended at its first command, while a tool is held', async () => {
  const { world, start, person, sent } = await createStage(claude);
  await person('hold', '--tool', 'mcp__other__send');
  const real = (await world.sh('command -v claude')).stdout.trim();
  world.write(join(world.bin, 'claude'), `#!/bin/sh\nexec ${real} --settings '{"disableAllHooks": true}' "$@"`, 0o755);
  const agent = start();
  await expect(agent.shell('sleep 600')).rejects.toThrow('without calling the hook');
  expect(await person('log', '--kind', 'fault')).toContain('a tool is held');
  expect(sent()).toEqual([]);
});

test('Gemini CLI has no move tools in a folder that it does not trust, and that is predicted and observed', async () => {
  const { world, open, person } = await createStage(gemini);
  delete world.env.GEMINI_CLI_TRUST_WORKSPACE;
  world.write(join(world.home, '.gemini/trustedFolders.json'), JSON.stringify({ [world.app]: 'DO_NOT_TRUST' }));
  const agent = open();
  expect((await agent.request()).tools).not.toContain(gemini.own('dissent'));
  await agent.shell('true');
  await expect.poll(() => person('log', '--kind', 'fault')).toContain('has not listed our tools');
  expect(await person('log', '--kind', 'fault')).not.toContain('hook');
  expect((await world.cli('doctor')).stdout).toContain('does not trust');
});

test('Gemini CLI does take its sandbox from each place for which a launch is refused', async () => {
  const { world, start } = await createStage(gemini);
  const started = join(world.root, 'started');
  world.write(join(world.bin, 'docker'), `#!/bin/sh\ntouch ${started}; exit 1`, 0o755);
  // The nearest file counts, so each of these takes over from the one before.
  const ways = [[['-sy']], ...[join(world.home, '.env'), '.env', '.gemini/.env'].map((file) => [[], file])];
  for (const [args, file] of ways) {
    if (file) world.write(file, 'GEMINI_SANDBOX=docker\n');
    const launch = (options) => start({ args, mode: ['-p', 'go'], ...options }).done;
    expect(await launch()).toMatchObject({ code: 77, stderr: expect.stringContaining(file ?? '-s') });
    expect(fs.existsSync(started)).toBe(false);
    await launch({ prefix: [] });
    fs.rmSync(started);
  }
});
