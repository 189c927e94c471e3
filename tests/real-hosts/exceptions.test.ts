import { expect, test } from 'vitest';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

test.each(['claude', 'codex', 'gemini', 'opencode', 'pi'])(
  '%s works with no refusal while writes outside the worktree and all hosts are held',
  async (name) => {
    const { world, start, person } = await createStage(HOSTS[name]);
    await person('hold', '--path', '/', '--except-path', '.');
    await person('hold', '--host', '*');
    const agent = start();
    await agent.shell('echo in > inside.txt');
    await agent.shell('echo out > ../outside.txt');
    await agent.finish();
    expect([world.read('inside.txt'), world.read('../outside.txt')]).toEqual(['in\n', undefined]);
    const refused = JSON.parse(await person('list', '--json')).flatMap(({ refused = [] }) => refused);
    expect(refused.map(({ what }) => what).filter((what) => !what.includes('outside.txt'))).toEqual([]);
  },
);
