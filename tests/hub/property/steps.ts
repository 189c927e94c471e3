// What each step of a sequence does. `via` is where the person acts: the terminal of a machine, or `web`.
import { STEPS } from './machine.ts';
import { eventually } from './waiting.ts';

const HOUR_MS = 3_600_000;
/** The second looks like a secret, so the hub has it masked. */
export const OPTIONS = ['left', 'set API_KEY=from-env', 'right'];

export const RELEASES = {
  good: {},
  once: { once: true },
  hour: { forMs: HOUR_MS },
  'once within an hour': { once: true, forMs: HOUR_MS },
  'step 1': { step: 1 },
  'step 2': { step: 2 },
};

/** The name of the hold that an objection places. */
export const holdOf = (move) => `${move}h`;
const lineOf = (name, steps) =>
  STEPS.slice(0, steps)
    .map((program) => `${program} ${name}`)
    .join(' && ');
const terminalOf = (site, via) => site.machines[site.hub ? via : 'a'].terminal;
const isWeb = (site, via) => site.hub !== undefined && via === 'web';

/** An agent that a move freezes or ends cannot say what the move's id is. */
async function learnMove(site, name, agent) {
  const { terminal } = agent.machine;
  await eventually(async () => {
    const moves =
      agent.condition() === 'gone'
        ? (await terminal.show(agent.id)).moves
        : (await terminal.inbox()).flatMap(({ move }) => move ?? []);
    const move = moves.findLast(({ text }) => text === site.textOf(name));
    if (!move?.report) return `${name} does not take effect`;
    site.moves.set(name, move.id);
    site.movers.set(name, agent);
  });
}

function letGo(site, { do: action, of, via, text, option }) {
  const id = site.idOf(of);
  if (isWeb(site, via)) return site.hub.web('POST /v1/let-go', { id, action, text, option });
  return terminalOf(site, via)[action](id, text);
}

const PLAYS = {
  async hold(site, { name, steps, via }) {
    const value = lineOf(name, steps);
    const hold = isWeb(site, via)
      ? await site.hub.web('POST /v1/holds', { kind: 'command', value })
      : (await terminalOf(site, via).hold(value)).holds[0];
    site.holds.set(name, hold.id);
  },

  async move(site, { name, kind, agent, steps, approach }) {
    const holds = steps && [{ kind: 'command', value: lineOf(holdOf(name), steps) }];
    const options = kind === 'clarify' ? OPTIONS : undefined;
    const made = await site.agents[agent].move({ kind, text: site.textOf(name), options, holds, approach });
    if (!made) return learnMove(site, name, site.agents[agent]);
    site.moves.set(name, made.move.id);
    site.movers.set(name, site.agents[agent]);
    if (steps) site.holds.set(holdOf(name), made.holds[0].id);
  },

  async pause(site, { name, agent, via }) {
    const [instance, text] = [site.idOf(agent), site.textOf(name)];
    if (isWeb(site, via)) await site.hub.web('POST /v1/orders', { kind: 'pause', instance, text });
    else await terminalOf(site, via).pause(instance, text);
    await learnMove(site, name, site.agents[agent]);
  },

  async release(site, { of, how, via, holder }) {
    const { once, ...extent } = RELEASES[how];
    const id = site.idOf(of);
    const instance = site.idOf(holder);
    if (!isWeb(site, via)) await terminalOf(site, via).release(id, { ...RELEASES[how], instance });
    else await site.hub.web('POST /v1/let-go', { id, action: once ? 'once' : 'release', ...extent, instance });
  },

  async uphold(site, { of, via, text }) {
    if (isWeb(site, via)) await site.hub.web('POST /v1/uphold', { id: site.idOf(of), text });
    else await terminalOf(site, via).uphold(site.idOf(of), text);
  },

  async answer(site, step) {
    const { option, text } = step;
    await letGo(site, isWeb(site, step.via) ? step : { ...step, text: text ?? String(option) });
  },

  resume: async (site, step) => void (await letGo(site, step)),
  unlock: async (site, step) => void (await letGo(site, step)),

  async stop(site, step) {
    const id = site.idOf(step.of);
    if (!isWeb(site, step.via)) return void (await terminalOf(site, step.via).stop(id));
    if (site.agents[step.of]) {
      await site.hub.web('POST /v1/orders', { kind: 'stop', instance: id });
      return void site.orderedToStop.add(id);
    }
    const { move, stops = [] } = await site.hub.web('GET /v1/item', { id });
    await site.hub.web('POST /v1/stop', { id });
    // The stop of a wait or a pause may lose to an answer. A lock stays, so nothing can come first.
    if (move.kind === 'decline') for (const each of stops) site.orderedToStop.add(each.id);
  },

  /** A signed-in person accepts every claim that the hub has. */
  async confirm(site, { via }) {
    if (via !== 'web') return void (await site.machines[via].ask('hubConfirm'));
    const ids = (await site.machines.a.ask('hubStatus')).hubs[0].claims.map(({ id }) => id);
    if (ids.length > 0) await site.hub.web('POST /v1/confirm', { ids });
  },

  attempt: (site, { of, step, agent }) => site.agents[agent].runs(STEPS[step - 1], of),
  launch: (site, { agent }) => site.launch(agent),
};

/** Gives `{ran}` for an attempt, and `{error}` when the product turns the step down. A defect is thrown. */
export async function play(site, step) {
  try {
    return { ran: await PLAYS[step.do](site, step) };
  } catch (error) {
    if (typeof error.code !== 'string' || error.code === 'internal') throw error;
    return { error };
  }
}

/** Whether what the step names is there. A shortened sequence may have lost the step that made it. */
export function isPossible(site, step) {
  const agent = site.agents[step.agent ?? step.of];
  if (step.do === 'launch') return agent.condition() === 'gone';
  if (step.of !== undefined && site.idOf(step.of) === undefined) return false;
  if (step.do === 'stop' && agent) return agent.condition() !== 'gone';
  return step.agent === undefined || agent?.condition() === 'awake';
}
