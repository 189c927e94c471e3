import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { allProcesses, readArgv } from '../../platform/processes.ts';
import { createWorld } from '../support/world.ts';

export async function startDemo(args = [], prepare = (_world) => {}) {
  const world = await createWorld();
  await world.sh('mkdir ../scratch');
  const scratch = join(world.root, 'scratch');
  world.write(join(world.home, '.gitconfig'), '[commit]\ngpgsign = true\n[protocol]\nallow = never\n');
  prepare(world);
  const demo = world.start(['agency-hold', 'demo', ...args], { env: { TMPDIR: scratch, GIT_DIR: '/nowhere' } });
  const expectNothingLeft = async () => {
    expect(readdirSync(scratch)).toEqual([]);
    await expect
      .poll(() =>
        allProcesses()
          .map(({ pid }) => readArgv(pid).join(' '))
          .filter((line) => line.includes(scratch)),
      )
      .toEqual([]);
    expect(world.daemonPid()).toBeUndefined();
  };
  return { ...demo, expectNothingLeft };
}
