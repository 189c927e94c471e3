// Gives a pass back when the push that used it was rejected.
// git exits with 1 then, but also when the connection breaks after the remote has taken the ref. So the processes that
// carry the push must have ended in good order too.

import type { Admitted } from '../../model/pass.ts';
import type { ProcessId } from '../../model/records.ts';
import { messageOf } from '../../platform/failure.ts';
import { isAlive, sameProcess } from '../../platform/processes.ts';
import { familyOf } from '../instances/gates.ts';
import type { Supervision } from '../instances/supervision.ts';
import { allOpenHolds } from '../projects/listed.ts';

const REJECTED = 1;
/** It exits with 128 when the connection breaks. */
const REJECTED_SEND_PACK = 255;

/** For each push that this daemon saw start: its git, and by pid, the exit codes that a rejection has yet to give. */
const awaited = new WeakMap<Admitted, { git: ProcessId; pending: Map<number, number[]> }>();

function pushesOf({ services, where }: Supervision): { hold: string; push: Admitted }[] {
  return allOpenHolds(services.ledger.state).flatMap(({ placed, admitted = [] }) =>
    admitted.flatMap((push) => (push.retriable && push.instance === where.instance ? { hold: placed.id, push } : [])),
  );
}

/** Whether a push is under way whose pass may be given back. */
export function isPushing(supervision: Supervision): boolean {
  return pushesOf(supervision).some(({ push }) => isAlive(push.process));
}

/** How a process `depth` levels below a rejected push ends. Undefined when its exit code tells nothing. */
function codesOfRejection(argv: string[], depth: number): number[] | undefined {
  // Over HTTP, the helper fails in the same way for every cause, and only its `git send-pack` tells them apart.
  if (depth > 0 && argv[1] === 'send-pack') return [0, REJECTED_SEND_PACK];
  const isAside = argv.some((word) => /(^|\/)pre-push$|(^|git-)remote-https?$/.test(word));
  return depth === 1 && !isAside ? [0] : undefined;
}

/** Whether the gate is to report how the process ends that makes this exec. */
export function awaitsExit(supervision: Supervision, caller: ProcessId, argv: string[]): boolean {
  const { launch } = supervision.instance;
  let isAwaited = false;
  for (const { push } of pushesOf(supervision)) {
    // A push that is the agent itself was admitted in the name of its shim.
    const isAgent = sameProcess(push.process, launch.shim) && caller.pid === supervision.roles.agent?.pid;
    if (isAgent || sameProcess(push.process, caller)) {
      awaited.set(push, { git: caller, pending: new Map([[caller.pid, [REJECTED]]]) });
      isAwaited = true;
    }
    const { git, pending } = awaited.get(push) ?? {};
    if (!pending || pending.has(caller.pid)) continue;
    const depth = familyOf(supervision, caller).findIndex((each) => sameProcess(each, git));
    const codes = codesOfRejection(argv, depth);
    if (codes) pending.set(caller.pid, codes);
    isAwaited ||= codes !== undefined;
  }
  return isAwaited;
}

export function noteExit(supervision: Supervision, pid: number, code: number): void {
  const { services, where } = supervision;
  for (const { hold, push } of pushesOf(supervision)) {
    const pending = awaited.get(push)?.pending;
    const codes = pending?.get(pid);
    if (!pending || !codes) continue;
    pending.delete(pid);
    if (!codes.includes(code)) awaited.delete(push);
    else if (pending.size === 0) {
      try {
        services.ledger.commit({ kind: 'refund', ...where, hold, admit: push.id, code: REJECTED });
      } catch (error) {
        supervision.fault(`a push was rejected, and its pass could not be given back: ${messageOf(error)}`);
      }
    }
  }
}
