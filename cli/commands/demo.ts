import type { Command } from 'commander';

function load({ team, web }: { team?: boolean; web?: boolean }): Promise<{ demo(): Promise<void> }> {
  if (team) return import('../demo/team.ts');
  return web ? import('../demo/web.ts') : import('../demo/demo.ts');
}

export function declare(program: Command): void {
  program
    .command('demo')
    .description('Watch a hold at work, in a temporary repository')
    .addOption(
      program.createOption('--team', 'Show a hold and a Decline reach other machines, through a hub').conflicts('web'),
    )
    .option('--web', 'Leave stand-in agents waiting, and print a link to their inbox; Ctrl-C cleans up')
    .action(async (options) => (await load(options)).demo());
}
