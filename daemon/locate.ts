import { basename } from 'node:path';
import { configuredHome } from './paths.ts';
import { lineage, readArgv } from './processes.ts';

export interface Whereabouts {
  home: string;
  /** The instance around this process. It only steers the client: the daemon asks the kernel. */
  instance?: string;
}

/** Finds the enclosing gate by ancestry, so that a cleared or changed environment still reaches the right daemon. */
export function locate(): Whereabouts {
  for (const ancestor of (process.platform === 'linux' && lineage(process.ppid)) || []) {
    const [program = '', verb, homeFlag, home, instanceFlag, instance] = readArgv(ancestor.pid);
    const isGate = basename(program).startsWith('gate-') && verb === 'run';
    if (isGate && homeFlag === '--home' && instanceFlag === '--instance' && home) return { home, instance };
  }
  return { home: configuredHome() };
}
