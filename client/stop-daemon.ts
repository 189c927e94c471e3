import { existsSync, readFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { EXIT, isFailure } from '../platform/failure.ts';
import { gateBinary, PID_NAME } from '../platform/paths.ts';
import { isAlive, type ProcessFacts, readArgv, readProcess } from '../platform/processes.ts';
import { orElse } from '../platform/system/facts.ts';
import { system } from '../platform/system.ts';
import { locate } from './locate.ts';
import type { Op, Params, Results } from './protocol.ts';
import { Client, dial } from './wire.ts';

const PING_PATIENCE_MS = 1000;
const PATIENCE_MS = 3000;
const POLL_MS = 2;

/** Undefined when no daemon listens. Never starts one. */
export async function askIfRunning<O extends Op>(
  home: string,
  op: O,
  params: Params<O>,
  patienceMs = PATIENCE_MS,
): Promise<Results[O] | undefined> {
  const socket = await dial(home);
  if (!socket) return undefined;
  return new Client(socket, home).request(op, params, patienceMs).finally(() => socket.destroy());
}

export async function endsInTime(pid: number): Promise<boolean> {
  const daemon = readProcess(pid);
  for (let waited = 0; daemon && isAlive(daemon); waited += POLL_MS) {
    if (waited >= PATIENCE_MS) return false;
    await sleep(POLL_MS);
  }
  return true;
}

/** The pid file may be left from an earlier daemon, so the process must also be a daemon of this folder. */
function daemonOf(home: string): ProcessFacts | undefined {
  const pid = orElse(0, () => Number(readFileSync(join(home, PID_NAME), 'latin1')));
  return pid > 0 && readArgv(pid).join(' ').endsWith(`daemon.cjs ${home}`) ? readProcess(pid) : undefined;
}

/** The first release's daemon needs its install's gate binary to tell a person from an agent. */
function hasLostItsGate(pid: number): boolean {
  const program = readArgv(pid).at(-2);
  return system.supportsGate && !!program && !existsSync(join(dirname(program), basename(gateBinary())));
}

/** Asks the daemon to stop, which it does only for a person. Undefined when none runs. */
export async function requestShutdown(home: string): Promise<Results['shutdown'] | undefined> {
  try {
    return await askIfRunning(home, 'shutdown', {});
  } catch (error) {
    // A refusal without the code `not-a-person` is from the first release.
    const isOldRefusal = isFailure(error) && error.exit === EXIT.refused && error.code !== 'not-a-person';
    const pid = isOldRefusal && !locate().instance ? daemonOf(home)?.pid : undefined;
    if (pid === undefined || !hasLostItsGate(pid)) throw error;
    const status = await askIfRunning(home, 'status', { cwd: '/', all: true });
    process.kill(pid, 'SIGTERM');
    return { pid, instances: status?.instances.filter(({ endedAt }) => !endedAt).length ?? 0 };
  }
}

/** Stops the daemon of this pid, unless another has taken its place already. */
export async function retireDaemon(home: string, pid: number): Promise<void> {
  const facts = await askIfRunning(home, 'ping', {}).catch(() => undefined);
  if (facts?.pid === pid) await requestShutdown(home);
  await endsInTime(pid);
}

/** Kills the folder's daemon if it does not answer. Nothing is lost: all that it confirmed is in the journal. */
export async function endHungDaemon(home: string): Promise<boolean> {
  const daemon = daemonOf(home);
  if (!daemon) return false;
  const facts = await askIfRunning(home, 'ping', {}, PING_PATIENCE_MS).catch(() => undefined);
  if (facts || !isAlive(daemon)) return false;
  process.kill(daemon.pid, 'SIGKILL');
  await endsInTime(daemon.pid);
  return true;
}
