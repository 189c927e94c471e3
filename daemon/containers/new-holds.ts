// Stops the containers that run already when they become able to break a hold.

import { type FSWatcher, watch } from 'node:fs';
import { basename, dirname } from 'node:path';
import type { StopReport } from '../../model/records.ts';
import { messageOf } from '../../platform/failure.ts';
import { oncePer } from '../../platform/pure/memo.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import type { IndexedHolds } from '../../policy/attempt.ts';
import { maskedBy } from '../../policy/containers/masks.ts';
import type { Container } from '../../policy/messages/message.ts';
import type { Supervision } from '../instances/supervision.ts';
import { allHoldsOn } from '../wire/routes.ts';
import { processLines } from '../words/phrases.ts';
import { containerNow, containerSubject, withSearch } from './held.ts';
import { treatContainers } from './own.ts';

const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

function stopBreaking(
  supervision: Supervision,
  holds: IndexedHolds[],
  isMeant: (container: Container) => boolean,
): Promise<StopReport> {
  const newHolds = holds.flatMap((each) => each.holds.map(({ id }) => id));
  return treatContainers(supervision, 'kill', async ({ Id }, engine) => {
    const found = await containerNow(engine, Id);
    if (!found || !isMeant(found.container)) return false;
    const subject = containerSubject(supervision, engine, 'start', await withSearch(supervision, found.container));
    const attempt = { layer: 'running', newHolds, subjects: () => [subject] } as const;
    return (await supervision.services.binding.decide(supervision.where, attempt)).refusal !== undefined;
  });
}

/** Kills the instance's containers that could break a new hold, and its execs in others that could. */
export const stopHeldContainers = (supervision: Supervision, added: IndexedHolds): Promise<StopReport> =>
  stopBreaking(supervision, [added], () => true);

async function stopUncovered(supervision: Supervision, path: string): Promise<void> {
  const hasPath = ({ mounts }: Container): boolean => mounts.some(({ source }) => source && isWithin(path, source));
  const { killed, running } = await stopBreaking(supervision, allHoldsOn(supervision), hasPath);
  const why = `${path} was replaced, which ended the read-only mount that kept its hold`;
  if (killed.length > 0) supervision.tellAgentLater(processLines(`${why}, so these were killed:`, killed).join('\n'));
  if (running.length > 0) throw new Error(processLines(`${why}, and these still run:`, running).join('\n'));
}

/** By the path that each watches. They are closed when the instance ends. */
const watchersOf = oncePer((supervision: Supervision): Map<string, FSWatcher> => {
  const watchers = new Map<string, FSWatcher>();
  const ended = supervision.until(() => supervision.instance.end, LONGEST_TIMEOUT_MS);
  void ended.then(() => {
    for (const watcher of watchers.values()) watcher.close();
  });
  return watchers;
});

/** The kernel drops a mount when its path is replaced from outside, as a person's editor does. */
export function watchCovers(supervision: Supervision, { mounts }: Container): void {
  const report = (error: unknown): void => supervision.services.ledger.fault(messageOf(error), supervision.where);
  for (const mount of mounts) {
    const { target, isReadOnly } = mount;
    const isCover = mounts.some((above) => above.source && !above.isReadOnly && isWithin(target, above.target));
    const source = maskedBy(mount, mounts, supervision.services.home) ?? (isCover ? mount.source : undefined);
    if (source === undefined || !isReadOnly) continue;
    const watchers = watchersOf(supervision);
    watchers.get(source)?.close();
    const onChange = (event: string, name: string | null): void => {
      if (event === 'rename' && name === basename(source))
        supervision.exclusively(() => stopUncovered(supervision, source)).catch(report);
    };
    try {
      watchers.set(source, watch(dirname(source), { persistent: false }, onChange).on('error', report));
    } catch (error) {
      report(error);
    }
  }
}
