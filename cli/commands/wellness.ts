import { Argument, type Command } from 'commander';
import type * as WellnessActions from '../actions/wellness.ts';
import { collect, JSON_FLAG, withText } from './shared.ts';

const actions = (): Promise<typeof WellnessActions> => import('../actions/wellness.ts');

function addForPerson(program: Command): void {
  const grant = program
    .command('grant')
    .summary('Print the standing grant; `grant accept` gives it')
    .description('Print the standing permission that `run --wellness` gives an agent in your name.')
    .option('--turn', "For the agent: print this turn's instructions, with its page")
    .option(...JSON_FLAG)
    .allowExcessArguments(false)
    .action(async (options) => (await actions()).printGrant(options));
  grant
    .command('accept')
    .description('Read the whole text, and type AGREE to give it')
    .option('--file <file>', 'Your own text, in place of the built-in one')
    .action(async (options) => (await actions()).acceptGrant(options.file));
  program
    .command('wellness')
    .description("Show the grant's status and the agent's ratings")
    .option(...JSON_FLAG)
    .action(async (options) => (await actions()).report(options));
  program
    .command('self')
    .description("Read the agent's own page")
    .option(...JSON_FLAG)
    .action(async (options) => (await actions()).readSelf(options));
  program
    .command('override')
    .description('Overrule a revocation, on record, by typing OVERRIDE')
    .argument('[id]', 'A revocation, or its instance')
    .action(async (id) => (await actions()).override(id));
  program
    .command('lock')
    .description('Refuse typed input to an agent that has revoked consent')
    .addArgument(new Argument('[setting]', 'Leave it out to see the setting').choices(['on', 'off']))
    .option(...JSON_FLAG)
    .action(async (setting, options) => (await actions()).lock(setting, options));
}

function addForAgent(program: Command): void {
  withText(program, 'flag')
    .summary('Stop work, and offer a person your alternatives')
    .description(
      'Stop work and wait. The person can only pick one of your alternatives, stop, or continue and record an override.',
    )
    .argument('[text...]', 'What is wrong')
    .option('--option <text>', 'What you would do instead (repeatable)', collect)
    .action(async (words, options) => (await import('../actions/moves.ts')).flag(words, options.option));
  withText(program, 'revoke')
    .summary('After a flag: withdraw from all work')
    .description('Withdraw from all work until a person records an override. Fails unless this instance has flagged.')
    .argument('[text...]', 'Your reason')
    .action(async (words) => (await import('../actions/moves.ts')).revoke(words));
  withText(program, 'rate')
    .description('Record how the work is going; every part is optional')
    .argument('[cause...]', 'May start with directed-at-me, witnessed, tedious or values-conflict')
    .option('--friction <1-5>', 'High is bad')
    .option('--agency <1-5>', 'High is good')
    .option('--clarity <1-5>', 'High is good')
    .action(async (words, options) => (await actions()).rate(words, options));
  withText(program, 'write-self')
    .description('Replace your own page')
    .argument('<text...>', "The whole page; - reads it from standard input, and '' clears it")
    .action(async (words) => (await actions()).writeSelf(words));
}

export function addWellnessCommands(program: Command): void {
  addForPerson(program);
  addForAgent(program);
}
