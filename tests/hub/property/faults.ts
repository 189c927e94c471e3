// What goes wrong in a team. Each is a step of a sequence.
import { skewClock } from './hub.ts';
import { FREE, startMachine } from './machine.ts';
import { AGENTS, signIn } from './site.ts';
import { eventually } from './waiting.ts';

async function signInAgain(machine) {
  if (machine.name === 'a' && !machine.link.isCut) await signIn(machine);
}

export const FAULTS = {
  cut: (site, { machine }) => site.machines[machine].link.cut(),

  async mend(site, step) {
    const machine = site.machines[step.machine];
    machine.link.isCut = false;
    if (!(await machine.ask('hubStatus')).hubs[0].signedIn) await signInAgain(machine);
  },

  async crash(site, step) {
    const machine = site.machines[step.machine];
    await machine.crash();
    await machine.start();
    await signInAgain(machine);
    // Until its gate has found the new daemon, an instance is refused everything.
    for (const agent of Object.values(site.agents).filter((each) => each.machine === machine))
      await eventually(async () => {
        const { state } = (await machine.terminal.status()).instances.find(({ id }) => id === agent.id) ?? {};
        return state === 'running' && !(await agent.runs(FREE)) && 'an instance does no work after a restart';
      });
  },

  'restart hub': (site) => site.hub.restart(),

  async 'back up'(site) {
    await site.hub.backUp();
    site.hasBackup = true;
  },

  async restore(site) {
    if (site.hasBackup) await site.hub.restore();
    site.hasBackup = false;
  },

  async revoke(site, { machine }) {
    await site.hub.owner('POST /v1/revoke', { name: machine });
    const revoked = site.machines[machine];
    for (const each of site.distinctMachines) each.isRevoked ||= each.link === revoked.link;
  },

  /** Machine `c` starts from a copy of the state folder. No process comes with a copy, so the agents end first. */
  async copy(site, { machine: name }) {
    const original = site.machines[name];
    for (const agent of Object.values(site.agents)) if (agent.machine === original) await agent.end();
    await original.crash();
    site.machines.c = await startMachine('c', original);
    await original.start();
    site.machines.c.link = original.link;
    // The original goes on first, so its journal is ahead of the copy's.
    await site.launch('z', { ...AGENTS.z, task: 'original' });
    await site.launch('w', { on: 'c', task: 'copy' });
  },

  skew: (_, { minutes }) => skewClock(minutes * 60_000),
};
