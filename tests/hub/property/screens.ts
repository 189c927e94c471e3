// What the screens of a team must say. Each rule gives a complaint, or nothing.
import { maskSecrets } from '../../../platform/pure/secrets/mask.ts';

const STANDSTILLS = { clarify: 'waiting', pause: 'paused', decline: 'locked' };
const show = JSON.stringify;
const isOpen = ({ kind, resolution }) => !resolution && kind !== 'archive';
const claimsOf = (row) => row.claims ?? (row.claim ? [row.claim] : []);
const claimOf = (row, { nameAtHub }) => claimsOf(row).find(({ machine }) => machine.name === nameAtHub);

async function readMachine(machine) {
  const [holds, status] = await Promise.all([machine.terminal.list(), machine.terminal.status()]);
  const [link] = status.hubs;
  machine.nameAtHub = link.machine ?? machine.nameAtHub;
  const isInTouch = link.connected && link.problems.length === 0;
  return { ...machine, holds, status, said: link, isInTouch };
}

async function readItem({ hub }, id) {
  return hub.web('GET /v1/item', { id }).catch((error) => {
    if (error.code !== 'not-found') throw error;
  });
}

async function readAgent(site, machines, [name, agent]) {
  const machine = machines.find((each) => each.name === agent.machine.name);
  const { state = 'ended', task } = machine.status.instances.find(({ id }) => id === agent.id) ?? {};
  const own = [...site.movers].filter(([, mover]) => mover === agent);
  const moves = await Promise.all(own.map(async ([move]) => (await machine.terminal.show(site.idOf(move))).move));
  return {
    ...agent,
    name,
    machine,
    state,
    task,
    moves,
    mustEnd: site.orderedToStop.has(agent.id),
    notices: await agent.notices(),
    condition: agent.condition(),
  };
}

/** Every screen, and what the agents have yet to hear. */
export async function readScreens(site) {
  const items = (names) =>
    Promise.all([...names].map(async ([name, id]) => ({ name, id, item: await readItem(site, id) })));
  // The hub's holds come first, so a machine that they count as up to date is so when it is read.
  const holds = await items(site.holds);
  const machines = await Promise.all(site.distinctMachines.map(readMachine));
  const [agents, moves, inbox, live] = await Promise.all([
    Promise.all(Object.entries(site.agents).map((entry) => readAgent(site, machines, entry))),
    items(site.moves),
    site.hub.web('GET /v1/inbox'),
    site.hub.web('GET /v1/instances', { state: 'live' }),
  ]);

  return { machines, agents, holds, moves, inbox: inbox.items, live: live.instances };
}

export const standingOn = (machine, id) => machine.holds.find((hold) => hold.id === id)?.state ?? 'released';

function standingAtHub({ standing, released, lifted, pass }) {
  return standing ?? (released ? 'released' : pass && !pass.takenBy ? 'once' : lifted ? 'lifted' : 'held');
}

function* linkComplaints({ name, link, isRevoked, isInTouch, said }) {
  if (link.isCut || isRevoked) {
    if (said.connected || said.problems.length === 0) yield `${name} is cut off, and hub status says ${show(said)}`;
  } else if (!isInTouch) yield `${name} stays behind: ${show(said)}`;
}

function* agentComplaints({ name, id, task, state, condition, machine, mustEnd }, { live }) {
  if (mustEnd && machine.isInTouch && condition !== 'gone') yield `${name} was stopped on the page, and goes on`;
  const expected = { paused: 'frozen', ended: 'gone', archived: 'gone' }[state] ?? 'awake';
  if (condition !== expected) yield `status calls ${name} ${state}, and its process is ${condition}`;
  const waits = machine.status.waiting.flatMap(({ move }) => (move && !move.approach && isOpen(move) ? move : []));
  const causes = waits.flatMap((move) => (move.task === task && STANDSTILLS[move.kind]) || []);
  if (Object.values(STANDSTILLS).includes(state) && !causes.includes(state))
    yield `${name} is ${state}, and its inbox has no cause`;
  if (state === 'running' && causes.length > 0) yield `${name} runs, and its inbox has it wait`;
  const atHub = live.find((each) => each.id === id)?.state ?? 'ended';
  if (machine.isInTouch && atHub !== state.replace('archived', 'ended'))
    yield `${name} is ${state}, and the hub calls it ${atHub}`;
}

