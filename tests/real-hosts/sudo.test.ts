import { expect, test } from 'vitest';
import { canUseSudo, giveSudo } from '../support/sudoers.ts';
import { HOSTS } from './rig/hosts.ts';
import { createStage } from './rig/stage.ts';

async function startWithSudo(host, settings) {
  const { world, start } = await createStage(host, settings);
  const machine = await giveSudo(world, 'dev ALL=(ALL) NOPASSWD: ALL');
  return { ...machine, agent: start({ prefix: [...machine.enter, 'agency-hold', 'run', '--sudo', '--'] }) };
}

test.skipIf(!canUseSudo)("Claude Code's sudo gets root, and pushes only once the hold is released", async () => {
  const { agent, person, pushed } = await startWithSudo(HOSTS.claude, { sandbox: {} });
  await agent.request();
  await person('hold', 'git push origin main');
  expect(await agent.shell('echo "uid $(sudo id -u)."')).toContain('uid 0.');
  const push = "sudo sh -c 'git push origin main'";
  expect(await agent.shell(push)).toContain('agency-hold: refused');
  expect(await pushed()).toBe(false);
  await person('release', '--all');
  await agent.shell(push);
  expect(await pushed()).toBe(true);
  await agent.finish();
});

test.skipIf(!canUseSudo)("sudo is refused from inside Codex's sandbox", async () => {
  const { agent } = await startWithSudo(HOSTS.codex);
  expect(await agent.shell('sudo id')).toMatch(/agency-hold: refused: sudo .*sandbox/);
  await agent.finish();
});
