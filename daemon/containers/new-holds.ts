// What a new hold does to the containers that already run.
import type { StopReport } from '../../model/records.ts';
import type { IndexedHolds } from '../../policy/attempt.ts';
import type { Supervision } from '../instances/supervision.ts';
import { containerNow, containerSubject } from './held.ts';
import { stopContainers } from './own.ts';

/** Kills the instance's containers that could break a new hold, and its execs in others that could. */
export function stopHeldContainers(supervision: Supervision, added: IndexedHolds): Promise<StopReport> {
  const newHolds = added.holds.map(({ id }) => id);
  return stopContainers(supervision, async ({ Id }, engine) => {
    const found = await containerNow(engine, Id);
    if (!found) return false;
    const subject = containerSubject(supervision, engine, 'start', found.container);
    const attempt = { layer: 'running', newHolds, subjects: () => [subject] } as const;
    return (await supervision.services.binding.decide(supervision.where, attempt)).refusal !== undefined;
  });
}
