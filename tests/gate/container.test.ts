import { describe, expect, test } from 'vitest';
import { createRig, execOf, printed, processesIn, REFUSE, stateOf, unprivileged } from './rig.ts';

function start(line, script) {
  const rig = createRig(unprivileged);
  return { rig, gate: rig.start(line, { ...script(rig), through: [rig.compile('forbid')] }) };
}

describe('without pidfds, openat2, process_vm_readv and ptrace', () => {
  test('a refused line fails with EPERM; its reason reaches a pipe, and a socket is reported untold', async () => {
    const judge = (frame) => (execOf(frame).argv[2] === '>made' ? ['refuse', 'line', 'agency-hold: held'] : ['allow']);
    const { rig, gate } = start('sh -c ">made" 2>&1 | cat; sh -c ">made"', () => ({ policy: ['exec=ask'], judge }));
    const { stdout, stderr } = await gate.done;
    expect(stdout).toMatch(/^agency-hold: held\n.*not permitted/);
    expect([stderr.includes('held'), gate.framesOf('untold').length, rig.has('made')]).toEqual([false, 1, false]);
  });

  test('a path is still followed to its file', async () => {
    const script = (rig) => ({ policy: ['exec=alone', `path=${rig.app}/a/b/held`], judge: () => REFUSE });
    const { rig, gate } = start('mkdir -p a/b; ln -s a l; : >l/b/free; : >l/b/held', script);
    await gate.done;
    expect([rig.has('a/b/free'), rig.has('a/b/held')]).toEqual([true, false]);
  });

  test('the tree is still frozen and ended', async () => {
    const { gate } = start('setsid sleep 60 & echo ready; wait', () => ({}));
    await printed(gate, 'ready');
    const pids = processesIn(await gate.request('freeze')).map(({ pid }) => pid);
    expect(pids.map(stateOf).join('')).toMatch(/^[TD]{2}$/);
    gate.send('end');
    await gate.done;
    expect(pids.map(stateOf)).toEqual(['gone', 'gone']);
  });
});
