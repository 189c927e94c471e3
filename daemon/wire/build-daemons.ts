// A build daemon outside an instance would work where no hold or Pause reaches, so for the instance it is not there.
import { statSync } from 'node:fs';
import { constants } from 'node:os';
import { basename } from 'node:path';
import { lineage, readArgv, sameProcess } from '../../platform/processes.ts';
import { orElse } from '../../platform/system/facts.ts';
import { system } from '../../platform/system.ts';
import { buildDaemonsOf } from '../../policy/callers/build-daemons.ts';
import type { Caller } from '../../policy/callers/roles.ts';
import type { Endpoint } from '../../policy/messages/message.ts';
import type { Answer } from '../decisions/calls.ts';
import { familyOf } from '../instances/gates.ts';
import type { Supervision } from '../instances/supervision.ts';

function isSameFile(one: string, other: string): boolean {
  return orElse(false, () => {
    const [a, b] = [statSync(one), statSync(other)];
    return a.dev === b.dev && a.ino === b.ino;
  });
}

function isReachedBy(listener: Endpoint, { address, port }: Endpoint, boundSuffix = /$/): boolean {
  if (listener.port !== port) return false;
  if (port !== 0) return [address, '0.0.0.0', '::'].includes(listener.address);
  return boundSuffix.test(listener.address) && isSameFile(listener.address.replace(boundSuffix, ''), address);
}

/** A sudo command's gate takes the rest of its instance for outsiders, and the instance's gate that command. */
function isInInstance(supervision: Supervision, pid: number): boolean {
  const [process] = lineage(pid) ?? [];
  return !!process && familyOf(supervision, process).some((each) => sameProcess(each, supervision.instance.supervisor));
}

/** `suspects` are the processes outside the gate's tree that have a build daemon's word. */
export async function judgeListener(
  supervision: Supervision,
  caller: Caller,
  endpoint: Endpoint,
  suspects: number[],
): Promise<Answer> {
  const [daemon] = suspects.flatMap((pid) =>
    buildDaemonsOf(readArgv(pid)).filter(
      ({ listens, boundSuffix }) =>
        (listens === 'unix') === (endpoint.port === 0) &&
        system.listenersOf(pid).some((listener) => isReachedBy(listener, endpoint, boundSuffix)) &&
        !isInInstance(supervision, pid),
    ),
  );
  if (!daemon) return { allowed: true, cache: true };
  if (daemon.killer?.client.test(basename(system.linkOf(caller.pid, 'exe')))) {
    const { enforcer } = supervision;
    const why = 'its server runs outside this instance, where no hold or Pause reaches, and it would kill that server';
    try {
      await enforcer?.tell?.(caller.pid, `agency-hold: this command was ended: ${why}. ${daemon.killer.advice}`);
      await enforcer?.kill([caller]);
    } catch {
      // The gate has gone, and the call fails with it.
    }
  }
  return { allowed: true, diversion: { errno: constants.errno[daemon.absence] } };
}
