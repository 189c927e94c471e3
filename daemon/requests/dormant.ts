import type { Core } from '../core.ts';
import { dormancyOf, openHolds } from './views.ts';

/** A dormant hold is matched like any other, so this changes only what is said of it. */
export function wakeHolds({ ledger, judge }: Core, project: string): void {
  const { world } = judge;
  const hasCome = ({ path, has }: { path: string; has?: string }): unknown =>
    has === undefined ? world.lstat(path) : world.readText(path)?.includes(has);
  for (const hold of openHolds(ledger.state, project)) {
    if (dormancyOf(hold)?.awaits.some(hasCome)) ledger.note({ kind: 'wake', project, hold: hold.placed.id });
  }
}
