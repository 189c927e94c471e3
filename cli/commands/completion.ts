// Shell completion.
import type { Argument, Command, Option } from 'commander';
import { LOG_KINDS } from '../../client/log-kinds.ts';
import { write } from '../../ui/output.ts';
import { type Candidate, idsFor } from '../completion/ids.ts';
import { SCRIPTS } from '../completion/scripts.ts';

type Candidates = Candidate[] | ':file' | ':command';

interface Position {
  command: Command;
  operands: string[];
  /** The option whose value comes next. */
  option?: Option;
  optionsEnded: boolean;
}

const SETTINGS: Record<string, string[]> = { '': ['notify', 'transcripts'], transcripts: ['on', 'off'] };

function findOption(command: Command, flag: string): Option | undefined {
  return command.options.find(({ long, short }) => flag === long || flag === short);
}

function walk(program: Command, words: string[]): Position {
  const at: Position = { command: program, operands: [], optionsEnded: false };
  for (const word of words) {
    const subcommand = at.command.commands.find((command) => command.name() === word);
    // Bash makes three words of `--flag=value`.
    if (at.option) at.option = word === '=' ? at.option : undefined;
    else if (at.optionsEnded) at.operands.push(word);
    else if (word === '--') at.optionsEnded = true;
    else if (word.startsWith('-')) at.option = [findOption(at.command, word)].find((option) => option?.required);
    else if (subcommand && at.operands.length === 0) at.command = subcommand;
    else at.operands.push(word);
  }
  return at;
}

function bare(words: readonly string[] = []): Candidate[] {
  return words.map((word) => [word, '']);
}

function subcommands(command: Command): Candidate[] {
  const help = command.createHelp();
  return help.visibleCommands(command).map((each) => [each.name(), help.subcommandDescription(each)]);
}

function flags(command: Command): Candidate[] {
  const options = command.createHelp().visibleOptions(command);
  return options.flatMap(({ long, description }): Candidate[] => (long ? [[long, description]] : []));
}

async function optionValues(option: Option, typed: string): Promise<Candidates> {
  if (option.argChoices) return bare(option.argChoices);
  if (option.long === '--kind') return bare(LOG_KINDS);
  if (option.long === '--replace') return idsFor('replace', typed);
  if (/<(id|instance)>/.test(option.flags)) return idsFor('instance', typed);
  return /<(file|path|script|dir|folder)>/.test(option.flags) ? ':file' : [];
}

async function operandValues({ command, operands }: Position, typed: string): Promise<Candidates> {
  if (command.commands.length > 0) return ['', 'help'].includes(operands.join(' ')) ? subcommands(command) : [];
  if (command.name() === 'config') return bare(SETTINGS[operands.join(' ')]);
  const declared = command.registeredArguments;
  const argument: Argument | undefined = declared[operands.length] ?? declared.find(({ variadic }) => variadic);
  if (!argument) return [];
  if (argument.argChoices) return bare(argument.argChoices);
  if (argument.name() === 'command') return operands.length === 0 ? ':command' : ':file';
  if (/^(file|path|arguments)$/.test(argument.name())) return ':file';
  if (/\[id\.{3}\]/.test(command.usage())) return idsFor(command.name(), typed);
  const takesId = /\[id\]/.test(command.usage()) || command.name() === 'pause';
  return takesId && operands.length === 0 ? idsFor(command.name(), typed) : [];
}

async function candidates(program: Command, words: string[], current: string): Promise<Candidates> {
  const at = walk(program, words);
  if (at.option) return optionValues(at.option, current);
  if (at.optionsEnded || !current.startsWith('-')) return operandValues(at, current);
  const [, flag = '', value = ''] = /^(--[^=]+)=(.*)$/.exec(current) ?? [];
  const option = findOption(at.command, flag);
  if (!option) return flags(at.command);
  const values = await optionValues(option, value);
  return Array.isArray(values) ? values.map(([word, description]) => [`${flag}=${word}`, description]) : values;
}

/** The last word is the one under the cursor. */
async function complete(program: Command, words: string[]): Promise<void> {
  const current = words.at(-1) ?? '';
  const found = await candidates(program, words.slice(0, -1), current);
  const lines = Array.isArray(found)
    ? found.filter(([word]) => word.startsWith(current)).map((candidate) => candidate.join('\t').trimEnd())
    : [found];
  await write(lines.map((line) => `${line}\n`).join(''));
}

export function declare(program: Command): void {
  program
    .command('completion')
    .summary('Print a completion script for bash, zsh or fish')
    .description(
      'Print a completion script. Load it with `eval "$(agency-hold completion bash)"`, or pipe it to `source` in fish.',
    )
    .addArgument(program.createArgument('<shell>', 'Your shell').choices(['bash', 'zsh', 'fish']))
    .action((shell) => write(SCRIPTS[shell] as string));
  program
    .command('__complete', { hidden: true })
    .argument('[words...]')
    .action((words) => complete(program, words));
}
