// Whether processes can be followed, where there is only `ps` and `lsof` to ask.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Socket } from 'node:net';
import { system } from '../../platform/system.ts';
import { type Finding, failed, ok, warning } from './check.ts';

const FIX = 'run agency-hold outside any sandbox, on a system that has /bin/ps and /usr/sbin/lsof';

export async function checkProcesses(): Promise<Finding> {
  const child = spawn(process.execPath, ['-e', 'process.stdin.resume()'], { env: { AGENCY_HOLD_PROBE: '1' } });
  try {
    await once(child, 'spawn');
    const { pid } = child;
    if (
      !pid ||
      system.readProcess(pid)?.ppid !== process.pid ||
      !system.readEnviron(pid).includes('AGENCY_HOLD_PROBE=1')
    )
      return failed("ps does not show a process's parent and environment, so an agent could pass for a person", FIX);
    if (!system.isPeer(child.stdin as Socket, pid))
      return warning("lsof does not show who has a socket, so a caller's own word for its pid is taken", FIX);
    return ok('ps and lsof show a process, its environment and its sockets');
  } finally {
    child.kill('SIGKILL');
  }
}
