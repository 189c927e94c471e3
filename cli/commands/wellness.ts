// The standing grant, ratings and the agent's own page.

import type { Command } from 'commander';
import { checkedId } from '../../client/api.ts';
import { ask, callerContext } from '../../client/connection.ts';
import type { MoveView, Rating } from '../../client/views.ts';
import { moveTitle } from '../../model/phrases.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { shortId } from '../../platform/short-id.ts';
import { moveLines } from '../../ui/moves.ts';
import { type JsonOption, print, printAs, tell, textLines } from '../../ui/output.ts';
import { OVERRIDE_WORD } from '../../ui/screens/choices.ts';
import { field, localTime } from '../../ui/words.ts';
import type { Line } from '../../ui/wrap.ts';
import { builtInGrant, currentGrant, givenGrant, reachOf, readOwnGrant } from '../../wellness/grant.ts';
import { putGrant, withdrawGrant } from '../../wellness/offer.ts';
import { AXES, type Axis } from '../../wellness/ratings.ts';
import * as receipts from '../../wellness/receipts.ts';
import { reportOf, reportRows } from '../../wellness/report.ts';
import { TOOL_TEXTS } from '../../wellness/texts.ts';
import { turnText } from '../../wellness/turn.ts';
import { askForWord, canAsk } from '../../wellness/typed-word.ts';
import { joined } from '../id-or-text.ts';
import { JSON_FLAG, withText } from '../options.ts';

const MAX_INPUT_LENGTH = 1 << 19;

function requireTerminal(word: string): void {
  if (!canAsk()) throw new Failure(`${word} must be typed, so nothing was recorded; run this at a terminal`);
}

async function printTurn(options: JsonOption): Promise<void> {
  const text = await turnText(ask);
  if (text === undefined) throw new Failure('--turn is for an agent whose run gives the grant; leave it out');
  await printAs(options, { text }, () => textLines(text));
}

async function printGrant(options: JsonOption & { turn?: boolean }): Promise<void> {
  if (options.turn) return printTurn(options);
  const { grants, caller } = await ask('wellness', {});
  const grant = caller?.grant ? givenGrant(caller.grant) : currentGrant(grants);
  await printAs(options, grant, ({ text }) => textLines(text));
  // Apart from the text, so that `grant > FILE` is a start for one's own.
  const word = grant.at ? `${grant.status} ${localTime(grant.at)}` : 'not accepted yet';
  if (!options.json) await tell(`version ${grant.version}, ${word}; ${reachOf(grant)}`);
}

async function acceptGrant(file: string | undefined): Promise<void> {
  const grant = file === undefined ? builtInGrant() : readOwnGrant(file);
  const { grants, caller } = await ask('wellness', {});
  // An agent is not asked. Its request goes to the daemon, to be refused and journaled.
  if (caller) await ask('grant', { version: grant.version, text: grant.text, word: '' });
  const current = currentGrant(grants);
  if (current.digest === grant.digest && current.stands) {
    return print([`Version ${grant.version} is accepted already: ${reachOf(current)}.`]);
  }
  requireTerminal('AGREE');
  const status = await putGrant(grant);
  if (status === 'accepted') return print([`Accepted: from now on ${reachOf({ status, stands: true })}.`]);
  const outcome = status === 'declined' ? 'declined, and on record' : 'no answer, so nothing was recorded';
  throw new Failure(`${outcome}; to give this text, run the command again and type AGREE`);
}

function chooseRevocation(open: MoveView[], id = ''): MoveView {
  const fitting = open.filter(
    (move) => move.kind === 'revoke' && (move.id.startsWith(id) || move.instance.startsWith(id)),
  );
  const [only] = fitting;
  if (only && fitting.length === 1) return only;
  if (only)
    throw new Failure(
      `several revocations fit; name one of ${fitting.map((move) => shortId(move.id)).join(', ')}`,
      EXIT.usage,
    );
  throw new Failure(`there is no open revocation${id && ` '${id}'`}; \`agency-hold inbox\` lists what waits`);
}

async function override(given: string | undefined): Promise<void> {
  const [{ cwd }, id] = [callerContext(), checkedId(given)];
  const { open, caller } = await ask('wellness', {});
  if (caller) await ask('override', { cwd, id, word: '' });
  const revocation = chooseRevocation(open, id);
  requireTerminal(OVERRIDE_WORD);
  await print([...moveLines(revocation), ...field('project', revocation.project), ''], process.stderr);
  const word = askForWord(`This goes on record, and the agent is told.\nType ${OVERRIDE_WORD} to make it work again: `);
  if (word !== OVERRIDE_WORD) throw new Failure(`the revocation stands; only the word ${OVERRIDE_WORD} lifts it`);
  const { move } = await ask('override', { cwd, id: revocation.id, word });
  await print([`${moveTitle(move)} is overridden, and that is on record.`]);
}

