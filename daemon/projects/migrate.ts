// Gives each open hold that is stored with release 0.1's reading the one that its name has today.
import { existsSync } from 'node:fs';
import type { RecordBody } from '../../model/records.ts';
import { messageOf } from '../../platform/failure.ts';
import { shortId } from '../../platform/short-id.ts';
import { hasFormerReading } from '../../policy/holds/reread.ts';
import { readStoredHold } from '../../policy/holds/stored-hold.ts';
import { type Core, OWN_ENVIRONMENT } from '../core.ts';
import type { Answers } from '../decisions/remembered-world.ts';
import { allOpenHolds } from './listed.ts';

/** The rest is of whoever started the daemon, and a profile or context in it would narrow a hold that named none. */
const env = Object.fromEntries(Object.entries(OWN_ENVIRONMENT).filter(([name]) => name === 'PATH' || name === 'HOME'));

/** Call it before the first verdict. A hold that cannot be read now binds as it is stored, and the next start tries again. */
export async function migrateHolds({ ledger, judge }: Core): Promise<void> {
  if (ledger.damageReport()) return;
  const answers: Answers = new Map();
  const records: RecordBody[] = [];
  for (const { project, placed } of allOpenHolds(ledger.state)) {
    const { id, kind, value, cwd, root } = placed;
    if (!hasFormerReading(placed.compiled) || !existsSync(root)) continue;
    try {
      const earlier = readStoredHold(id, placed.compiled);
      const compiled = await judge.compile({ kind, value }, { cwd, root, env }, { earlier, answers });
      records.push({ kind: 'reread', project, hold: id, compiled });
    } catch (error) {
      ledger.fault(`hold ${shortId(id)} binds as it was stored, since it cannot be read again: ${messageOf(error)}`, {
        project,
      });
    }
  }
  try {
    ledger.commitAll(records);
  } catch (error) {
    ledger.fault(`the holds of release 0.1 bind as they were stored: ${messageOf(error)}`);
  }
}
