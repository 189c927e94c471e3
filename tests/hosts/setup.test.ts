import fs from 'node:fs';
import { expect, test } from 'vitest';
import { openTerminal } from '../support/terminal.ts';
import { createWorld } from '../support/world.ts';

const filesIn = (folder) =>
  fs.readdirSync(folder, { recursive: true }).filter((name) => fs.statSync(`${folder}/${name}`).isFile());

test('setup shows its change, asks, and undoes only that', async () => {
  const world = await createWorld();
  world.write(`${world.home}/.gemini/policies/mine.toml`, '');
  const before = filesIn(world.home);
  expect(await world.cli('setup', 'gemini')).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('"BeforeTool"'),
  });
  for (const [reply, code] of [
    ['', 1],
    ['y', 0],
  ]) {
    expect(filesIn(world.home)).toEqual(before);
    const terminal = openTerminal(world, ['agency-hold', 'setup', 'gemini']);
    await terminal.shows('[y/N]');
    terminal.type(`${reply}\r`);
    expect(await terminal.done).toEqual({ code });
  }
  expect((await world.cli('setup', 'gemini')).stdout).toContain('already');
  expect(await world.agent('agency-hold setup gemini --undo --yes')).toMatchObject({ code: 77 });
  expect(await world.cli('setup', 'gemini', '--undo', '--yes')).toMatchObject({ code: 0 });
  expect(filesIn(world.home)).toEqual(before);
  expect(fs.readdirSync(`${world.home}/.gemini/extensions`)).toEqual([]);
});

test('setup changes nothing for another host, and names a fault', async () => {
  const world = await createWorld();
  expect(await world.cli('setup', 'codex')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('needs no setup'),
  });
  expect(await world.cli('setup', 'emacs')).toMatchObject({ code: 2, stderr: expect.stringContaining('pi, codex') });
  expect(filesIn(world.home)).toEqual([]);
  world.write(`${world.home}/.gemini`, '');
  expect(await world.cli('setup', 'gemini', '--yes')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('ENOTDIR'),
  });
});
