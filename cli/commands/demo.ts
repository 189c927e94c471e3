import type { Command } from 'commander';
export function declare(program: Command): void {
  program
    .command('demo')
    .description('Watch a hold at work, in a temporary repository')
    .action(async () => (await import('../demo/demo.ts')).demo());
}
