import type { Dormancy } from '../../model/hold.ts';
import type { State } from '../../model/state.ts';
import { shortId } from '../../platform/short-id.ts';
import { WorldFailure } from '../../policy/world-failure.ts';
import type { Core } from '../core.ts';
import type { Supervision } from '../instances/supervision.ts';
import { dormancyOf, openHolds } from './views.ts';

const RECENT_BYTES = 64 << 10;

/** A dormant hold is matched like any other, so this changes only what is said of it. */
export function wakeHolds({ ledger, judge: { world } }: Core, project: string): void {
  const hasCome = ({ path, has }: Dormancy['awaits'][number]): unknown => {
    try {
      return has === undefined ? world.lstat(path) : world.readText(path)?.includes(has);
    } catch (error) {
      if (error instanceof WorldFailure) return false;
      throw error;
    }
  };
  for (const hold of openHolds(ledger.state, project)) {
    if (dormancyOf(hold)?.awaits.some(hasCome))
      ledger.note({ kind: 'wake', project: hold.project, hold: hold.placed.id });
  }
}

/** The instance's own work, the latest first. */
export function recentCommands({ commands }: Supervision): string[] {
  commands.flush();
  const size = commands.size();
  const rows = [...commands.batches(size, Math.max(0, size - RECENT_BYTES))].flat().reverse();
  return rows.filter((row) => !row.housekeeping && !row.command.includes('agency-hold')).map((row) => row.command);
}

/** Nobody saw a reply when these were placed, so `check` says it, in one line however many there are. */
export function dormantEntries(state: State, project: string): string[] {
  const dormant = openHolds(state, project).flatMap((hold) => {
    const why = hold.by.kind === 'file' && !hold.upheld && dormancyOf(hold)?.why;
    return why ? { id: shortId(hold.placed.id), why } : [];
  });
  if (dormant.length > 1)
    return [
      `${dormant.length} holds of the holds file are dormant and stop nothing yet; \`agency-hold list\` shows them`,
    ];
  return dormant.map(({ id, why }) => `hold ${id} of the holds file stops nothing yet, because ${why}`);
}
