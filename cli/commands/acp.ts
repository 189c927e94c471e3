import { isatty } from 'node:tty';
import type { Command } from 'commander';
import { EXIT, Failure } from '../../platform/failure.ts';
import type { LaunchOptions } from '../../shim/launch.ts';
import { blocks, noticeOf } from '../../ui/notices.ts';
import { enforceOption } from '../options.ts';

const AFTERWORD = `
Give this to your editor as the agent's command. Each session is an instance of
its own, in the project of the session's folder. Moves and refusals show in the
conversation; answer and release them in a terminal.

Examples:
  agency-hold acp -- gemini --acp
  agency-hold acp -- opencode acp`;

async function serve(argv: string[], options: LaunchOptions): Promise<never> {
  if (argv.length === 0) throw new Failure('name the agent, as in `agency-hold acp -- opencode acp`', EXIT.usage);
  // To sign in, an editor runs this same command in a terminal, with more arguments.
  if (isatty(0)) return (await import('../../shim/run.ts')).run(argv, { ...options, transcript: false });
  const [{ serveEditor }, { embedder }] = await Promise.all([
    import('../../hosts/acp/proxy.ts'),
    import('../../shim/embed.ts'),
  ]);
  await serveEditor(argv, { embed: embedder(options), describe: noticeOf, blocks });
  process.exit();
}

export function declare(program: Command): void {
  program
    .command('acp')
    .description('Supervise an agent for an editor, over the Agent Client Protocol')
    .usage('[options] -- <agent...>')
    .argument('[agent...]', 'The command that starts the agent in its ACP mode')
    .option('--task <name>', "Share one task of this name among each project's sessions")
    .option('--no-effects', 'Do not watch file changes and connections')
    .option('--wellness', 'Give each session the grant that you have accepted')
    .option('--no-wellness', 'Leave the standing grant out of these sessions')
    .addOption(enforceOption(program))
    .addHelpText('after', AFTERWORD)
    .passThroughOptions()
    .action(serve);
}
