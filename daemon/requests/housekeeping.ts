import { readdirSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Failure } from '../../platform/failure.ts';
import { instanceFolder } from '../../platform/paths.ts';
import { orElse } from '../../platform/system/facts.ts';
import { paced } from '../pace.ts';
import { readSettings, writeSettings } from '../settings.ts';
import type { Handlers } from './context.ts';
import { instancesWithFolders } from './past.ts';

function bytesIn(folder: string): number | undefined {
  const sizeOf = (name: string): number => statSync(join(folder, name), { throwIfNoEntry: false })?.size ?? 0;
  return orElse(undefined, () => readdirSync(folder).reduce((sum, name) => sum + sizeOf(name), 0));
}

export const housekeepingOps: Handlers<'prune' | 'settings' | 'acceptDamage' | 'shutdown'> = {
  async prune({ olderThanMs, dryRun }, call) {
    const by = call.person();
    const { home, ledger } = call.core;
    const latest = Date.now() - olderThanMs;
    const ids = await instancesWithFolders(call.core, ({ end }) => !!end && Date.parse(end.at) <= latest);
    const old: { id: string; bytes: number }[] = [];
    for await (const id of paced(ids)) {
      const bytes = bytesIn(instanceFolder(home, id));
      if (bytes !== undefined) old.push({ id, bytes });
    }
    const instances = old.map(({ id }) => id);
    if (!dryRun && old.length > 0) {
      // A full disk is a reason to prune, so the record may have to wait for the room.
      ledger.note({ kind: 'prune', instances, by });
      for (const id of instances) await rm(instanceFolder(home, id), { recursive: true, force: true });
      ledger.journal.flush();
    }
    return { instances, bytes: old.reduce((sum, { bytes }) => sum + bytes, 0) };
  },

  settings(params, call) {
    const { notify, transcripts } = params;
    const { home, ledger } = call.core;
    const changed = (['notify', 'transcripts'] as const).filter((name) => params[name] !== undefined);
    if (changed.length === 0) return readSettings(home);
    const by = call.person();
    const before = readSettings(home);
    const settings = {
      notify: notify === undefined ? before.notify : notify || undefined,
      transcripts: transcripts ?? before.transcripts,
    };
    writeSettings(home, settings);
    ledger.note({ kind: 'settings', changed, by });
    return settings;
  },

  async acceptDamage(_, call) {
    const by = call.person();
    const { ledger, fleet } = call.core;
    ledger.journal.inspect();
    const accepted = ledger.journal.damage;
    const report = ledger.damageReport();
    if (accepted.length === 0 && report) throw new Failure(report, 'journal-damaged');
    if (accepted.length > 0) ledger.commit({ kind: 'accept-damage', accepted, by });
    await fleet.reconcileAll(fleet.all);
    return { accepted };
  },

  shutdown(_, call) {
    call.person();
    const { facts, fleet, exit } = call.core;
    // After the reply has been written.
    setImmediate(exit);
    return { pid: facts.pid, instances: fleet.live.size };
  },
};
