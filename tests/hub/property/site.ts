// Where sequences are played: a lone machine, or a team of two with a hub. Both have the same three agents.
// In a team, a person is signed in at machine `a`, and nobody is at `b`.
import { PASSPHRASE } from '../support.ts';
import { startAgent } from './agent.ts';
import { PERSON, PROJECT, startOwnHub } from './hub.ts';
import { startLink, startMachine } from './machine.ts';
import { eventually } from './waiting.ts';

export const AGENTS = { x: { on: 'a', task: 'shared' }, y: { on: 'b', task: 'shared' }, z: { on: 'b' } };

export const signIn = (machine) => machine.ask('hubLogin', { who: PERSON, passphrase: PASSPHRASE });

export class Site {
  machines = {};
  agents = {};
  /** The ids of this sequence's holds and moves, by the names that its steps give them. */
  holds = new Map();
  moves = new Map();
  /** The agent that each move is about. */
  movers = new Map();
  /** The instances whose machines have been ordered to stop them. */
  orderedToStop = new Set();
  #sequences = 0;

  /** Without a database it is a lone machine, which both `a` and `b` name. */
  async start(database = undefined) {
    if (database) {
      this.hub = await startOwnHub(database);
      await Promise.all(['a', 'b'].map((name) => this.#join(name)));
      await signIn(this.machines.a);
    } else this.machines.a = this.machines.b = await startMachine('lone');
    await this.tidy();
  }

  async #join(name) {
    const machine = await startMachine(name);
    this.machines[name] = machine;
    machine.link = await startLink(this.hub.port);
    const { pathname, hash } = new URL(await this.hub.invite('machine', name));
    await machine.ask('hubJoin', { url: machine.link.url + pathname + hash, as: PROJECT });
  }

  get distinctMachines() {
    return [...new Set(Object.values(this.machines))];
  }

  /** A move's text, which no earlier sequence has used. */
  textOf(name) {
    return `${name} of sequence ${this.#sequences}`;
  }

  nameOf(id) {
    return [...this.holds, ...this.moves].find(([, known]) => known === id)?.[0] ?? id;
  }

  idOf(name) {
    return this.holds.get(name) ?? this.moves.get(name) ?? this.agents[name]?.id;
  }

  async launch(name, { on, task } = AGENTS[name]) {
    this.agents[name] = await startAgent(this.machines[on], task);
  }

  /** Leaves nothing held, waiting or untold, and every agent running. */
  async tidy() {
    if (this.hub) await eventually(() => this.#tidyHub());
    await eventually(async () => (await Promise.all(this.distinctMachines.map(tidyMachine))).find(Boolean));
    await eventually(
      () => Object.values(this.agents).some((each) => each.condition() === 'frozen') && 'an agent stays frozen',
    );
    await Promise.all(
      Object.keys(AGENTS).map(async (name) => {
        if (this.agents[name]?.condition() !== 'awake') await this.launch(name);
      }),
    );
    await Promise.all(Object.values(this.agents).map(async (agent) => agent.hear(await agent.notices())));
    this.holds.clear();
    this.moves.clear();
    this.movers.clear();
    this.#sequences++;
  }

  async #tidyHub() {
    const { web } = this.hub;
    const links = await Promise.all(this.distinctMachines.map((each) => each.ask('hubStatus')));
    const behind = links.flatMap(({ hubs }) => hubs).find(({ connected }) => !connected);
    if (behind) return `a machine does not come back: ${behind.problems}`;
    const ignoreRace = (error) => {
      if (error.code !== 'conflict') throw error;
    };
    for (const { id } of (await web('GET /v1/holds', { state: 'open' })).holds)
      await web('POST /v1/let-go', { id, action: 'release' }).catch(ignoreRace);
    const { items } = await web('GET /v1/inbox');
    for (const { id, actions, isPending, move } of items) {
      const action = !isPending && endingOf(actions);
      // A machine's own ending of a move stands, so the team can only confirm it.
      if (move?.claim) await web('POST /v1/confirm', { ids: [id] });
      else if (action === 'uphold') await web('POST /v1/uphold', { id }).catch(ignoreRace);
      else if (action)
        await web('POST /v1/let-go', { id, action, text: action === 'answer' ? 'done' : undefined }).catch(ignoreRace);
    }
    if (items.length > 0) return `the hub's inbox cannot be emptied: ${JSON.stringify(items[0])}`;
    return links.some(({ hubs }) => hubs[0].queued > 0) && 'events stay queued on a machine that is connected';
  }

  async close() {
    await Promise.all(Object.values(this.agents).map((agent) => agent.end()));
    for (const machine of this.distinctMachines) {
      machine.link?.close();
      await machine.remove();
    }
    await this.hub?.close();
  }
}

const endingOf = (actions) =>
  ['release', 'answer', 'resume', 'unlock', 'uphold'].find((each) => actions.includes(each));

async function tidyMachine({ name, terminal }) {
  const [holds, [item]] = await Promise.all([terminal.list(), terminal.inbox()]);
  const action = holds[0] ? 'release' : item && endingOf(item.actions);
  if (!action) return undefined;
  const { id } = holds[0] ?? item;
  const failure = await terminal[action](id, action === 'answer' ? 'done' : undefined).then(() => 'it is back', String);
  return `${name} cannot ${action} ${id}: ${failure}`;
}