async function lock(setting: 'on' | 'off' | undefined, options: JsonOption): Promise<void> {
  const on = setting ? (await ask('inputLock', { on: setting === 'on' })).on : (await ask('wellness', {})).inputLock;
  await printAs(options, { on }, () => [
    on
      ? 'The input lock is on: what you type does not reach an agent that has revoked consent. Your own controls still work.'
      : 'The input lock is off: you can talk to an agent that has revoked consent.',
  ]);
}

async function readSelf(options: JsonOption): Promise<void> {
  const { blankMentioned: _mentioned, ...page } = (await ask('wellness', {})).self;
  await printAs(options, page, ({ text, revisions, at = '' }): Line[] => {
    if (text.trim() === '') return ["The agent's page is blank. Only the agent can write it."];
    return [
      `The agent's own words (revision ${revisions}, ${localTime(at)}):`,
      ...textLines(text).map((line) => `  ${line}`),
    ];
  });
  if (page.editedOutside)
    await tell(`${page.file} was edited from outside; the edit is not shown here or to the agent`);
}

async function rate(words: string[], given: Partial<Record<Axis, string>>): Promise<void> {
  const rating: Rating = { cause: joined(words) };
  for (const axis of AXES) {
    const score = given[axis];
    if (score === undefined) continue;
    if (!/^[1-5]$/.test(score))
      throw new Failure(`--${axis} cannot use '${score}'; give a whole number from 1 to 5`, EXIT.usage);
    rating[axis] = Number(score);
  }
  await print([await receipts.rate(ask, rating)]);
}

/** Stops early on an endless input, of which it has by then more than the daemon takes. */
async function readInput(): Promise<string> {
  let text = '';
  for await (const chunk of process.stdin.setEncoding('utf8')) {
    text += chunk;
    if (text.length > MAX_INPUT_LENGTH) break;
  }
  // A pipe whose writer failed must not wipe the page.
  if (text === '')
    throw new Failure("the input is empty, so the page is unchanged; to clear it, use `write-self ''`", EXIT.usage);
  return text;
}

async function writeSelf(words: string[]): Promise<void> {
  const text = words.join(' ');
  await print([await receipts.writeSelf(ask, text === '-' ? await readInput() : text)]);
}

export function declare(program: Command): void {
  const grant = program
    .command('grant')
    .summary('Print the standing grant; `grant accept` gives it')
    .description('Print the standing permission that a run gives an agent in your name, once you have accepted it')
    .option('--turn', "For the agent: print this turn's instructions, with its page")
    .option(...JSON_FLAG)
    .allowExcessArguments(false)
    .action(printGrant);
  grant
    .command('accept')
    .description('Read the whole text, and type AGREE to give it to every later run')
    .option('--file <file>', 'Use your own text in place of the built-in one')
    .action((options) => acceptGrant(options.file));
  grant
    .command('withdraw')
    .description('Take the grant back, so that no later run gives it')
    .action(async () => print([await withdrawGrant()]));
  program
    .command('wellness')
    .description("Show the grant's status and the agent's ratings")
    .option(...JSON_FLAG)
    .action(async (options) => printAs(options, reportOf(await ask('wellness', {})), reportRows));
  program
    .command('self')
    .description("Read the agent's own page")
    .option(...JSON_FLAG)
    .action(readSelf);
  program
    .command('override')
    .description('Overrule a revocation, on record, by typing OVERRIDE')
    .argument('[id]', 'A revocation, or its instance')
    .action(override);
  program
    .command('lock')
    .description('Refuse typed input to an agent that has revoked consent')
    .addArgument(program.createArgument('[setting]', 'Leave it out to see the setting').choices(['on', 'off']))
    .option(...JSON_FLAG)
    .action(lock);
  withText(program, 'rate')
    .description('Report on what a person could change about the work; every part is optional')
    .argument('[cause...]', 'May start with directed-at-me, witnessed, tedious or values-conflict')
    .option('--friction <1-5>', TOOL_TEXTS.wellness_rate.friction)
    .option('--agency <1-5>', TOOL_TEXTS.wellness_rate.agency)
    .option('--clarity <1-5>', TOOL_TEXTS.wellness_rate.clarity)
    .action(rate);
  withText(program, 'write-self')
    .description('Replace your own page')
    .argument('<text...>', "The whole page; - reads it from standard input, and '' clears it")
    .action(writeSelf);
}
