// Real machines for a hub's tests: each has its own state folder, daemon and clone of one remote.
import { join } from 'node:path';
import { expect } from 'vitest';
import { createWorld } from '../support/world.ts';
import { PASSPHRASE } from './support.ts';

export const PUSH = 'git push origin main';

/** With `first`, the machine's project has the same origin as that one's. */
export async function createMachine(first = undefined) {
  const world = await createWorld();
  const remote = join((first ?? world).root, 'remote.git');
  if (first) await world.sh(`git remote set-url origin ${remote} && git fetch -q && git reset -q --hard origin/main`);
  const machine = {
    ...world,
    /** Runs a command that must succeed, and gives all that it printed. */
    async says(...args) {
      const { code, stdout, stderr } = await world.cli(...args);
      expect(code, `${args.join(' ')}: ${stderr}`).toBe(0);
      return stdout + stderr;
    },
    hub: async (...args) => JSON.parse((await world.cli('hub', ...args, '--json')).stdout),
    logIn: (who = undefined, input = `${PASSPHRASE}\n`) =>
      world.run(['agency-hold', 'hub', 'login', ...(who ? [who] : []), '--passphrase-stdin'], { input }),
    /** An agent pushes a new commit. Says whether the remote has it. */
    async pushes(options = {}) {
      await world.sh('git fetch -q && git reset -q --hard origin/main && git commit -q --allow-empty -m "$WORLD"');
      await world.agent(PUSH, [], options);
      return (await world.sh(`git -C ${remote} merge-base --is-ancestor $(git rev-parse HEAD) main`)).code === 0;
    },
    states: async () => (await world.json('status')).instances.map(({ state }) => state),
    journal: () =>
      world
        .read(join(world.state, 'journal.jsonl'))
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
  };
  return machine;
}

/** Machines that have joined under these names, and the project's name at the hub. */
export async function createTeam(hub, ...names) {
  const first = await createMachine();
  const machines = [first, ...(await Promise.all(names.slice(1).map(() => createMachine(first))))];
  const [{ hubs }] = await Promise.all(
    machines.map(async (machine, index) => machine.hub('join', await hub.invite('machine', names[index]))),
  );
  return { machines, project: hubs[0].name };
}
