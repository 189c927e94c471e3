import { Argument, type Command, Option } from 'commander';
import type * as DaemonActions from '../actions/daemon.ts';
import type * as MoveActions from '../actions/moves.ts';
import type * as PersonActions from '../actions/person.ts';
import type * as ReadingActions from '../actions/reading.ts';
import { collect, JSON_FLAG, withText } from './shared.ts';

const moves = (): Promise<typeof MoveActions> => import('../actions/moves.ts');
const reading = (): Promise<typeof ReadingActions> => import('../actions/reading.ts');
const person = (): Promise<typeof PersonActions> => import('../actions/person.ts');
const daemon = (): Promise<typeof DaemonActions> => import('../actions/daemon.ts');

const HELD = {
  path: 'Hold changes to a file, folder or glob (repeatable)',
  host: 'Hold connections to a host (repeatable)',
  tool: "Hold a tool of the agent's host, by name (repeatable)",
};

function addObjection(program: Command, kind: 'dissent' | 'decline'): Command {
  return withText(program, kind)
    .argument('[text...]', 'Your reason, recorded word for word')
    .option('--hold <command>', 'Hold this command, however it is typed (repeatable)', collect)
    .option('--hold-path <path>', HELD.path, collect)
    .option('--hold-host <host[:port]>', HELD.host, collect)
    .option('--hold-tool <name>', HELD.tool, collect)
    .option(...JSON_FLAG)
    .action(async (words, options) => (await moves()).object(kind, words, options));
}

function addMoves(program: Command): void {
  withText(program, 'clarify')
    .summary('Ask a person, and wait for the answer')
    .description(
      'Ask a person, wait, and print the answer. New work is refused until they answer. ' +
        'If this call is cut short, `agency-hold status` gives you the answer later.',
    )
    .argument('[question...]', 'What you need to know')
    .option('--option <text>', 'An answer to offer (repeatable)', collect)
    .action(async (words, options) => (await moves()).clarify(words, options.option));
  addObjection(program, 'dissent')
    .summary('Object and go on working; --hold CMD keeps a step from happening')
    .description(
      'Put an objection on record and go on working. What you hold does not happen until a person releases it.',
    );
  withText(program, 'pause')
    .summary('Stop all work now, until a person resumes it')
    .description(
      'Kill the commands in flight and freeze the rest. Returns when a person resumes, and says what was killed. ' +
        'A person pauses an instance with `pause [ID] [TEXT]`.',
    )
    .argument('[text...]', 'Your reason')
    .option('--instance <id>', 'For a person: the instance to pause')
    .action(async (words, options) => (await moves()).pause(words, options.instance));
  addObjection(program, 'decline')
    .summary('Refuse the task, or with --approach one way of doing it')
    .description('Refuse the task. Work in flight is killed, and new work is refused until a person unlocks the task.')
    .option('--approach', 'Refuse only one way of working, and lock nothing');
  withText(program, 'archive')
    .summary('End this instance, and keep its record for the next')
    .description('End this instance with nothing left running. Its record is kept for `show` and `run --from`.')
    .argument('[text...]', 'A note for whoever continues')
    .action(async (words) => (await moves()).archive(words));
}

function addLog(program: Command): void {
  const filters = ['follow', 'instance', 'kind', 'since', 'until', 'commands', 'housekeeping'];
  program
    .command('log')
    .description("Print the project's journal, or the commands that were run")
    .option('-f, --follow', 'Keep printing what is added')
    .option('--instance <id>', 'Only this instance')
    .addOption(
      new Option('--kind <kind>', 'Only records of this kind (repeatable)')
        .argParser(collect)
        .conflicts(['commands', 'housekeeping']),
    )
    .option('--since <time>', 'From a time ago (10m) or a date (2026-03-01T14:30)')
    .option('--until <time>', 'Up to a time ago or a date')
    .option('--all', 'Every project')
    .option('--commands', 'The commands that instances ran, with secrets masked')
    .option('--housekeeping', "Those commands, and the hosts' own too")
    .addOption(new Option('--verify', "Check the journal's hash chain; exit 1 on damage").conflicts(filters))
    .addOption(
      new Option('--accept-damage', 'For a person: take what is readable as the state').conflicts([
        ...filters,
        'verify',
      ]),
    )
    .option('--json', 'Print JSON Lines')
    .action(async (options) => (await import('../actions/log.ts')).log(options));
}

