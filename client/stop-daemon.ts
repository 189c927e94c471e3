import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PID_NAME } from '../platform/paths.ts';
import { isAlive, type ProcessFacts, readArgv, readProcess } from '../platform/processes.ts';
import { Client, dial } from './connection.ts';

const PING_PATIENCE_MS = 1000;
const POLL_MS = 10;
const DEATH_PATIENCE_MS = 5000;

/** The pid file may be stale, so the process must also be a daemon of this folder. */
function daemonOf(home: string): ProcessFacts | undefined {
  try {
    const pid = Number(readFileSync(join(home, PID_NAME), 'latin1'));
    return pid > 0 && /daemon\.cjs \//.test(readArgv(pid).join(' ')) && readArgv(pid).join(' ').endsWith(` ${home}`)
      ? readProcess(pid)
      : undefined;
  } catch {
    return undefined;
  }
}

async function answers(home: string): Promise<boolean> {
  const socket = await dial(home).catch(() => undefined);
  if (!socket) return false;
  const pinged = new Client(socket, home).request('ping', {}, PING_PATIENCE_MS);
  return pinged
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}

/** Kills the folder's daemon if it does not answer. Nothing is lost: all that it confirmed is in the journal. */
export async function endHungDaemon(home: string): Promise<boolean> {
  const daemon = daemonOf(home);
  if (!daemon || (await answers(home)) || !isAlive(daemon)) return false;
  process.kill(daemon.pid, 'SIGKILL');
  for (let waited = 0; waited < DEATH_PATIENCE_MS && isAlive(daemon); waited += POLL_MS) await sleep(POLL_MS);
  return true;
}
