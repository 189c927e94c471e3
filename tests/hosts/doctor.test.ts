import fs from 'node:fs';
import { expect, test } from 'vitest';
import { createWorld } from '../support/world.ts';

/** Only this folder is on the PATH, so that no host of this machine's is started. */
async function worldWithoutHosts() {
  const world = await createWorld();
  fs.symlinkSync(process.execPath, `${world.bin}/node`);
  world.env.PATH = world.bin;
  return world;
}

async function examine(world) {
  const { code, stdout } = await world.cli('doctor', '--json');
  const { checks } = JSON.parse(stdout);
  for (const { status, fix } of checks) expect(fix !== undefined).toBe(status === 'failed' || status === 'warning');
  return { code, ...Object.fromEntries(checks.map(({ name, status }) => [name, status])) };
}

test('doctor passes on a sound machine, and leaves no hold behind', async () => {
  const world = await worldWithoutHosts();
  expect(await examine(world)).toMatchObject({
    code: 0,
    filter: 'ok',
    terminal: 'ok',
    daemon: 'ok',
    refusal: 'ok',
    pi: 'skipped',
  });
  const inside = await world.cli('run', '--', 'agency-hold', 'doctor');
  expect(inside).toMatchObject({ code: 0, stdout: expect.stringMatching(/skipped refusal/) });
  expect(await world.json('list')).toEqual([]);
});

test('doctor fails for a missing gate and a broken host, and warns of an untested major version', async () => {
  const world = await worldWithoutHosts();
  fs.rmSync(`${world.ownPackage()}/gate-${process.arch}`);
  world.write(`${world.bin}/pi`, '#!/bin/sh\necho "SyntaxError: too new" >&2; exit 1', 0o755);
  world.write(`${world.bin}/claude`, '#!/bin/sh\necho 1.0.9', 0o755);
  world.write(`${world.bin}/codex`, '#!/bin/sh\necho codex-cli 9.0.0', 0o755);
  world.write(`${world.bin}/opencode`, '#!/bin/sh\necho opencode v3.0.0', 0o755);
  const expected = {
    code: 1,
    filter: 'failed',
    refusal: 'failed',
    pi: 'failed',
    claude: 'warning',
    codex: 'failed',
    opencode: 'warning',
  };
  expect(await examine(world)).toMatchObject(expected);
});

test('a fault that sent the person to doctor is a warning there, and a damaged journal a failure', async () => {
  const world = await worldWithoutHosts();
  const host = world.write(`${world.root}/codex`, '#!/bin/bash\n/usr/bin/setsid -w /bin/bash -lc true', 0o755);
  expect((await world.cli('run', '--', host)).stderr).toContain('agency-hold doctor');
  expect(await examine(world)).toMatchObject({ code: 0, daemon: 'warning' });
  fs.writeFileSync(`${world.state}/journal.jsonl`, 'damage\n');
  expect(await examine(world)).toMatchObject({ code: 1, daemon: 'failed' });
});