function* holdComplaints({ name, id, item }, machine, { inbox }, memory) {
  const here = standingOn(machine, id);
  if (memory.mustHold(name, machine) && here !== 'held')
    yield `${name} is ${here} on ${machine.name}, where nobody let it go`;
  if (!item) {
    if (machine.isInTouch && here !== 'released') yield `the hub lacks ${name}, and ${machine.name} shows no problem`;
    return;
  }
  const [row] = item.holds;
  const [there, claim] = [standingAtHub(row), claimOf(row, machine)];
  const isCounted = !item.coverage.missing.some((each) => each.name === machine.nameAtHub);
  const both = `${name} is ${there} at the hub and ${here} on ${machine.name}`;
  if (!machine.isInTouch) {
    // The hub cannot know what a machine has done by itself since it was cut off.
    const isKnown = !machine.isRevoked && !memory.hasActedUnseen(machine);
    // It still lists the offer of a pass that another has since taken. An offer lets nothing run without the hub.
    const isStaleOffer = here === 'once' && row.pass?.takenBy && row.pass.takenBy.name !== machine.nameAtHub;
    if (isKnown && isCounted && there === 'held' && here !== 'held' && !row.pass?.open?.length && !isStaleOffer)
      yield `${both}, which is counted`;
    return;
  }
  const hasTakenPass = row.pass?.takenBy?.name === machine.nameAtHub && row.pass.open?.length > 0;
  const holders = (row.ownPasses ?? []).map(({ instance }) => instance);
  const hasHolder = machine.status.instances.some((instance) => holders.includes(instance.id));
  const isOthersOwn = holders.length > 0 && !hasHolder && !row.pass;
  const isAnothersPass = there === 'once' && here === 'held' && (row.pass?.takenBy !== undefined || isOthersOwn);
  if (item.coverage.missing.some((each) => each.name === machine.nameAtHub && !each.problem))
    yield `${machine.name} does not confirm the latest change of ${name}`;
  if (there === 'released' && here !== 'released') yield both;
  if (here !== there && !claim && !hasTakenPass && !isAnothersPass) yield `${both}, with no claim`;
  if (there === 'held' && here !== 'held' && isCounted) yield `${both}, which is counted as holding`;
  if (there === 'held' && here === 'held' && !isCounted) yield `${both}, which is not counted: ${show(item.coverage)}`;
  if (claim && here === 'held') yield `${both}, of which the hub shows a claim: ${show(claim)}`;
  if (row.claim && !inbox.some(({ holds }) => holds.some((hold) => hold.id === id)))
    yield `the claim on ${name} is not in the hub's inbox`;
  if (row.claim && !machine.said.claims.some((each) => each.id === id))
    yield `hub status on ${machine.name} lacks the claim on ${name}`;
}

const waitsOn = ({ status }, id) => status.waiting.some(({ move }) => move?.id === id && isOpen(move));

function* moveComplaints({ name, id, item }, { agents, machines, inbox }, memory) {
  // A machine that is in touch follows the team's choice, whichever other machine is cut off.
  for (const machine of machines)
    if (machine.isInTouch && item?.move.resolution?.isTeams && waitsOn(machine, id))
      yield `${name} is over at the hub, and waits on ${machine.name}`;
  const agent = agents.find(({ moves }) => moves.some((move) => move.id === id));
  const own = agent?.moves.find((move) => move.id === id);
  if (!own || !agent.machine.isInTouch) return;
  if (!item) {
    if (isOpen(own)) yield `the hub lacks ${name}, and its machine shows no problem`;
    return;
  }
  const { move, isPending } = item;
  if (isPending && machines.every(({ isInTouch }) => isInTouch)) yield `${name} stays pending`;
  if (isOpen(move) && !inbox.some((each) => each.id === id)) yield `${name} is open, and not in the hub's inbox`;
  if (!STANDSTILLS[own.kind] || own.approach) return;
  const shown = move.applied ?? move.resolution ?? claimOf(move, agent.machine);
  const ending = (given) => show(given ? [given.how, given.text && maskSecrets(given.text)] : 'open');
  if (agent.condition !== 'gone' && ending(shown) !== ending(own.resolution))
    yield `${name} is ${ending(shown)} at the hub, and ${ending(own.resolution)} on its machine`;
  if (agent.condition === 'gone' && Boolean(shown) !== Boolean(own.resolution))
    yield `${name} is ${ending(shown)} at the hub, and ${ending(own.resolution)} where its agent ended`;
  if (agent.condition === 'awake' && own.resolution && own.resolution.how !== 'stopped') {
    const told = memory.toldOf(agent, id);
    if (!told?.includes(maskSecrets(own.resolution.text ?? '')))
      yield `${name} is shown as ${ending(own.resolution)}, and ${agent.name} was told ${show(told)}`;
  }
  if (own.resolution?.text?.includes('***')) yield `${agent.name} is given a masked answer: ${own.resolution.text}`;
  if (!move.task) return;
  for (const other of machines.filter(({ isInTouch }) => isInTouch)) {
    if (!waitsOn(other, id) && isOpen(move) && !claimOf(move, other))
      yield `${name} is open at the hub, and over on ${other.name} with no claim`;
  }
}

export function* complaintsOf(screens, memory) {
  for (const machine of screens.machines) yield* linkComplaints(machine);
  for (const agent of screens.agents) yield* agentComplaints(agent, screens);
  for (const hold of screens.holds)
    for (const machine of screens.machines) yield* holdComplaints(hold, machine, screens, memory);
  for (const move of screens.moves) yield* moveComplaints(move, screens, memory);
}