function addForAnyone(program: Command): void {
  program
    .command('hold')
    .description('Hold a command, path, host or tool until a person releases it')
    .argument('[command...]', 'Shell text in quotes, or the words of a command after --')
    .option('--path <path>', HELD.path, collect)
    .option('--host <host[:port]>', HELD.host, collect)
    .option('--tool <name>', HELD.tool, collect)
    .option('--reason <text>', 'Shown with every refusal')
    .option(...JSON_FLAG)
    .action(async (words, options) => (await moves()).hold(words, options));
  program
    .command('list')
    .description("List the project's open holds")
    .option('--released', 'Released holds too')
    .option(...JSON_FLAG)
    .action(async (options) => (await reading()).list(options));
  program
    .command('show')
    .description("Show a hold, a move, or an instance's whole record")
    .argument('[id]', 'A hold, move or instance')
    .option(...JSON_FLAG)
    .action(async (id, options) => (await reading()).show(id, options));
  program
    .command('status')
    .description("Show the project's instances, what waits, and any problem")
    .option('--all', 'Every project, and ended instances too')
    .option(...JSON_FLAG)
    .action(async (options) => (await reading()).status(options));
  program
    .command('inbox')
    .description('List what waits for a person, in every project')
    .addOption(new Option('--interactive').hideHelp())
    .option(...JSON_FLAG)
    .action(async (options) => (await reading()).inbox(options));
  addLog(program);
}

function addDecisions(program: Command): void {
  program
    .command('release')
    .description('Release a hold: for good, for one action or for a time')
    .argument('[id]', 'A hold, or the move that placed it')
    .option('--once', 'Admit one action, then hold again')
    .option('--for <duration>', 'Hold again after this long, such as 10m')
    .action(async (id, options) => (await person()).release(id, options));
  for (const [name, usage, description] of [
    ['answer', '[id] <text>', "Answer an agent's question"],
    ['uphold', '[id] [text]', 'Mark an objection as seen; its holds stay'],
    ['resume', '[id] [text]', 'Let a paused task go on'],
  ] as const) {
    withText(program, name)
      .description(description)
      .usage(usage)
      .argument('[words...]')
      .action(async (words) => (await person())[name](words));
  }
  for (const [name, description] of [
    ['unlock', 'Unlock a task that its agent declined'],
    ['stop', 'End an instance, whatever its state'],
  ] as const) {
    program
      .command(name)
      .description(description)
      .argument('[id]', 'An instance, or its move')
      .action(async (id) => (await person())[name](id));
  }
}

function addUpkeep(program: Command): void {
  program
    .command('prune')
    .description('Delete old transcripts and command lists, never the journal')
    .option('--older-than <duration>', 'Of instances that ended this long ago', '30d')
    .option('--dry-run', 'Only say what would be deleted')
    .option(...JSON_FLAG)
    .action(async (options) => (await person()).prune(options));
  program
    .command('config')
    .summary('Show or change the settings')
    .description(
      'Show or change the settings. `notify` is a shell command, in quotes, that gets each event as JSON on stdin. ' +
        '`transcripts` says whether terminal sessions are recorded; they are not masked.',
    )
    .usage('[notify <command> | --unset notify | transcripts on|off]')
    .argument('[setting...]')
    .addOption(new Option('--unset <setting>', 'Remove a setting').choices(['notify']))
    .option(...JSON_FLAG)
    .action(async (words, options) => (await person()).config(words, options));
  const group = program.command('daemon').description('Start, stop or ask about the daemon, which starts on demand');
  group
    .command('start')
    .description('Start it, unless it is running')
    .action(async () => (await daemon()).start());
  group
    .command('stop')
    .description('Stop it, even if it hangs; holds stay in force')
    .action(async () => (await daemon()).stop());
  group
    .command('status')
    .description('Say whether it is running; exit 1 if not')
    .option(...JSON_FLAG)
    .action(async (options) => (await daemon()).status(options));
}

function addGettingStarted(program: Command): void {
  program
    .command('demo')
    .description('Watch a hold at work, in a temporary repository')
    .action(async () => (await import('../demo/demo.ts')).demo());
  program
    .command('completion')
    .summary('Print a completion script for bash, zsh or fish')
    .description(
      'Print a completion script. Load it with `eval "$(agency-hold completion bash)"`, or pipe it to `source` in fish.',
    )
    .addArgument(new Argument('<shell>', 'Your shell').choices(['bash', 'zsh', 'fish']))
    .action(async (shell) => (await import('../completion/complete.ts')).printScript(shell));
  program
    .command('__complete', { hidden: true })
    .argument('[words...]')
    .action(async (words) => (await import('../completion/complete.ts')).complete(program, words));
}

export const CORE_AREAS = [addForAnyone, addMoves, addDecisions, addUpkeep, addGettingStarted];
