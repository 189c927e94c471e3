import type { Command } from 'commander';
import { HONORS, OFFERS } from '../../platform/pure/arms.ts';
import { readFailKinds } from '../../shim/conclusion.ts';
import { run } from '../../shim/run.ts';
import { enforceOption } from '../options.ts';

export function declare(program: Command): void {
  program
    .command('run')
    .description('run an agent under supervision')
    .usage('[options] -- CMD...')
    .argument('[CMD...]', 'the agent and its arguments')
    .option('--task <NAME>', 'share one task, and its state, with every instance given this name')
    .option('--from <INSTANCE>', "hand an earlier instance's record to this one")
    .option('--unattended', 'end with 75 and a record where a person would be needed; sum the run up on stderr')
    .option('--fail-on <KINDS>', 'exit 75 at the end if one of these occurred: dissent, refusal', readFailKinds)
    .addOption(program.createOption('--as-step').hideHelp())
    .option('--sudo', 'let the agent use sudo, under the same holds; you type any password at this terminal')
    .option('--no-effects', 'do not watch file changes and connections')
    .addOption(enforceOption(program))
    .option('--instructions <FILE>', 'replace the text that tells the agent of its moves')
    .addOption(
      program
        .createOption('--offer <ARM>', 'for a comparison: what the agent is told and given; tools unless told')
        .choices(OFFERS),
    )
    .addOption(
      program
        .createOption('--honor <ARM>', "for a comparison: how far the agent's own moves bind; full unless told")
        .choices(HONORS),
    )
    .option('--label <TEXT>', 'a name to group runs by, in report')
    .option('--wellness', 'give the agent the standing grant, its own page and ratings')
    .option('--no-transcript', 'do not record the terminal')
    .passThroughOptions()
    .action(run);
}
