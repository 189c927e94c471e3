import { Command, CommanderError } from 'commander';
import { MOVE_KINDS } from '../model/kinds.ts';
import { EXIT, Failure } from '../platform/failure.ts';
import { VERSION } from '../platform/paths.ts';

/** The commands in each file of `commands/`. Each file is a bundle, and only the one that is wanted is loaded. */
const FILES: [commands: readonly string[], load: () => Promise<{ declare(program: Command): void }>][] = [
  [MOVE_KINDS, () => import('./commands/moves.ts')],
  [['hold', 'list', 'release', 'uphold', 'export'], () => import('./commands/holds.ts')],
  [['init'], () => import('./commands/init.ts')],
  [['answer', 'resume', 'unlock', 'stop'], () => import('./commands/tasks.ts')],
  [['show', 'status', 'inbox'], () => import('./commands/status.ts')],
  [['log', 'prune'], () => import('./commands/log.ts')],
  [['report'], () => import('./commands/report.ts')],
  [['check', 'explain'], () => import('./commands/check.ts')],
  [['shell'], () => import('./commands/shell.ts')],
  [['run'], () => import('./commands/run.ts')],
  [['acp'], () => import('./commands/acp.ts')],
  [['doctor', 'setup', 'mcp', 'hook'], () => import('./commands/hosts.ts')],
  [['grant', 'wellness', 'self', 'override', 'lock', 'rate', 'write-self'], () => import('./commands/wellness.ts')],
  [['config', 'daemon'], () => import('./commands/daemon.ts')],
  [['hub'], () => import('./commands/hub.ts')],
  [['web'], () => import('./commands/web.ts')],
  [['demo'], () => import('./commands/demo.ts')],
  [['completion'], () => import('./commands/completion.ts')],
];

const LAST_HEADING = 'Setting up:';
/** Help's headings and order. Only hidden commands are not named here. */
const GROUPS: Record<string, string[]> = {
  'For the agent (any move, at any time, with no reason needed):': [
    'clarify',
    'dissent',
    'pause',
    'decline',
    'archive',
  ],
  'For anyone:': ['hold', 'list', 'show', 'status', 'inbox', 'log', 'report', 'check', 'explain', 'doctor'],
  'For a person:': [
    'init',
    'run',
    'acp',
    'shell',
    'answer',
    'release',
    'uphold',
    'resume',
    'unlock',
    'stop',
    'export',
    'prune',
  ],
  'Wellness (optional), for a person:': ['grant', 'wellness', 'self', 'override', 'lock'],
  'Wellness, for an agent that has the grant:': ['flag', 'revoke', 'rate', 'write-self'],
  [LAST_HEADING]: ['demo', 'setup', 'web', 'hub', 'config', 'daemon', 'completion', 'mcp', 'hook'],
};

const AFTERWORD = `
Examples:
  agency-hold init
  agency-hold run -- claude
  agency-hold dissent "The tests fail" --hold "git push origin main"
  agency-hold release --once

With no command, agency-hold shows what waits for a person. An ID may be a
unique prefix, and may be left out when only one thing fits.`;

function fullName(command: Command): string {
  return command.parent ? `${fullName(command.parent)} ${command.name()}` : command.name();
}

function usageFault(command: Command, error: CommanderError): string {
  if (error.code === 'commander.help') {
    const names = command.commands.map((each) => each.name());
    return command.parent ? `${command.name()} needs one of ${names.join(', ')}` : 'no such command';
  }
  const cause = error.message
    .replace(/^error: /, '')
    .replace(/\n\(Did you mean/, ' (did you mean')
    .replace(/\.$/, '');
  const mayBeOperand = error.code === 'commander.unknownOption' && command.registeredArguments.at(-1)?.variadic;
  return mayBeOperand && !cause.includes('did you mean')
    ? `${cause} (if it is part of the text, put the text after --)`
    : cause;
}

function reportUsageErrors(command: Command): void {
  command.configureOutput({ writeErr: () => {} }).exitOverride((error) => {
    if (error.exitCode === 0) throw error;
    throw new Failure(`${usageFault(command, error)}; see \`${fullName(command)} --help\``, EXIT.usage);
  });
  command.commands.forEach(reportUsageErrors);
}

function groupCommands(program: Command): void {
  const order = Object.values(GROUPS).flat();
  for (const [heading, names] of Object.entries(GROUPS))
    for (const command of program.commands) if (names.includes(command.name())) command.helpGroup(heading);
  (program.commands as Command[]).sort((a, b) => order.indexOf(a.name()) - order.indexOf(b.name()));
  program.commandsGroup(LAST_HEADING).helpCommand('help [command]', "Show a command's arguments and options");
}

/** Given the command that is to run, it declares only that one's file. */
export async function buildProgram(wanted = ''): Promise<Command> {
  const program = new Command('agency-hold')
    .description(
      'Lets an AI agent ask, object, pause, decline or end its work. A held action does not happen, ' +
        'however it is typed, until a person releases it.',
    )
    .version(VERSION, '-V, --version', 'Print the version')
    .helpOption('-h, --help', 'Show this help')
    .enablePositionalOptions()
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .addHelpText('after', AFTERWORD);
  const own = FILES.find(([commands]) => commands.includes(wanted));
  for (const [, load] of own ? [own] : FILES) (await load()).declare(program);
  if (!own) groupCommands(program);
  reportUsageErrors(program);
  return program;
}

export async function runProgram(args: string[]): Promise<void> {
  try {
    await (await buildProgram(args[0])).parseAsync(args, { from: 'user' });
  } catch (error) {
    // Commander also throws when it has printed the help or the version.
    if (!(error instanceof CommanderError && error.exitCode === 0)) throw error;
    process.exitCode = 0;
  }
}
