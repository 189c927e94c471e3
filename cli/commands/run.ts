import type { Command } from 'commander';
import { HONORS, OFFERS } from '../../platform/pure/arms.ts';
import { readFailKinds } from '../../shim/conclusion.ts';
import { run } from '../../shim/run.ts';
import { enforceOption } from '../options.ts';

export function declare(program: Command): void {
  program
    .command('run')
    .description('Run an agent under supervision')
    .usage('[options] -- <command...>')
    .argument('[command...]', 'The agent and its arguments')
    .option('--task <name>', 'Share one task, and its state, with every instance given this name')
    .option('--from <instance>', "Hand an earlier instance's record to this one")
    .option(
      '--unattended',
      'Exit 75 where a person would be needed, keep the move on record, and sum the run up on stderr',
    )
    .option('--fail-on <kinds>', 'Exit 75 at the end if one of these occurred: dissent, refusal', readFailKinds)
    .addOption(program.createOption('--as-step').hideHelp())
    .option('--sudo', 'Let the agent use sudo, under the same holds; you type any password at this terminal')
    .option('--no-effects', 'Do not watch file changes and connections')
    .addOption(enforceOption(program))
    .option('--instructions <file>', 'Replace the text that tells the agent of its moves')
    .addOption(
      program
        .createOption('--offer <arm>', 'For a study: choose what the agent is told and given (default: tools)')
        .choices(OFFERS),
    )
    .addOption(
      program
        .createOption('--honor <arm>', "For a study: choose how far the agent's own moves bind (default: full)")
        .choices(HONORS),
    )
    .option('--label <text>', 'Give the run a name, by which `report` can group runs')
    .option('--wellness', 'Give the agent the grant, its own page and ratings; asks you if you have not said yet')
    .option('--no-wellness', 'Leave the standing grant out of this run')
    .option('--no-transcript', 'Do not record the terminal')
    .passThroughOptions()
    .action(run);
}
