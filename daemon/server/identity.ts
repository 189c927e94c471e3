// Who a connection's caller is. Only the kernel's word makes a person: whoever cannot be placed is not one.
import { readFileSync } from 'node:fs';
import type { Socket } from 'node:net';
import { enclosingGate } from '../../client/locate.ts';
import { latestStart } from '../../platform/clock.ts';
import { lineage, type ProcessFacts, sameProcess } from '../../platform/processes.ts';
import type { Fleet } from '../instances/fleet.ts';
import { carriesMark } from '../instances/loose-tree.ts';
import type { Supervision } from '../instances/supervision.ts';
import { HAS_GATE, peerOf } from './peer.ts';

export type Identity =
  | { kind: 'person'; family: ProcessFacts[] }
  | { kind: 'agent'; family: ProcessFacts[]; supervision: Supervision }
  /** Below a gate that is not one of this daemon's live instances. */
  | { kind: 'foreign'; family: ProcessFacts[] }
  | { kind: 'unknown'; family: ProcessFacts[] };

/** How many seccomp filters a process has. It is NaN, which equals nothing, where the kernel does not say. */
function filterCount(pid: number): number {
  try {
    return Number(/^Seccomp_filters:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'latin1'))?.[1]);
  } catch {
    return Number.NaN;
  }
}

/** The live instance that has this process, given with its ancestors. */
export function supervisionOf(fleet: Fleet, family: ProcessFacts[]): Supervision | undefined {
  const ancestors = family.slice(1);
  return [...fleet.live.values()].find(({ instance: { id, launch, supervisor } }) => {
    if (launch.enforce === 'gate') return ancestors.some((each) => sameProcess(each, supervisor));
    return ancestors.some((each) => sameProcess(each, launch.shim)) || family.some(({ pid }) => carriesMark(pid, id));
  });
}

/** Call it at accept. The kernel is asked at most once, and only if someone wants to know. */
export function identifier(fleet: Fleet, socket: Socket): (claimedPid?: number) => Identity {
  const acceptedAt = performance.now();
  const youngest = latestStart();
  let known: Identity | undefined;

  function identify(claimedPid: number | undefined): Identity {
    const pid = HAS_GATE ? peerOf(socket)?.pid : claimedPid;
    const family = (pid && lineage(pid)) || [];
    const [caller] = family;
    // A process that started after the accept has only inherited the caller's pid.
    if (!caller || caller.state === 'Z' || (HAS_GATE && caller.start > youngest))
      return { kind: 'unknown', family: [] };
    const supervision = supervisionOf(fleet, family);
    if (supervision) return { kind: 'agent', family, supervision };
    if (enclosingGate(family.slice(1))) return { kind: 'foreign', family };
    // A dead gate's orphans look like a person. They can make no new connection, but may have had this one.
    void fleet.sweep();
    const mayBeOrphan = fleet.lastGateDeath >= acceptedAt && filterCount(caller.pid) !== filterCount(process.pid);
    return { kind: mayBeOrphan ? 'unknown' : 'person', family };
  }

  return (claimedPid) => {
    known ??= identify(claimedPid);
    return known;
  };
}
