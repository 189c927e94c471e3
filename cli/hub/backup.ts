// `hub backup` and `hub restore`, at the hub's own state folder.
import { join } from 'node:path';
import type { Command } from 'commander';
import { locate } from '../../client/locate.ts';
import { plainLine } from '../../platform/plain-text.ts';
import { print } from '../../ui/output.ts';
import { loadHub } from './serve.ts';

interface Options {
  database?: string;
}

const DATABASE_FLAG = [
  '--database <url>',
  'Use this PostgreSQL, not the embedded one (default: $AGENCY_HOLD_DATABASE)',
] as const;

function storeOf({ database = process.env.AGENCY_HOLD_DATABASE || undefined }: Options): Options & { folder: string } {
  return { database, folder: join(locate().home, 'hub') };
}

async function backUp(file: string, options: Options): Promise<void> {
  await (await loadHub('back up a hub')).backUp(storeOf(options), file);
  await print([`The hub is backed up in ${plainLine(file)}. Keep it private.`]);
}

async function restore(file: string, options: Options): Promise<void> {
  const kept = await (await loadHub('restore a hub')).restore(storeOf(options), file);
  await print([
    `Restored ${plainLine(file)}. Start the hub at the address that it had${options.database ? ', with this --database' : ''}.`,
    ...(kept === undefined ? [] : [`The database that was there is kept in ${plainLine(kept)}.`]),
  ]);
}

export function declareBackups(hub: Command): void {
  hub
    .command('backup')
    .description("Write a hub's whole database to a new file, also while the hub runs")
    .argument('<file>')
    .option(...DATABASE_FLAG)
    .action(backUp);
  hub
    .command('restore')
    .description('Put a backup in place of the embedded database, or into an empty PostgreSQL')
    .argument('<file>')
    .option(...DATABASE_FLAG)
    .action(restore);
}
