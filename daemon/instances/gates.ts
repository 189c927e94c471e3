// An instance's gates as one enforcer: its own, and one that runs as root for each command of `run --sudo`.
import { enclosingGate } from '../../client/locate.ts';
import { allProcesses, isAlive, lineage, type ProcessId, sameProcess } from '../../platform/processes.ts';
import { DAEMON_WORDS } from '../../policy/callers/build-daemons.ts';
import type { TreeProcess } from '../../policy/callers/conversation.ts';
import type { Enforcer, Peer } from './enforcer.ts';
import type { GateLink } from './gate-link.ts';
import type { Supervision } from './supervision.ts';

const RECONNECT_PATIENCE_MS = 5000;

interface SudoGate extends ProcessId {
  /** The process in the instance's own tree that waits for this command. */
  relay?: ProcessId;
  link?: GateLink;
}

const sudoGates = new WeakMap<Supervision, Map<number, SudoGate>>();

/** By pid. A gate is in it from when it is known until it has ended, connected or not. */
export function sudoGatesOf(supervision: Supervision): Map<number, SudoGate> {
  const gates = sudoGates.get(supervision) ?? new Map();
  sudoGates.set(supervision, gates);
  return gates;
}

/** For a daemon that takes an instance over: nothing is confirmed until these have connected too. */
export function findSudoGates(supervision: Supervision): void {
  const { id, launch, supervisor } = supervision.instance;
  const gates = sudoGatesOf(supervision);
  for (const each of allProcesses()) {
    if (each.start < launch.shim.start || sameProcess(each, supervisor) || gates.has(each.pid)) continue;
    const above = enclosingGate([each])?.instance === id ? (lineage(each.pid) ?? []).slice(1) : [];
    if (!enclosingGate(above) && above.some((other) => sameProcess(other, launch.shim))) gates.set(each.pid, each);
  }
}

/** A process and its ancestors. Those of a sudo command go on with its caller's, as they would without a second gate. */
export function familyOf(supervision: Supervision, process: ProcessId): ProcessId[] {
  const family = lineage(process.pid) ?? [process];
  const gates = sudoGatesOf(supervision);
  const at = family.findIndex((each) => sameProcess(each, gates.get(each.pid)));
  const relay = gates.get(family[at]?.pid ?? 0)?.relay;
  return relay && isAlive(relay) ? [...family.slice(0, at), ...(lineage(relay.pid) ?? [])] : family;
}

export class Gates implements Enforcer {
  private readonly supervision: Supervision;
  private readonly own: GateLink;

  constructor(supervision: Supervision, own: GateLink) {
    this.supervision = supervision;
    this.own = own;
  }

  async apply(policy: string[]): Promise<void> {
    const daemonWords = this.supervision.instance.launch.effects ? DAEMON_WORDS : [];
    await this.inEach((link) => link.apply([...policy, ...daemonWords]));
  }

  async scan(): Promise<TreeProcess[]> {
    return (await this.inEach((link) => link.scan())).flat();
  }

  async freeze(): Promise<TreeProcess[]> {
    return (await this.inEach((link) => link.freeze())).flat();
  }

  /** A gate kills only what is below it. */
  async kill(processes: ProcessId[]): Promise<TreeProcess[]> {
    return (await this.inEach((link) => link.kill(processes))).flat();
  }

  async cut(choose: (peers: Peer[]) => Promise<Peer[]>): Promise<void> {
    await this.inEach((link) => link.cut(choose));
  }

  async thaw(): Promise<void> {
    await this.inEach((link) => link.thaw());
  }

  async end(): Promise<void> {
    await this.inEach((link) => link.end());
  }

  tell(pid: number, message: string): Promise<void> {
    const gates = sudoGatesOf(this.supervision);
    const nearest = lineage(pid)?.find((each) => sameProcess(each, gates.get(each.pid)));
    return ((nearest && gates.get(nearest.pid)?.link) ?? this.own).tell(pid, message);
  }

  private async inEach<T>(work: (link: GateLink) => Promise<T>): Promise<T[]> {
    const gates = sudoGatesOf(this.supervision);
    const inSudoGate = async (gate: SudoGate): Promise<T[]> => {
      await this.supervision.until(() => gates.get(gate.pid)?.link || !isAlive(gate), RECONNECT_PATIENCE_MS);
      const link = gates.get(gate.pid)?.link;
      if (link) return [await work(link)];
      if (isAlive(gate)) throw new Error('the gate of one of its sudo commands is not connected');
      gates.delete(gate.pid);
      return [];
    };
    const [own, ...others] = await Promise.all([work(this.own), ...[...gates.values()].map(inSudoGate)]);
    return [own, ...others.flat()];
  }
}
