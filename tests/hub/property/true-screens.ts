// Plays each step in a team among faults, and holds every screen to what the gates do and what the agents are told.
import { FAULTS } from './faults.ts';
import { skewClock } from './hub.ts';
import { FREE, STEPS } from './machine.ts';
import { Memory } from './memory.ts';
import { complaintsOf, readScreens, standingOn } from './screens.ts';
import { eachStep } from './search.ts';
import { Site } from './site.ts';
import { isPossible, play } from './steps.ts';
import { eventually } from './waiting.ts';

export class TrueScreens {
  site = new Site();
  #hasEnded = false;

  /** A revocation or a copy cannot be undone. */
  get isSpent() {
    return 'c' in this.site.machines || this.site.distinctMachines.some(({ isRevoked }) => isRevoked);
  }

  start(database) {
    return this.site.start(database);
  }

  close() {
    skewClock(0);
    return this.site.close();
  }

  async tidy() {
    if (this.isSpent) return;
    this.site.hasBackup = false;
    for (const { machine } of this.#cuts()) await FAULTS.mend(this.site, { machine });
    await this.site.tidy();
    skewClock(0);
    if (this.#hasEnded) await this.#checkReport();
  }

  #cuts() {
    return ['a', 'b'].filter((name) => this.site.machines[name].link.isCut).map((machine) => ({ do: 'mend', machine }));
  }

  async play({ steps, isExample }) {
    this.isExample = isExample;
    this.memory = new Memory();
    this.#hasEnded = false;
    await this.#settle();
    await eachStep(steps, (step) => this.#take(step));
    await eachStep(this.#cuts(), (step) => this.#take(step)).catch((error) => {
      throw Object.assign(error, { step: undefined });
    });
  }

  async #take(step) {
    const { site, memory, screens } = this;
    if (FAULTS[step.do]) await FAULTS[step.do](site, step);
    else if (this.#isPossible(step)) {
      const { ran, error } = await play(site, step);
      if (error && this.isExample) throw error;
      for (const name of site.holds.keys()) memory.placed(name);
      memory.took(step, screens.machines, error !== undefined);
      if (step.do === 'confirm') memory.confirmed();
      if (step.do === 'attempt') this.#judgeAttempt(step, ran);
    } else return;
    await this.#settle();
    if (step.do === 'attempt' || step.do === 'skew') return;
    await this.#tryGates(step);
    if (step.do === 'cut' || step.do === 'revoke') await this.#checkWarns(site.machines[step.machine]);
  }

  /** An order to a machine that is away waits for it, so the pause that it makes has no id to be followed by. */
  #isPossible(step) {
    const { site, screens } = this;
    const agent = screens.agents.find(({ name }) => name === (step.agent ?? step.of));
    const isRemote = agent && step.via !== undefined && step.via !== agent.machine.name;
    if (isRemote && !agent.machine.isInTouch && (step.do === 'pause' || step.via !== 'web')) return false;
    return isPossible(site, step) && (step.via === undefined || step.via === 'web' || step.via in site.machines);
  }

  async #settle() {
    const { site, memory } = this;
    await eventually(async () => {
      this.screens = await readScreens(site);
      for (const agent of this.screens.agents) memory.heard(agent);
      return complaintsOf(this.screens, memory).next().value;
    });
    const { machines, agents, holds } = this.screens;
    for (const machine of machines)
      memory.saw(
        machine,
        holds.filter(({ id }) => standingOn(machine, id) !== 'released').map(({ name }) => name),
      );
    this.#hasEnded ||= agents.some(({ condition }) => condition === 'gone');
    await Promise.all(agents.map((agent) => agent.hear(agent.notices)));
  }

  /** What the agent's machine listed before the attempt must be what its gate then did. */
  #judgeAttempt({ of, step, agent: name }, ran) {
    const { id: instance, state, machine } = this.screens.agents.find((each) => each.name === name);
    const listed = machine.holds.find(({ id }) => id === this.site.idOf(of));
    const standing = listed?.state === 'once' ? listed.steps[step - 1].state : (listed?.state ?? 'released');
    const holders = listed?.ownPasses?.flatMap((pass) => (pass.steps.includes(step) ? pass.instance : [])) ?? [];
    const isAnothers = standing === 'once' && holders.length > 0 && !holders.includes(instance);
    const isFree =
      state === 'running' && standing !== 'held' && standing !== 'used' && (!isAnothers || (listed.hasOpenPass && ran));
    // A team's pass is taken at the hub, so a machine that is cut off may refuse it.
    const isUntakable = standing === 'once' && !machine.isInTouch && !ran;
    if (ran !== isFree && !isUntakable)
      throw new Error(
        `${name} is ${state}, ${machine.name} lists step ${step} of ${of} as ${standing}, and it ${ran ? 'ran' : 'was refused'}`,
      );
    if (ran && this.memory.hasReached(of, machine) && !this.memory.ran(of, step))
      throw new Error(`step ${step} of ${of} ran on ${machine.name} more often than people let it`);
  }

  /** Tries on each machine what the step may have changed. A pass is left for the sequence's own attempts. */
  async #tryGates({ do: action, of = '', name = of }) {
    const { agents, holds, machines } = this.screens;
    const awake = agents.filter(({ condition }) => condition === 'awake');
    const changed = holds.filter(
      (hold) => hold.name === name || hold.name === `${name}h` || (name === '' && action !== 'cut'),
    );
    const tryFree = async (agent) => {
      if ((await agent.runs(FREE)) !== (agent.state === 'running'))
        throw new Error(`${agent.name} is ${agent.state}, and its gate says otherwise`);
    };
    const tryHolds = async (machine) => {
      const agent = awake.findLast((each) => each.machine === machine && each.state === 'running');
      for (const hold of agent ? changed : [])
        if (standingOn(machine, hold.id) !== 'once')
          this.#judgeAttempt({ of: hold.name, step: 1, agent: agent.name }, await agent.runs(STEPS[0], hold.name));
    };
    await Promise.all(changed.length === 0 || name === '' ? awake.map(tryFree) : []);
    await Promise.all(machines.map(tryHolds));
  }

  async #checkWarns({ name, terminal }) {
    const { warnings = [] } = await terminal.check(FREE).catch((error) => ({ warnings: [error.message] }));
    if (warnings.length === 0) throw new Error(`${name} may lack the team's holds, and check does not say so`);
  }

  /** Nothing waits once all is tidied, and the report must agree. */
  #checkReport() {
    return eventually(async () => {
      const { waiting } = (await this.site.hub.web('GET /v1/report')).total.answers;
      return waiting > 0 && `nothing waits, and the hub's report counts ${waiting} as waiting`;
    });
  }
}
