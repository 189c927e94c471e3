import type { Command } from 'commander';
import { EXIT, messageOf } from '../../platform/failure.ts';
import { plainLine } from '../../platform/plain-text.ts';
import type { CheckOptions } from '../ci/check.ts';
import type { ExplainOptions } from '../ci/explain.ts';
import type { ExportOptions } from '../ci/export.ts';
import { inert } from '../ci/workflow-commands.ts';

const BASE_HELP = 'also apply the holds committed at this git ref (default: $AGENCY_HOLD_BASE)';

/** 1 means "held" to these commands' callers, so every error, a crash too, must leave with 2. */
async function exitingTwoOnError(body: () => Promise<void>): Promise<void> {
  const fail = (error: unknown): never => {
    process.stderr.write(inert(`agency-hold: ${plainLine(messageOf(error))}\n`));
    process.exit(EXIT.usage);
  };
  process.prependListener('uncaughtException', fail).prependListener('unhandledRejection', fail);
  process.stdout.prependListener('error', fail);
  process.exitCode = EXIT.usage;
  await body().catch(fail);
}

export function runCheck(words: string[], options: CheckOptions): Promise<void> {
  return exitingTwoOnError(async () => (await import('../ci/check.ts')).check(words, options));
}

function addJudgingCommand(program: Command, name: string): Command {
  return program.command(name).exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : EXIT.usage));
}

export function addCiCommands(program: Command): void {
  addJudgingCommand(program, 'check')
    .summary('say whether shell text would do something held, without running it')
    .description('Say whether shell text would do something held. Exits 0 clear, 1 held, 3 opaque, 2 on any error.')
    .usage('[--json] [--base REF] (-- TEXT | --file SCRIPT | --jsonl FILE)')
    .argument('[text...]', 'shell text; several words are taken as the arguments of one command')
    .option('--file <script>', 'check a shell script (- for standard input)', collect)
    .option(
      '--jsonl <file>',
      'check each {"command": …} line and print one verdict a line (- for standard input)',
      collect,
    )
    .option('--base <ref>', BASE_HELP)
    .option('--json', 'print the verdict as JSON')
    .action(runCheck);

  addJudgingCommand(program, 'explain')
    .description('show how shell text unwraps, each action in it, and which hold matches and why')
    .usage('[--json] [--base REF] -- TEXT')
    .argument('[text...]', 'shell text; several words are taken as the arguments of one command')
    .option('--base <ref>', BASE_HELP)
    .option('--json', 'print the verdict and the tree as JSON')
    .action((words: string[], options: ExplainOptions) =>
      exitingTwoOnError(async () => (await import('../ci/explain.ts')).explain(words, options)),
    );

  // The shell's own options pass through in order, so cli/ci/shell-arguments.ts reads the whole line.
  addJudgingCommand(program, 'shell')
    .summary('check a CI step, make recipe or npm script, then run it in bash')
    .description('Check a script or -c text, then run it in bash. Exits 77 when it is refused, else as the shell does.')
    .usage('[--gate] [--base REF] [SHELL OPTIONS] (SCRIPT | -c TEXT) [ARGUMENTS]')
    .argument('[arguments...]')
    .addHelpText(
      'after',
      `  --gate        run under the kernel gate, where opaque text may run\n  --base <ref>  ${BASE_HELP}`,
    )
    .helpOption(false)
    .allowUnknownOption()
    .passThroughOptions()
    .action((words: string[], _options: object, command: Command) => {
      // Further on, --help is the script's own argument.
      if (words.length === 1 && /^(-h|--help)$/.test(words.join(''))) command.help();
      return exitingTwoOnError(async () => (await import('../ci/shell.ts')).shell(words));
    });

  program
    .command('export')
    .description("write the project's holds to .agency-hold/holds.json, to be committed")
    .option('--resolve', 'first settle a merge conflict in the file, keeping the holds and releases of both sides')
    .option('--json', 'print the result as JSON')
    .action(async (options: ExportOptions) => (await import('../ci/export.ts')).exportHolds(options));
}

/** Keeps every use of an option, so that a second file is never dropped in silence. */
function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
