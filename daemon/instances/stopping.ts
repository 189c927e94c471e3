// What a move or a new hold does to the processes of one instance. Each function needs the tree to itself.

import type { ProcessId, StopReport } from '../../model/records.ts';
import { blockingMoves, type Demand, mustStayFrozen } from '../../model/standing.ts';
import { isAlive, sameProcess, together } from '../../platform/processes.ts';
import { system } from '../../platform/system.ts';
import type { IndexedHolds } from '../../policy/attempt.ts';
import { conversationOf, type TreeProcess, underWay, withDescendants } from '../../policy/callers/conversation.ts';
import { BUILT_IN_WATCH } from '../../policy/match/built-in-holds.ts';
import { isHandOff } from '../../policy/match/hand-offs.ts';
import { mindsWire } from '../../policy/messages/endpoints.ts';
import { stopHeldContainers } from '../containers/new-holds.ts';
import { thawContainers, treatContainers } from '../containers/own.ts';
import { socketNamesOf } from '../containers/sockets.ts';
import { followed } from '../containers/starts.ts';
import { isClosed } from '../decisions/answer.ts';
import { processFacts } from '../decisions/process-facts.ts';
import { recordedLine } from '../masking.ts';
import { cutConnections } from '../wire/cut.ts';
import { informRelay } from '../wire/relays.ts';
import { hasWire, holdSetOf } from '../wire/routes.ts';
import { asWritten } from './as-written.ts';
import { doingsOf } from './doings.ts';
import { type Enforcer, merged, processView } from './enforcer.ts';
import { familyOf } from './gates.ts';
import type { Supervision } from './supervision.ts';

const KILL_ROUNDS = 5;
const STAND_IN_PATIENCE_MS = 5000;
/** `D` is a process inside a trapped call, or its `vfork` parent: it stops before it runs again. */
const STOPPED = /[TtD]/;

type Treated = Partial<Record<'killed' | 'frozen' | 'running', TreeProcess[]>>;

function policyOf(supervision: Supervision): string[] {
  const { root, trapsReads } = supervision.instance.launch;
  const { holdSets } = supervision.services.binding;
  const watch = holdSets.watchOf(supervision.where);
  const closed = isClosed(supervision);
  return [
    `exec=${closed ? 'ask' : watch.execs ? 'cached' : 'alone'}`,
    ...BUILT_IN_WATCH.names.map((name) => `name=${name}`),
    ...[...BUILT_IN_WATCH.words, ...watch.words].map((word) => `word=${word}`),
    ...[...watch.paths, ...(closed ? [root] : [])].map((path) => `path=${path}`),
    ...holdSets.readsOf(supervision.where).map((path) => `read=${path}`),
    `tree=${root}`,
    ...(trapsReads ? ['reads=1'] : []),
    ...(watch.links ? ['links=1'] : []),
    ...(watch.ports === 'all' ? ['*'] : watch.ports).map((port) => `port=${port}`),
    ...(hasWire(supervision) && mindsWire(holdSetOf(supervision)) ? ['wire=1'] : []),
    ...(hasWire(supervision) ? socketNamesOf(supervision) : []).map((name) => `socket=${name}`),
    ...supervision.services.guarded().map((pid) => `guard=${pid}`),
  ];
}

async function informGate(supervision: Supervision, enforcer: Enforcer, afresh: boolean): Promise<void> {
  if (!isClosed(supervision)) supervision.newWork.reset();
  const policy = policyOf(supervision);
  const text = policy.join('\0');
  if (!afresh && text === supervision.applied) return;
  await enforcer.apply(policy);
  if (supervision.enforcer === enforcer) supervision.applied = text;
}

/** `afresh` empties the gate's cache even if the entries are the same, as a new hold needs. */
export async function applyPolicy(supervision: Supervision, enforcer: Enforcer, afresh = false): Promise<void> {
  await Promise.all([informGate(supervision, enforcer, afresh), informRelay(supervision)]);
}

/** With no gate, a hold is in force once the shim has written its stand-ins. */
export async function awaitStandIns(supervision: Supervision, programs: string[]): Promise<void> {
  const isDone = (): boolean =>
    supervision.instance.end !== undefined || programs.every((name) => supervision.standIns.has(name));
  if (!(await supervision.until(isDone, STAND_IN_PATIENCE_MS))) throw new Error('its shim does not answer');
}

async function freeze(supervision: Supervision, enforcer: Enforcer): Promise<TreeProcess[]> {
  supervision.frozen = true;
  return enforcer.freeze();
}

export async function thawIfDue(supervision: Supervision, enforcer: Enforcer): Promise<void> {
  if (mustStayFrozen(supervision.state, supervision.instance)) return;
  await thawContainers(supervision);
  if (!supervision.frozen || mustStayFrozen(supervision.state, supervision.instance)) return;
  await enforcer.thaw();
  supervision.frozen = false;
}

