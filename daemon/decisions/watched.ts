// A program that was handed a held command runs, and is watched. Once it connects to anything that could run the
// command for it, no exec of that command would be seen, so the connection is refused.

import type { ProcessId } from '../../model/records.ts';
import { lineage, sameProcess } from '../../platform/processes.ts';
import { BoundedMap } from '../../platform/pure/bounded-map.ts';
import type { Match, Subject } from '../../policy/types.ts';
import { perInstance, type Supervision } from '../instances/supervision.ts';
import { answerAttempt, type Refusal, type Tried } from './answer.ts';

const MOST_REMEMBERED = 4096;

/** For a Unix socket, `address` is its path and `port` is 0. `watchedPids` are the watched programs that still run. */
export interface Connecting {
  address: string;
  port: number;
  watchedPids: number[];
}

const watchedIn = perInstance(() => new BoundedMap<number, { process: ProcessId; matches: Match[] }>(MOST_REMEMBERED));

export function watch(supervision: Supervision, process: ProcessId, matches: Match[]): void {
  watchedIn(supervision).set(process.pid, { process, matches });
}

/** A connection counts as the exec of each watched program at or above its caller. */
export async function watchedRefusal(
  supervision: Supervision,
  caller: ProcessId,
  { address, port, watchedPids }: Connecting,
  tried: () => Tried,
): Promise<Refusal | undefined> {
  const family = watchedPids.length === 0 ? [] : (lineage(caller.pid) ?? [caller]);
  for (const [depth, process] of family.entries()) {
    if (!watchedPids.includes(process.pid)) continue;
    const watchedFor = (): Match[] => {
      const known = watchedIn(supervision).get(process.pid);
      if (known && sameProcess(known.process, process)) return known.matches;
      throw new Error('its program was given a held command before the daemon restarted; run it again');
    };
    const subjects = (): Subject[] => [{ layer: 'connect', address, port }];
    const attempt = { layer: 'exec', subjects, watchedFor, lineage: () => family.slice(depth) } as const;
    const { refusal } = await answerAttempt(supervision, attempt, tried);
    if (refusal) return refusal;
  }
  return undefined;
}
