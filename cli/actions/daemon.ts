import { setTimeout as sleep } from 'node:timers/promises';
import { ask, Client, dial } from '../../client/connection.ts';
import { locate } from '../../client/locate.ts';
import type { Op, Params, Results } from '../../client/protocol.ts';
import { endHungDaemon } from '../../client/stop-daemon.ts';
import { EXIT, Failure, isFailure } from '../../platform/failure.ts';
import { isAlive, readProcess } from '../../platform/processes.ts';
import { type JsonOption, print, printAs } from '../output.ts';
import { daemonLine } from '../render/instances.ts';
import { count } from '../render/words.ts';
import { tell } from './session.ts';

const PATIENCE_MS = 3_000;
const POLL_MS = 10;
const NOT_RUNNING = 'The daemon is not running.';

/** Undefined when no daemon listens. Never starts one. */
async function askIfRunning<O extends Op>(home: string, op: O, params: Params<O>): Promise<Results[O] | undefined> {
  const socket = await dial(home);
  if (!socket) return undefined;
  return new Client(socket, home).request(op, params, PATIENCE_MS).finally(() => socket.destroy());
}

async function endsInTime(pid: number): Promise<boolean> {
  const daemon = readProcess(pid);
  for (let waited = 0; daemon && isAlive(daemon); waited += POLL_MS) {
    if (waited >= PATIENCE_MS) return false;
    await sleep(POLL_MS);
  }
  return true;
}

export async function start(): Promise<void> {
  await print([daemonLine(await ask('ping', {}))]);
}

export async function status(options: JsonOption): Promise<void> {
  const facts = await askIfRunning(locate().home, 'ping', {});
  if (!facts) process.exitCode = EXIT.failed;
  await printAs(options, { running: facts !== undefined, ...facts }, () => [facts ? daemonLine(facts) : NOT_RUNNING]);
}

export async function stop(): Promise<void> {
  const { home, instance } = locate();
  let trouble: unknown;
  const reply = await askIfRunning(home, 'shutdown', {}).catch((error: unknown) => {
    if (instance || (isFailure(error) && error.exit === EXIT.refused)) throw error;
    trouble = error;
  });
  if (reply && (await endsInTime(reply.pid))) {
    await print([`The daemon (pid ${reply.pid}) is stopped.`]);
    const supervised = count(reply.instances, 'running instance');
    if (reply.instances > 0) await tell(`holds stay in force, and ${supervised} will start it again`);
    return;
  }
  if (instance) throw new Failure('only a person can stop the daemon; ask one', EXIT.refused);
  if (await endHungDaemon(home)) return print(['The daemon did not answer, and was killed. Holds stay in force.']);
  if (trouble) throw trouble;
  if (reply) throw new Failure(`the daemon (pid ${reply.pid}) is still stopping; run this again in a moment`);
  await print([NOT_RUNNING]);
}