/** These writers, and those of the candidates that are further down their pipelines. */
function withReaders(writers: number[], candidates: number[]): number[] {
  const pipeline = new Set(writers);
  let inputs: [number, string][] | undefined;
  for (const writer of pipeline) {
    const pipes = [1, 2].map((fd) => system.streamOf(writer, fd)).filter((target) => target.startsWith('pipe:'));
    if (pipes.length === 0) continue;
    inputs ??= candidates.map((pid) => [pid, system.streamOf(pid, 0)]);
    for (const [pid, input] of inputs) if (pipes.includes(input)) pipeline.add(pid);
  }
  return [...pipeline];
}

function conversation({ roles }: Supervision, tree: TreeProcess[], callers: number[]): Set<number> {
  const pids = tree.map(({ pid }) => pid);
  const inside = callers.filter((pid) => pids.includes(pid));
  const pipeline = together(() => withReaders(inside, pids), pids);
  return conversationOf(tree, roles, pipeline);
}

function reportOf(supervision: Supervision, { killed = [], frozen = [], running = [] }: Treated): StopReport {
  return {
    killed: asWritten(supervision, killed),
    frozen: frozen.map(processView),
    running: asWritten(supervision, running),
    handedOff: [],
  };
}

/** A script's process shows its interpreter, so its exec is what says which program it is. */
function handOffsIn(supervision: Supervision, processes: TreeProcess[]): string[] {
  return processes.flatMap((each) => {
    const exec = supervision.execOf(each) ?? each;
    return isHandOff(exec.argv) && !followed.has(exec) ? recordedLine(exec.argv) : [];
  });
}

/** Adds the work that may go on elsewhere, now that the `stopped` processes no longer follow it. */
function reportWithHandOffs(supervision: Supervision, treated: Treated, stopped: TreeProcess[]): StopReport {
  const { detached, instance } = supervision;
  const handedOff = [...detached, ...(instance.handOffs ?? []), ...handOffsIn(supervision, stopped)];
  return { ...reportOf(supervision, treated), handedOff: [...new Set(handedOff)] };
}

/** Kills what `choose` picks from a frozen tree, and looks again until it picks nothing. */
async function killChosen(
  enforcer: Enforcer,
  tree: TreeProcess[],
  choose: (tree: TreeProcess[]) => TreeProcess[],
): Promise<{ killed: TreeProcess[]; left: TreeProcess[] }> {
  const doomed = new Map<number, TreeProcess>();
  let left = tree;
  for (let round = 0; round < KILL_ROUNDS; round++) {
    const chosen = choose(left).filter(({ pid }) => !doomed.has(pid));
    if (chosen.length === 0) break;
    for (const each of chosen) doomed.set(each.pid, each);
    left = await enforcer.kill(chosen);
    // A death can wake a stopped process, when it orphans that one's group.
    if (left.some(({ state }) => !STOPPED.test(state))) left = await enforcer.freeze();
  }
  const survivors = new Set(left.map(({ pid }) => pid));
  return { killed: [...doomed.values()].filter(({ pid }) => !survivors.has(pid)), left };
}

/** Lets the commands under way finish, and lists them. */
export async function listWork(supervision: Supervision, enforcer: Enforcer, callers: number[]): Promise<StopReport> {
  const { instance, newWork } = supervision;
  const tree = await enforcer.scan();
  const talking = conversation(supervision, tree, callers);
  // In a teammate of unknown make, nothing tells the agent itself from a command of its own.
  const canTell =
    instance.launch.host !== undefined ||
    blockingMoves(supervision.state, instance).some((move) => move.made.instance === instance.id);
  newWork.letFinish(canTell ? underWay(tree, talking) : []);
  return reportOf(supervision, { running: tree.filter(({ pid }) => !talking.has(pid)) });
}

async function freezeAll(supervision: Supervision, enforcer: Enforcer): Promise<StopReport> {
  const tree = await freeze(supervision, enforcer);
  // A call that is being judged now must not fail for the pause.
  supervision.newWork.letAlsoFinish(tree.filter(({ state }) => state === 'D'));
  const frozen = tree.filter(({ state }) => STOPPED.test(state));
  const running = tree.filter(({ state }) => !STOPPED.test(state));
  await thawIfDue(supervision, enforcer);
  return reportWithHandOffs(supervision, { running, frozen }, tree);
}

async function meetInTree(
  supervision: Supervision,
  enforcer: Enforcer,
  demand: Demand,
  callers: number[],
): Promise<StopReport> {
  if (demand === 'list') return listWork(supervision, enforcer, callers);
  if (demand === 'freeze-all') return freezeAll(supervision, enforcer);
  supervision.newWork.letFinish([]);
  const tree = await freeze(supervision, enforcer);
  // The end itself comes once the record is on disk.
  if (demand === 'end') return reportWithHandOffs(supervision, { killed: tree }, tree);
  const talking = conversation(supervision, tree, callers);
  const { killed, left } = await killChosen(enforcer, tree, (each) => each.filter(({ pid }) => !talking.has(pid)));
  const isFrozen = ({ pid, state }: TreeProcess): boolean =>
    demand === 'freeze' && talking.has(pid) && STOPPED.test(state);
  const running = left.filter((each) => (demand === 'freeze' ? !isFrozen(each) : !talking.has(each.pid)));
  await thawIfDue(supervision, enforcer);
  return reportWithHandOffs(supervision, { killed, running, frozen: left.filter(isFrozen) }, killed);
}

