// An instance's gates as one enforcer: its own, and one that runs as root for each command of `run --sudo`.
import { enclosingGate } from '../../client/locate.ts';
import { allProcesses, isAlive, lineage, type ProcessId, sameProcess } from '../../platform/processes.ts';
import { DAEMON_WORDS } from '../../policy/callers/build-daemons.ts';
import type { TreeProcess } from '../../policy/callers/conversation.ts';
import type { Enforcer, Peer } from './enforcer.ts';
import { readPeers, readProcesses } from './frames.ts';
import type { GateLink } from './gate-link.ts';
import { perInstance, type Supervision } from './supervision.ts';

const RECONNECT_PATIENCE_MS = 5000;

interface SudoGate extends ProcessId {
  /** The process in the instance's own tree that waits for this command. */
  relay?: ProcessId;
  link?: GateLink;
}

/** By pid. A gate is in it from when it is known until it has ended, connected or not. */
export const sudoGatesOf = perInstance(() => new Map<number, SudoGate>());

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
    await this.inEach((link) => link.request('policy', [...policy, ...daemonWords]));
  }

  scan(): Promise<TreeProcess[]> {
    return this.treeAfter('scan');
  }

  freeze(): Promise<TreeProcess[]> {
    return this.treeAfter('freeze');
  }

  /** A gate kills only what is below it. */
  kill(processes: ProcessId[]): Promise<TreeProcess[]> {
    const ids = processes.map(({ pid, start }) => `${pid}:${start}`);
    return this.treeAfter('kill', ids);
  }

  async cut(choose: (peers: Peer[]) => Promise<Peer[]>): Promise<void> {
    await this.inEach(async (link) => {
      const pids = readProcesses(await link.request('scan'), 2).map(({ pid }) => String(pid));
      const peers = pids.length > 0 ? readPeers(await link.request('peers', pids)) : [];
      const sockets = (await choose(peers)).map(({ socket }) => socket);
      if (sockets.length > 0) await link.request('cut', sockets);
    });
  }

  async thaw(): Promise<void> {
    await this.inEach((link) => link.request('thaw'));
  }

  async end(): Promise<void> {
    await this.inEach((link) => link.request('end'));
  }

  async tell(pid: number, message: string): Promise<void> {
    const gates = sudoGatesOf(this.supervision);
    const nearest = lineage(pid)?.find((each) => sameProcess(each, gates.get(each.pid)));
    const link = (nearest && gates.get(nearest.pid)?.link) ?? this.own;
    link.send('tell', pid, `${message}\n`);
    // The reply to a later request, which here kills nothing, shows that the message has been written.
    await link.request('kill');
  }

  private async treeAfter(type: string, fields?: string[]): Promise<TreeProcess[]> {
    const replies = await this.inEach((link) => link.request(type, fields));
    return replies.flatMap((reply) => readProcesses(reply, 2));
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
