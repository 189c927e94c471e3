import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { configuredHome, instanceFolder } from '../platform/paths.ts';
import { lineage, type ProcessId, readArgv } from '../platform/processes.ts';
import { system } from '../platform/system.ts';

export interface Surroundings {
  home: string;
  /** The instance around this process. It only steers the client: the daemon asks the kernel. */
  instance?: string;
}

/** The nearest of these processes that is a gate, by its command line. */
export function enclosingGate(ancestors: ProcessId[]): Required<Surroundings> | undefined {
  for (const ancestor of system.supportsGate ? ancestors : []) {
    const [program = '', verb, homeFlag, home, instanceFlag, instance] = readArgv(ancestor.pid);
    // The gate of a sudo command may have been started as /proc/PID/exe.
    const isGate = /^(gate-|exe$)/.test(basename(program)) && verb === 'run';
    if (isGate && homeFlag === '--home' && instanceFlag === '--instance' && home && instance) return { home, instance };
  }
  return undefined;
}

/** Goes by ancestry first, so that a cleared or changed environment still reaches the right daemon. */
export function locate(env: NodeJS.ProcessEnv = process.env): Surroundings {
  const ancestors = (system.supportsGate && lineage(process.ppid)) || [];
  const gate = enclosingGate(ancestors);
  if (gate) return gate;
  // Under `--enforce text` there is no gate, and the instance's folder tells a live variable from a stray one.
  const home = configuredHome(env);
  const instance = process.env.AGENCY_HOLD_INSTANCE;
  return instance && existsSync(instanceFolder(home, instance)) ? { home, instance } : { home };
}
