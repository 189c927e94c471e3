// Plays each step on a lone machine and in a team, and compares what runs, what the agents are told and what waits.
import { isDeepStrictEqual } from 'node:util';
import { shortId } from '../../../platform/short-id.ts';
import { FREE } from './machine.ts';
import { eachStep } from './search.ts';
import { AGENTS, Site } from './site.ts';
import { isPossible, play } from './steps.ts';
import { eventually } from './waiting.ts';

const mapValues = async (names, value) =>
  Object.fromEntries(await Promise.all(names.map(async (name) => [name, await value(name)])));

/** Ids and times differ from site to site. */
function withNames(site, text) {
  const named = [...site.holds, ...site.moves].reduce((sum, [name, id]) => sum.replaceAll(shortId(id), name), text);
  return named.replaceAll(/\d{4}-\d\d-\d\dT[\d:.]+Z| of sequence \d+/g, '');
}

const openMoves = (site, items) =>
  items.flatMap(({ move, isPending }) => (move && (isPending || !move.resolution) ? site.nameOf(move.id) : [])).sort();

async function screenOf(site, { terminal }) {
  const [holds, { instances, waiting }] = await Promise.all([terminal.list(), terminal.status()]);
  return { holds, waits: openMoves(site, waiting), instances };
}

/** An instance's own pass is listed on that instance's machine alone, so these are gathered from all of a site's screens. */
function ownPassesOn(site, screens) {
  const agentWith = (id) => Object.keys(site.agents).find((name) => site.agents[name].id === id);
  return [...new Set(Object.values(screens))]
    .flatMap(({ holds }) => holds)
    .flatMap(({ id, ownPasses = [] }) =>
      ownPasses.flatMap(({ instance, steps }) => steps.map((step) => ({ id, step, agent: agentWith(instance) }))),
    );
}

/** What a listed hold lets any instance do. */
function sharedStanding(site, { id, state, steps, hasOpenPass }, ownPasses) {
  const isOwn = (number) => ownPasses.some((pass) => pass.id === id && pass.step === number);
  const open = steps.flatMap((step) => (step.state === 'once' && !isOwn(step.number) ? step.number : []));
  return [site.nameOf(id), state === 'once' && hasOpenPass === false ? 'held' : state, ...open].join(' ');
}

async function outcomeOf(site, machines, agents) {
  const read = new Map();
  const screen = (machine) => read.get(machine) ?? read.set(machine, screenOf(site, machine)).get(machine);
  const [screens, told] = await Promise.all([
    mapValues(machines, (name) => screen(site.machines[name])),
    mapValues(agents, (name) => site.agents[name].notices()),
  ]);
  const ownPasses = ownPassesOn(site, screens);
  const facts = {
    'the own passes': ownPasses.map(({ id, step, agent }) => `${site.nameOf(id)} ${step} ${agent}`).sort(),
  };
  for (const [name, { holds, waits }] of Object.entries(screens)) {
    facts[`the holds on ${name}`] = holds.map((hold) => sharedStanding(site, hold, ownPasses)).sort();
    facts[`what waits on ${name}`] = waits;
  }
  for (const name of agents) {
    const agent = site.agents[name];
    const { state = 'ended' } = screens[AGENTS[name].on].instances.find(({ id }) => id === agent.id) ?? {};
    facts[`agent ${name}`] = [state.replace('archived', 'ended'), agent.condition()];
    facts[`what ${name} is told`] = told[name].map(({ text }) => withNames(site, text)).sort();
  }
  for (const [name, agent] of site.movers) {
    const { resolution } = (await agent.machine.terminal.show(site.idOf(name))).move;
    facts[`how ${name} ended`] = [resolution?.how, resolution?.text];
  }
  return { facts, told };
}

function difference(what, lone, team) {
  if (isDeepStrictEqual(lone, team)) return undefined;
  return `${what}: ${JSON.stringify(lone)} on a lone machine, ${JSON.stringify(team)} in a team`;
}

export class SameOutcome {
  lone = new Site();
  team = new Site();

  async start(database) {
    await Promise.all([this.lone.start(), this.team.start(database)]);
  }

  async tidy() {
    await Promise.all([this.lone.tidy(), this.team.tidy()]);
  }

