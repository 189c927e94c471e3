// What each release's hub stored, opened by today's.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { projectRoot } from '../support/world.ts';
import { createMachine } from './machines.ts';
import { openHub, scratchFolder } from './support.ts';

const FIXTURES = join(projectRoot, 'fixtures/releases');
const archiveOf = (release) => join(FIXTURES, release, 'hub.tar.xz');
const RELEASES = fs.readdirSync(FIXTURES).filter((name) => fs.existsSync(archiveOf(name)));

it.each(RELEASES)('%s: its machine and its person get in, and its holds bind', async (release) => {
  const folder = scratchFolder();
  execFileSync('tar', ['-C', folder, '--no-same-owner', '-xf', archiveOf(release)]);
  const hub = await openHub({ folder: join(folder, 'hub') });
  const machine = await createMachine();
  expect((await machine.cli('check', '--', 'acme release')).code).toBe(0);
  const keys = fs.readFileSync(join(folder, 'hubs.json'), 'utf8').replaceAll(/http:\/\/[\w.]+:\d+/g, hub.url);
  machine.write(join(machine.state, 'hubs.json'), keys);

  await machine.says('hub', 'join', hub.url, '--as', 'app');
  expect((await machine.cli('check', '--', 'acme release')).code).toBe(1);
  expect((await machine.cli('check', '--', 'acme report')).code).toBe(0);
  expect(await machine.says('inbox')).toContain('the licence is unclear');
  expect(await machine.logIn('dev')).toMatchObject({ code: 0 });
});
