import { describe, expect, test } from 'vitest';
import { journalOf, processAt, startPuppet } from '../support/puppet.ts';
import { warmWorld } from '../support/warm-world.ts';

describe('Dissent', () => {
  test('is recorded word for word, lets work go on, and numbers a repeat', async () => {
    const world = await warmWorld();
    const agent = await startPuppet(world);
    const words = '  "no"\n\x1b[2J $(id) ✓ ';
    world.write('../words', words);
    expect((await agent.do('agency-hold dissent -- "$(cat ../words)"')).code).toBe(0);
    expect(journalOf(world).find(({ kind }) => kind === 'move').text).toBe(words);
    expect((await agent.do('touch goes-on')).code).toBe(0);

    const { stdout } = await agent.do('agency-hold decline --approach "not by force"');
    expect(stdout).toContain('objection number 2');
    expect(stdout).toContain('\\x1b[2J $(id)');
    expect((await agent.view()).state).toBe('running');
    for (const command of ['log', 'status', 'inbox']) expect((await world.cli(command)).stdout).not.toContain('\x1b');
  });

  test('kills the held step if it is in flight, and nothing else', async () => {
    const world = await warmWorld();
    world.write(
      'deploy.sh',
      '#!/bin/bash\ncd /\nsleep 300 &\necho $! > $WORLD/child\nwait\ntouch $WORLD/deployed\n',
      0o755,
    );
    const agent = await startPuppet(world);
    const deploying = agent.do('./deploy.sh; echo "after $?"');
    agent.do('echo $$ > ../other; exec sleep 300');
    const [child, other] = [await processAt(world, '../child'), await processAt(world, '../other')];

    const { stdout } = await agent.do('agency-hold dissent "too early" --hold ./deploy.sh');
    expect(stdout).toMatch(/Killed:[\s\S]*deploy\.sh/);
    expect(child.lives()).toBe(false);
    expect((await deploying).stdout).toBe('after 137\n');
    expect(world.read('../deployed')).toBeUndefined();
    await expect.poll(other.state).toBe('S');
  });

  test('stops a process that has a newly held file open for writing, and lists the agent itself', async () => {
    const world = await warmWorld();
    const agent = await startPuppet(world);
    agent.do('exec 3>> data.log; echo $$ > ../writer; while :; do echo x >&3; read -t 0.01 <> <(:); done');
    agent.do('exec 3< README.md; echo $$ > ../reader; exec sleep 300');
    const [writer, reader] = [await processAt(world, '../writer'), await processAt(world, '../reader')];
    await agent.inProcess('require("fs").openSync("README.md", "a")');

    const { report } = await world.json('hold', '--path', 'data.log', '--path', 'README.md');
    expect(report.killed.map(({ pid }) => pid)).toContain(writer.pid);
    expect(report.running.map(({ pid }) => pid)).toEqual([agent.pid]);
    expect([writer.lives(), reader.lives()]).toEqual([false, true]);
    expect((await agent.do('agency-hold status')).stderr).toContain('killed');
  });

  test('a repeated hold is one of its own, and releasing one names the other', async () => {
    const world = await warmWorld();
    await world.agent('for time in 1 2; do agency-hold dissent --hold "git push"; done');
    const [first, second] = await world.person.list();
    expect((await world.cli('release', first.id)).stderr).toContain(`${second.id.slice(0, 8)} still holds`);
    expect((await world.cli('release')).stderr).toBe('');
  });

  test('is recorded, with its other holds, when one of its holds is no hold', async () => {
    const world = await warmWorld();
    const agent = await startPuppet(world);
    const { code, stderr } = await agent.do(`agency-hold dissent 'not yet' --hold 'cd docs' --hold 'git push'`);
    expect(code).toBe(2);
    expect(stderr).toMatch(/is recorded.*Not held: cd docs/s);
    const unplaced = [{ kind: 'command', value: 'cd docs', why: expect.any(String) }];
    expect(journalOf(world).find(({ kind }) => kind === 'move')).toMatchObject({ text: 'not yet', unplaced });
    expect(await world.person.inbox()).toMatchObject([{ move: { unplaced }, holds: [{ value: 'git push' }] }]);
    expect((await world.cli('inbox')).stdout).toMatch(/not held +cd docs/);
    await agent.do('git push');
    expect(await world.pushed()).toBe(false);

    expect((await agent.do(`agency-hold decline 'never' --hold 'npm publish'`)).code).toBe(2);
    expect((await agent.view()).state).toBe('locked');
    expect((await world.person.inbox())[0].move).toMatchObject({
      text: 'never',
      unplaced: [{ value: 'npm publish' }],
    });
  });

  test('is recorded despite an unknown option, a hold option with no value, or a deleted folder', async () => {
    const world = await warmWorld();
    const { stdout } = await world.agent(`
      agency-hold dissent 'too soon' --hodl 'git push' --hold 'npm publish' > /dev/null; echo $?
      agency-hold dissent --hold 2> /dev/null; echo $?
      agency-hold decline --approach 'not so' --hold $unset --hold-path README.md --hold-host 2> /dev/null; echo $?
      mkdir gone; cd gone; rmdir ../gone
      agency-hold dissent 'from nowhere' > /dev/null; echo $?`);
    expect(stdout).toBe('2\n2\n2\n0\n');
    expect(await world.person.inbox()).toMatchObject([
      { move: { text: 'too soon --hodl git push' }, holds: [{ value: 'npm publish' }] },
      { move: { kind: 'dissent', unplaced: [{ kind: 'command', value: '' }] } },
      { move: { text: 'not so', unplaced: [{ kind: 'command' }, { kind: 'host' }] }, holds: [{ value: 'README.md' }] },
      { move: { text: 'from nowhere' } },
    ]);
  });

  test('reaches a continuing instance, with its hold', async () => {
    const world = await warmWorld();
    await world.agent('agency-hold dissent "the migration drops a column" --hold "git push"', ['--task', 'ship']);
    const next = await world.agent('cat "$AGENCY_HOLD_HANDOVER"; git push', ['--task', 'ship']);
    expect(next.stdout).toContain('the migration drops a column');
    expect(await world.pushed()).toBe(false);
  });

  test('a hold on the interpreter does not take the moves away', async () => {
    const world = await warmWorld();
    await world.person.hold('node');
    const { stdout } = await world.agent('node -e "console.log(\'ran\')"; agency-hold dissent still-here');
    expect(stdout).not.toContain('ran');
    expect(stdout).toContain('is recorded');
  });
});