  async close() {
    await Promise.all([this.lone.close(), this.team.close()]);
  }

  async play({ steps, only, isExample }) {
    this.isExample = isExample;
    this.machines = only ? [only] : ['a', 'b'];
    this.agents = only ? ['z'] : Object.keys(AGENTS);
    this.only = only;
    await eachStep(steps, (step) => this.#take(step));
    await this.#sweep();
  }

  async #take(step) {
    if (step.do === 'read inbox') return this.#compareInboxes();
    if (!isPossible(this.lone, step)) return;
    const lone = await play(this.lone, step);
    if (lone.error && this.isExample) throw lone.error;
    // Only a launch is refused for a reason that the team must share. Other steps name something that is over.
    if (lone.error && step.do !== 'launch') return;
    const team = await play(this.team, step);
    const result = ({ ran, error }) => (error ? 'it is turned down' : (ran ?? 'it is done'));
    const differs = difference('the result', result(lone), result(team));
    if (differs) throw new Error(team.error ? `${differs}: ${team.error.message}` : differs);
    if (step.do === 'attempt') await this.#untilHubHasHeard(step);
    if (step.confirmedVia) await this.#confirm(step);
    await this.#compare();
  }

  /** No verdict waits for the hub, and whom it knows to have been refused decides who gets a pass. */
  #untilHubHasHeard({ agent }) {
    return eventually(async () => {
      const { hubs } = await this.team.agents[agent].machine.ask('hubStatus');
      return hubs[0].queued > 0 && 'the hub does not hear of an attempt';
    });
  }

  async #confirm({ of, confirmedVia: via }) {
    const { team } = this;
    const claimsOn = async (name) => (await team.machines[name].ask('hubStatus')).hubs[0].claims;
    await eventually(async () => {
      const { move, holds } = await team.hub.web('GET /v1/item', { id: team.idOf(of) });
      const isOver = holds.length > 0 ? holds.every(({ released }) => released) : move.resolution;
      if (isOver) return undefined;
      const hasCome = (holds[0] ?? move).claim && (await claimsOn('a')).length > 0;
      const { error } = hasCome ? await play(team, { do: 'confirm', via }) : {};
      return error?.message ?? (hasCome ? 'a claim outlasts its confirmation' : 'the team is shown no claim');
    });
  }

  async #compare() {
    const sites = [this.lone, this.team];
    let outcomes = [];
    await eventually(async () => {
      outcomes = await Promise.all(sites.map((site) => outcomeOf(site, this.machines, this.agents)));
      const [lone, team] = outcomes.map(({ facts }) => facts);
      const differs = Object.keys(lone)
        .map((what) => difference(what, lone[what], team[what]))
        .find(Boolean);
      if (differs || this.only) return differs;
      const { items } = await this.team.hub.web('GET /v1/inbox');
      return difference('what waits at the hub', lone['what waits on a'], openMoves(this.team, items));
    });
    await Promise.all(
      sites.flatMap((site, at) => this.agents.map((name) => site.agents[name].hear(outcomes[at].told[name]))),
    );
  }

  /** A hold waits once it has refused something, which the hub hears late. So this is a step, and a rare one. */
  #compareInboxes() {
    const cards = (site, items) => items.map(({ id, actions }) => `${site.nameOf(id)}: ${actions.toSorted()}`).sort();
    return eventually(async () => {
      const [lone, { items }] = [await this.lone.machines.a.terminal.inbox(), await this.team.hub.web('GET /v1/inbox')];
      return difference('the inbox', cards(this.lone, lone), cards(this.team, items));
    });
  }

  /** One agent of each machine tries every step, so the gates have the last word. */
  async #sweep() {
    const holds = await this.lone.machines.a.terminal.list();
    const tries = holds.flatMap(({ steps }) => steps.map(({ text }) => text.split(' ')));
    for (const agent of this.agents)
      for (const argv of agent === 'y' || tries.length === 0 ? [[FREE]] : tries) {
        const [lone, team] = await Promise.all([this.lone, this.team].map((site) => site.agents[agent].runs(...argv)));
        const differs = difference(`at the end, whether ${agent} runs '${argv.join(' ')}'`, lone, team);
        if (differs) throw new Error(differs);
      }
  }
}
