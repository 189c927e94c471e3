// A program that was handed a held command runs, and is watched. Once it connects to anything that could run the
// command for it, no exec of that command would be seen, so the connection is refused.

import type { ProcessId } from '../../model/records.ts';
import { lineage, sameProcess } from '../../platform/processes.ts';
import { isOnlyLookup } from '../../policy/match/held-words.ts';
import type { Match } from '../../policy/types.ts';
import type { Supervision } from '../instances/supervision.ts';
import { faultRefusal, heldRefusal, type Refusal, type Tried } from './answer.ts';

const MOST_REMEMBERED = 4096;

/** For a Unix socket, `address` is its path and `port` is 0. `watchedPids` are the watched programs that still run. */
export interface Connection {
  address: string;
  port: number;
  watchedPids: number[];
}

const watchedIn = new WeakMap<Supervision, Map<number, { process: ProcessId; matches: Match[] }>>();

export function watch(supervision: Supervision, process: ProcessId, matches: Match[]): void {
  const watched = watchedIn.get(supervision) ?? new Map();
  watchedIn.set(supervision, watched.set(process.pid, { process, matches }));
  if (watched.size > MOST_REMEMBERED) watched.delete(watched.keys().next().value);
}

export function watchedRefusal(
  supervision: Supervision,
  caller: ProcessId,
  { address, port, watchedPids }: Connection,
  tried: Tried,
): Refusal | undefined {
  if (watchedPids.length === 0 || isOnlyLookup(address, port)) return undefined;
  // The moves reach the daemon through its socket.
  if (address.startsWith(`${supervision.services.home}/`)) return undefined;
  const family = lineage(caller.pid) ?? [caller];
  for (const [depth, process] of family.entries()) {
    if (!watchedPids.includes(process.pid)) continue;
    const known = watchedIn.get(supervision)?.get(process.pid);
    if (!known || !sameProcess(known.process, process))
      return faultRefusal('its program was given a held command before the daemon restarted; run it again', tried);
    const attempt = { layer: 'exec', lineage: () => family.slice(depth), reach: () => 'tree' as const } as const;
    const refusal = heldRefusal(supervision, known.matches, attempt, tried);
    if (refusal) return refusal;
  }
  return undefined;
}
