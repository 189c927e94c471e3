// An instance with no gate to hold it together: one under `--enforce text`, or one whose gate has died. Orphans have
// left the family tree, so they are also found by their session and by the variable that they inherit.
import { setTimeout as sleep } from 'node:timers/promises';
import type { ProcessId } from '../../model/records.ts';
import type { Instance } from '../../model/state.ts';
import {
  allProcesses,
  isAlive,
  lineage,
  type ProcessFacts,
  readArgv,
  readEnviron,
  sameProcess,
  together,
} from '../../platform/processes.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import { orElse } from '../../platform/system/facts.ts';
import { system } from '../../platform/system.ts';
import { type TreeProcess, withDescendants } from '../../policy/callers/conversation.ts';
import type { Enforcer } from './enforcer.ts';

const PATIENCE_MS = 3000;
/** However long each scan takes. */
const FEWEST_ROUNDS = 20;
const ROUND_MS = 5;
const LINGER_MS = 5000;
const LINGER_ROUND_MS = 100;
const MARK = 'AGENCY_HOLD_INSTANCE=';

/** The instance that a process's environment names. */
export function markOf(pid: number): string | undefined {
  return readEnviron(pid)
    .find((entry) => entry.startsWith(MARK))
    ?.slice(MARK.length);
}

function signal(targets: ProcessId[], name: NodeJS.Signals): void {
  // A process that cannot be signalled has ended, or is not ours; the next scan tells which.
  for (const { pid } of together(() => targets.filter(isAlive))) orElse(false, () => process.kill(pid, name));
}

export class LooseTree implements Enforcer {
  private readonly instance: Instance;
  private readonly known: () => ProcessId[];

  /** `known` gives processes that are or were in the instance. */
  constructor(instance: Instance, known: () => ProcessId[]) {
    this.instance = instance;
    this.known = known;
  }

  async apply(): Promise<void> {}

  async scan(): Promise<TreeProcess[]> {
    return together(() => this.list());
  }

  async freeze(): Promise<TreeProcess[]> {
    const signalled = new Set<number>();
    const deadline = performance.now() + PATIENCE_MS;
    for (let round = 0; round < FEWEST_ROUNDS || performance.now() < deadline; round++) {
      const tree = await this.scan();
      const moving = tree.filter(({ pid, state }) => !/[Tt]/.test(state) && !(state === 'D' && signalled.has(pid)));
      if (moving.length === 0) return tree;
      signal(moving, 'SIGSTOP');
      for (const { pid } of moving) signalled.add(pid);
      await sleep(round === 0 ? 0 : ROUND_MS);
    }
    return this.scan();
  }

  async kill(processes: ProcessId[]): Promise<TreeProcess[]> {
    signal(processes, 'SIGKILL');
    const deadline = performance.now() + PATIENCE_MS;
    while (performance.now() < deadline && together(() => processes.some(isAlive))) await sleep(ROUND_MS);
    return this.scan();
  }

  /** Gives what the agent left running, such as a `tee`, some seconds to finish. */
  async linger(): Promise<void> {
    const deadline = performance.now() + LINGER_MS;
    const canFinish = ({ state }: TreeProcess): boolean => !/[Tt]/.test(state);
    while (performance.now() < deadline && (await this.scan()).some(canFinish)) await sleep(LINGER_ROUND_MS);
  }

  async thaw(): Promise<void> {
    signal((await this.scan()).reverse(), 'SIGCONT');
  }

  async end(): Promise<void> {
    await this.kill(await this.freeze());
  }

  /** Parents come before their children. */
  private list(): TreeProcess[] {
    const { id, launch } = this.instance;
    const everyone = allProcesses().sort((a, b) => a.start - b.start || a.pid - b.pid);
    const starts = new Map(everyone.map(({ pid, start }) => [pid, start]));
    const members = new Map(
      this.known().flatMap(({ pid, start }) => ((starts.get(pid) ?? start) === start ? [[pid, start] as const] : [])),
    );
    const sessions = new Set(everyone.flatMap((each) => (sameProcess(each, launch.shim) ? each.sid : [])));
    // `env -i` leaves no variable to go by, and macOS shows none for its own programs.
    const isBareOrphan = ({ pid, ppid, sid }: ProcessFacts): boolean =>
      ppid === 1 &&
      sessions.has(sid) &&
      !readEnviron(pid).some(Boolean) &&
      isWithin(system.linkOf(pid, 'cwd'), launch.root) &&
      !lineage(launch.shim.pid)?.some((above) => above.pid === pid);
    const belongs = (each: ProcessFacts): boolean =>
      members.has(each.pid) ||
      members.has(each.ppid) ||
      each.start >= (members.get(each.sid) ?? Number.POSITIVE_INFINITY) ||
      markOf(each.pid) === id ||
      isBareOrphan(each);
    const isSupervisor = ({ pid }: ProcessFacts): boolean => pid === process.pid || pid === launch.shim.pid;
    const rest = new Set(
      everyone.filter((each) => each.start >= launch.shim.start && each.state !== 'Z' && !isSupervisor(each)),
    );
    const found: ProcessFacts[] = [];
    // A member can show that an earlier process is one too.
    for (let before = -1; before < found.length; ) {
      before = found.length;
      for (const each of rest) {
        if (!belongs(each)) continue;
        rest.delete(each);
        members.set(each.pid, each.start);
        sessions.add(each.sid);
        found.push(each);
      }
    }
    const tree = found.map((each) => ({ ...each, argv: readArgv(each.pid) }));
    const pids = new Set(found.map(({ pid }) => pid));
    const tops = tree.filter(({ ppid }) => !pids.has(ppid));
    return withDescendants(tree, tops);
  }
}
