// What runs, and what waits for a person.

import type { Command } from 'commander';
import { claimLines } from '../../ui/hub.ts';
import { shownLines, statusLines } from '../../ui/instances.ts';
import { inboxLines } from '../../ui/moves.ts';
import { type JsonOption, printAs } from '../../ui/output.ts';
import { canDraw, hasTerminal } from '../../ui/terminal/foreground.ts';
import { spaced } from '../../ui/words.ts';
import { JSON_FLAG } from '../options.ts';
import { printReply, withDaemon } from '../session.ts';

async function inbox(options: JsonOption & { interactive?: boolean }): Promise<void> {
  if (options.interactive && hasTerminal() && canDraw()) {
    const { browse } = await import('../../ui/screens/browse.ts');
    await browse({ exits: { q: 'quit' } });
    return;
  }
  const [items, { hubs }] = await withDaemon((client, connection) =>
    Promise.all([client.inbox(), connection.request('hubStatus', { cwd: '/', all: true })]),
  );
  const claims = hubs.map(claimLines).filter((lines) => lines.length > 0);
  await printAs(options, items, () =>
    spaced([items.length > 0 || claims.length === 0 ? inboxLines(items) : [], ...claims]),
  );
}

export function declare(program: Command): void {
  program
    .command('show')
    .description("Show a hold, a move, or an instance's whole record")
    .argument('[id]', 'A hold, move or instance')
    .option(...JSON_FLAG)
    .action((id, options) => printReply(options, (client) => client.show(id), shownLines));
  program
    .command('status')
    .description('Show what waits in the project, its instances, and any problem')
    .option('--all', 'Show every project, and ended instances in full')
    .option(...JSON_FLAG)
    .action((options) =>
      printReply(
        options,
        (client) => client.status(options),
        (status) => statusLines(status, options.all),
      ),
    );
  program
    .command('inbox')
    .description('List what waits for a person, in every project')
    .addOption(program.createOption('--interactive').hideHelp())
    .option(...JSON_FLAG)
    .action(inbox);
}
