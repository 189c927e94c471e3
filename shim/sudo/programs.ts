// The only two programs that `run --sudo` starts outside the filter. The agent can choose or change neither.
import { realpathSync, statSync } from 'node:fs';
import { EXIT, Failure } from '../../platform/failure.ts';
import { gateBinary } from '../../platform/paths.ts';
import { parentsOf } from '../../platform/pure/paths.ts';
import { orElse } from '../../platform/system/facts.ts';

const SUDO_PATHS = ['/usr/bin/sudo', '/bin/sudo', '/usr/local/bin/sudo', '/run/wrappers/bin/sudo'];
const SET_USER_ID = 0o4000;
const OTHERS_MAY_WRITE = 0o022;
const STICKY = 0o1000;

export function requireSudo(): string {
  const isReal = (path: string): boolean => {
    const facts = statSync(path, { throwIfNoEntry: false });
    return facts?.uid === 0 && (facts.mode & SET_USER_ID) !== 0;
  };
  const found = SUDO_PATHS.find(isReal);
  if (found) return found;
  throw new Failure(
    'not started: --sudo needs a setuid sudo in /usr/bin; install it, or leave --sudo out',
    EXIT.refused,
  );
}

function isRootsAlone(path: string): boolean {
  const facts = statSync(path);
  const isSticky = facts.isDirectory() && (facts.mode & STICKY) !== 0;
  return facts.uid === 0 && (isSticky || (facts.mode & OTHERS_MAY_WRITE) === 0);
}

/** An install that the user can write, the agent can too. The program of a running process cannot be changed. */
export function gateForRoot(runningGate: number): string {
  const installed = orElse(undefined, () => {
    const path = realpathSync(gateBinary());
    return [path, ...parentsOf(path)].every(isRootsAlone) ? path : undefined;
  });
  return installed ?? `/proc/${runningGate}/exe`;
}
