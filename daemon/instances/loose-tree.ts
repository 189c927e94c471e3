// An instance with no gate to hold it together: one under `--enforce text`, or one whose gate has died. Orphans have
// left the family tree, so they are also found by their session and by the variable that they inherit.
import { setTimeout as sleep } from 'node:timers/promises';
import { allProcesses, isAlive, type ProcessFacts, readArgv, readEnviron } from '../../platform/processes.ts';
import type { TreeProcess } from '../../policy/state/conversation.ts';
import type { ProcessId } from '../../policy/state/records.ts';
import type { Enforcer } from './enforcer.ts';

const ROUNDS = 400;
const ROUND_MS = 5;

export function carriesMark(pid: number, instance: string): boolean {
  return readEnviron(pid).includes(`AGENCY_HOLD_INSTANCE=${instance}`);
}

function signal(target: ProcessId, name: NodeJS.Signals): void {
  try {
    if (isAlive(target)) process.kill(target.pid, name);
  } catch {
    // It has ended, or is not ours to signal; the next scan tells which.
  }
}

export class LooseTree implements Enforcer {
  private readonly instance: string;
  private readonly shim: ProcessId;
  private readonly known: () => ProcessId[];

  /** `known` gives processes that are or were in the instance. */
  constructor(instance: string, shim: ProcessId, known: () => ProcessId[]) {
    this.instance = instance;
    this.shim = shim;
    this.known = known;
  }

  async apply(): Promise<void> {}

  /** Parents come before their children. */
  async scan(): Promise<TreeProcess[]> {
    const everyone = allProcesses().sort((a, b) => a.start - b.start || a.pid - b.pid);
    const starts = new Map(everyone.map(({ pid, start }) => [pid, start]));
    const members = new Map(
      this.known().flatMap(({ pid, start }) => ((starts.get(pid) ?? start) === start ? [[pid, start] as const] : [])),
    );
    const belongs = ({ pid, ppid, sid, start }: ProcessFacts): boolean =>
      members.has(pid) ||
      members.has(ppid) ||
      start >= (members.get(sid) ?? Number.POSITIVE_INFINITY) ||
      carriesMark(pid, this.instance);
    const tree: TreeProcess[] = [];
    for (const each of everyone) {
      const isSupervisor = each.pid === process.pid || each.pid === this.shim.pid;
      if (each.start < this.shim.start || isSupervisor || each.state === 'Z' || !belongs(each)) continue;
      members.set(each.pid, each.start);
      tree.push({ ...each, argv: readArgv(each.pid) });
    }
    return tree;
  }

  async freeze(): Promise<TreeProcess[]> {
    const signalled = new Set<number>();
    for (let round = 0; round < ROUNDS; round++) {
      const tree = await this.scan();
      const moving = tree.filter(({ pid, state }) => !/[Tt]/.test(state) && !(state === 'D' && signalled.has(pid)));
      if (moving.length === 0) return tree;
      for (const each of moving) {
        signal(each, 'SIGSTOP');
        signalled.add(each.pid);
      }
      await sleep(round === 0 ? 0 : ROUND_MS);
    }
    return this.scan();
  }

  async kill(processes: ProcessId[]): Promise<TreeProcess[]> {
    for (const each of processes) signal(each, 'SIGKILL');
    for (let round = 0; round < ROUNDS && processes.some(isAlive); round++) await sleep(ROUND_MS);
    return this.scan();
  }

  async thaw(): Promise<void> {
    for (const each of (await this.scan()).reverse()) signal(each, 'SIGCONT');
  }

  async end(): Promise<void> {
    await this.kill(await this.freeze());
  }
}
