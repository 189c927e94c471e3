// The two ways to supervise an instance. The rest of the daemon asks what a backend can do, never which one it is.
import { enclosingGate } from '../../client/locate.ts';
import type { LaunchFacts } from '../../model/records.ts';
import type { Instance } from '../../model/state.ts';
import { type ProcessFacts, type ProcessId, sameProcess } from '../../platform/processes.ts';
import { markOf } from './loose-tree.ts';

export interface Backend {
  /**
   * Whether the instance's supervisor is a gate, which acts on its processes and reports its end. Otherwise the
   * supervisor is the agent itself, the daemon acts on the processes, and the shim reports the end.
   */
  hasGate: boolean;
  /** Whether every exec is judged. Otherwise only those that reach a stand-in, which the shim writes for each program. */
  seesEveryExec: boolean;
  /** Whether changes to files, and connections, can be judged. */
  seesEffects: boolean;
  /** Completes "instance 1234 …", for a person who should know that it is weaker. */
  weakness?: string;
  /** Whether a process, given with its ancestors, is in the instance. */
  contains(instance: Instance, family: ProcessFacts[]): boolean;
}

const BACKENDS: Record<LaunchFacts['enforce'], Backend> = {
  gate: {
    hasGate: true,
    seesEveryExec: true,
    seesEffects: true,
    contains({ id, launch, supervisor }, [, ...ancestors]) {
      const has = (wanted: ProcessId | undefined): boolean => ancestors.some((each) => sameProcess(each, wanted));
      // The gate of a sudo command is below the shim, beside the instance's own.
      return has(supervisor) || (has(launch.shim) && enclosingGate(ancestors)?.instance === id);
    },
  },
  text: {
    hasGate: false,
    seesEveryExec: false,
    seesEffects: false,
    weakness: 'runs with --enforce text, which is weaker than the gate',
    contains: ({ id, supervisor }, family) =>
      family.some((each) => sameProcess(each, supervisor)) || family.some(({ pid }) => markOf(pid) === id),
  },
};

export function backendOf({ launch }: Instance): Backend {
  return BACKENDS[launch.enforce];
}
