// Who a connection's caller is. Only the kernel's word makes a person: whoever cannot be placed is not one.
import type { Socket } from 'node:net';
import { enclosingGate } from '../../client/locate.ts';
import { lineage, type ProcessFacts, sameProcess, together } from '../../platform/processes.ts';
import { system } from '../../platform/system.ts';
import { hasContainers } from '../containers/jobs.ts';
import type { Fleet } from '../instances/fleet.ts';
import type { Supervision } from '../instances/supervision.ts';
import { mayBeLeftByAgent } from './detached.ts';

/**
 * A `foreign` caller is below a gate that is not one of this daemon's live instances. A `detached` one is in no instance
 * that can be seen, but may have left one that has no gate.
 */
export type Identity =
  | { kind: 'agent'; family: ProcessFacts[]; supervision: Supervision }
  | { kind: 'person' | 'foreign' | 'detached' | 'unknown'; family: ProcessFacts[] };

const UNKNOWN: Identity = { kind: 'unknown', family: [] };

/** A process that was ever below a gate has one filter more than the daemon. */
function isSurelyUngated(pid: number): boolean {
  const count = system.filterCount(pid);
  return count !== undefined && count === system.filterCount(process.pid);
}

/** The live instance that has this process, given with its ancestors. */
export function supervisionOf(fleet: Fleet, family: ProcessFacts[]): Supervision | undefined {
  const { all } = fleet;
  // Until a shim without a gate has named its agent, any child of that shim may be it.
  const mayBeAgent = ({ backend, instance: { launch, supervisor } }: Supervision): boolean =>
    !backend.hasGate && !supervisor && family.slice(1).some((each) => sameProcess(each, launch.shim));
  return together(
    () => all.find(({ backend, instance }) => backend.contains(instance, family)) ?? all.find(mayBeAgent),
  );
}

/** Call it at accept. The kernel is asked at most once, and only if someone wants to know. */
export function identifier(fleet: Fleet, socket: Socket): (claimedPid?: number) => Identity {
  const acceptedAt = performance.now();
  const youngest = system.latestStart();
  let known: Identity | undefined;

  function identify(claimedPid: number | undefined): Identity {
    const kernel = system.kernelCalls();
    const pid = kernel ? kernel.peerOf(socket)?.pid : claimedPid;
    const family = (pid && lineage(pid)) || [];
    const [caller] = family;
    // A process that started after the accept has only inherited the caller's pid.
    if (!caller || caller.state === 'Z' || (kernel && caller.start > youngest)) return UNKNOWN;
    const supervision = supervisionOf(fleet, family);
    if (supervision) return { kind: 'agent', family, supervision };
    if (enclosingGate(family.slice(1))) return { kind: 'foreign', family };
    // A container's processes descend from its engine, so they show no tie to the instance that started it.
    if (system.isInContainer(caller.pid) && fleet.all.some(hasContainers)) return UNKNOWN;
    // Without the kernel's word, the pid is the caller's own claim. A false one gains something only inside an instance.
    if (!kernel && fleet.live.size > 0 && system.isPeer(socket, caller.pid) === false) return UNKNOWN;
    if (mayBeLeftByAgent(fleet, family)) return { kind: 'detached', family };
    // A dead gate's orphans look like a person. They can make no new connection, but may have had this one.
    void fleet.endAbandoned();
    const mayBeOrphan = fleet.lastGateDeath >= acceptedAt && !isSurelyUngated(caller.pid);
    return { kind: mayBeOrphan ? 'unknown' : 'person', family };
  }

  return (claimedPid) => {
    known ??= together(() => identify(claimedPid));
    return known;
  };
}
