import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PID_NAME } from '../platform/paths.ts';
import { isAlive, type ProcessFacts, readArgv, readProcess } from '../platform/processes.ts';
import { orElse } from '../platform/system/facts.ts';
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

/** Stops the daemon of this pid, unless another has taken its place already. */
export async function retireDaemon(home: string, pid: number): Promise<void> {
  const facts = await askIfRunning(home, 'ping', {}).catch(() => undefined);
  if (facts?.pid === pid) await askIfRunning(home, 'shutdown', {});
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