/** The tree comes first, so that nothing in it starts a container meanwhile. */
export async function meetDemand(
  supervision: Supervision,
  enforcer: Enforcer,
  demand: Demand,
  callers: number[],
): Promise<StopReport> {
  const inTree = await meetInTree(supervision, enforcer, demand, callers);
  const treatment = demand === 'list' ? 'list' : demand === 'freeze-all' ? 'freeze' : 'kill';
  return merged([inTree, await treatContainers(supervision, treatment)]);
}

interface Offender extends TreeProcess {
  /** Its own command line is surely the held one. */
  isHeldCommand: boolean;
}

async function doingHeld(supervision: Supervision, tree: TreeProcess[], added: IndexedHolds): Promise<Offender[]> {
  const { binding } = supervision.services;
  const newHolds = added.holds.map(({ id }) => id);
  const found: Offender[] = [];
  const doings = together(
    () => tree.map((each) => ({ each, subjects: doingsOf(supervision, each, added.set) })),
    tree.map(({ pid }) => pid),
  );
  for (const { each, subjects } of doings) {
    const lineage = (): ProcessId[] => familyOf(supervision, each);
    const facts = { layer: 'running', newHolds, process: processFacts(each.pid), lineage } as const;
    const decisions = await Promise.all(
      subjects.map((subject) => binding.decide(supervision.where, { ...facts, subjects: () => [subject] })),
    );
    const isHeldCommand = subjects.some(
      ({ layer }, at) => layer === 'exec' && decisions[at]?.refused.some(({ certain }) => certain),
    );
    if (decisions.some(({ refusal }) => refusal)) found.push({ ...each, isHeldCommand });
  }
  return found;
}

/**
 * Kills what is already doing a newly held thing. The caller, a host and its services are only listed. So is any other
 * launched process, unless it is the held command itself and the caller is not below it.
 */
async function killHeldWork(
  supervision: Supervision,
  enforcer: Enforcer,
  added: IndexedHolds,
  callers: number[],
): Promise<StopReport> {
  const { roles, profile } = supervision;
  if ((await doingHeld(supervision, await enforcer.scan(), added)).length === 0) return merged([]);
  let doomed: TreeProcess[] = [];
  // The gate ends with the launched process, and may be gone before it answers.
  const unlessRunEnded = (error: unknown): { killed: TreeProcess[]; left: TreeProcess[] } => {
    if (!doomed.some(({ pid }) => pid === roles.agent?.pid) || doomed.some(isAlive)) throw error;
    return { killed: doomed, left: [] };
  };
  try {
    const tree = await freeze(supervision, enforcer);
    const offenders = await doingHeld(supervision, tree, added);
    const mayEndRun = !profile && !tree.some(({ pid }) => callers.includes(pid));
    const commands = new Set(offenders.filter(({ isHeldCommand }) => mayEndRun && isHeldCommand).map(({ pid }) => pid));
    const isDoomed = (each: TreeProcess): boolean =>
      commands.has(each.pid) || (!callers.includes(each.pid) && roles.roleOf(each) === 'command');
    const roots = tree.filter((each) => isDoomed(each) && offenders.some(({ pid }) => pid === each.pid));
    doomed = withDescendants(tree, roots).filter(isDoomed);
    const { killed, left } = await killChosen(enforcer, tree, () => doomed).catch(unlessRunEnded);
    const stillThere = (each: TreeProcess): boolean =>
      !callers.includes(each.pid) && [...offenders, ...doomed].some((other) => sameProcess(other, each));
    const running = left.filter(stillThere);
    return { ...reportOf(supervision, { killed, running }), handedOff: handOffsIn(supervision, killed) };
  } finally {
    await thawIfDue(supervision, enforcer).catch(unlessRunEnded);
  }
}

/** Ends what a new hold forbids and is under way: processes, and then the connections that must be read from now on. */
export async function stopHeldWork(
  supervision: Supervision,
  enforcer: Enforcer,
  added: IndexedHolds,
  callers: number[],
): Promise<StopReport> {
  const report = await killHeldWork(supervision, enforcer, added, callers);
  const hasEndedRun = report.killed.some(({ pid }) => pid === supervision.roles.agent?.pid);
  if (!hasEndedRun) await cutConnections(supervision, enforcer, added.set);
  return merged([report, await stopHeldContainers(supervision, added)]);
}
