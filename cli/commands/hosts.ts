import type { Command } from 'commander';
import { HOST_NAMES } from '../../hosts/detect.ts';

export function addHostsCommands(program: Command): void {
  program
    .command('mcp')
    .description('serve the moves as tools to an MCP client, over stdio')
    .option('--only-inside', 'offer no tools to an agent that is not supervised')
    .action(async (options: { onlyInside?: boolean }): Promise<void> => {
      await (await import('../../hosts/mcp.ts')).serveMcp(options);
    });

  program
    .command('hook')
    .description("judge the tool call on stdin, as a host's pre-tool hook")
    .argument('<HOST>', HOST_NAMES.join(', '))
    .action(async (host: string): Promise<void> => {
      await (await import('../../hosts/hook.ts')).runHook(host);
    });
}
