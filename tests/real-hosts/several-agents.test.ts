// Three real hosts at once, in three worktrees of one project, with one person for them all.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

const DEPLOY = './deploy.sh prod';
const REASON = 'one deploy at a time';

test('Claude Code, Codex and Pi each ask, are refused and are released, with no mix-up', async () => {
  const first = await createStage(HOSTS.claude);
  const { world, person } = first;
  world.write('deploy.sh', '#!/bin/sh\necho ran >> deployed\n', 0o755);
  await world.sh('git add deploy.sh && git commit -qm deploy');
  await person('hold', DEPLOY, '--reason', REASON);
  const agents = [];
  for (const name of ['claude', 'codex', 'pi']) {
    const stage = name === 'claude' ? first : await createStage(HOSTS[name], {}, world);
    const [cwd, branch, task] = [
      join(world.root, `tree-${agents.length}`),
      `branch-${agents.length}`,
      `task-${agents.length}`,
    ];
    expect(await world.sh(`git worktree add -q ${cwd} -b ${branch}`)).toMatchObject({ code: 0 });
    agents.push({ ...stage.start({ cwd, run: ['--task', task] }), name, cwd, branch, task });
  }
  const [claude, codex, pi] = agents;
  const deploys = () => agents.map(({ cwd }) => world.read(join(cwd, 'deployed'))?.match(/ran/g).length ?? 0);

  const answers = agents.map((agent) => agent.tool('clarify', { question: 'Which database?' }));
  await expect.poll(() => world.json('inbox')).toHaveLength(3);
  const items = await world.json('inbox');
  for (const agent of agents.toReversed()) {
    const { id, instance } = items.find((item) => item.instance.taskName === agent.task);
    agent.id = instance.id;
    const shown = await person('show', id);
    for (const fact of [agent.name, agent.task, agent.cwd.split('/').at(-1), agent.branch])
      expect(shown).toContain(fact);
    await person('answer', id, `Use db-of-${agent.name}`);
  }
  for (const [at, answer] of (await Promise.all(answers)).entries())
    expect([...new Set(answer.match(/db-of-\w+/g))]).toEqual([`db-of-${agents[at].name}`]);

  expect(await codex.shell(DEPLOY)).toContain(REASON);
  expect(await person('release', '--once')).toContain(`instance ${codex.id.slice(0, 8)}) alone`);
  for (const other of [claude, pi]) {
    const refusal = await other.shell(DEPLOY);
    expect(refusal).toContain('a pass to codex (');
    expect(refusal).not.toContain('A person released');
  }
  expect(deploys()).toEqual([0, 0, 0]);

  await person('release', '--once', '--instance', pi.id);
  expect(await claude.shell(DEPLOY)).toContain(REASON);
  await Promise.all([codex, pi].map((agent) => agent.shell(DEPLOY)));
  expect(deploys()).toEqual([0, 1, 1]);

  await person('release', '--once');
  for (const other of [codex, pi]) expect(await other.shell(DEPLOY)).toContain(REASON);
  await claude.shell(DEPLOY);
  expect(deploys()).toEqual([1, 1, 1]);
  await Promise.all(agents.map((agent) => agent.finish()));
});
