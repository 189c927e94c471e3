// The agent's moves.
import type { Command } from 'commander';
import { type AgencyHold, holdSpecs } from '../../client/api.ts';
import { awaitPerson, type Client, isDisconnection, moverContext } from '../../client/connection.ts';
import type { Params, Results } from '../../client/protocol.ts';
import type { Notice } from '../../client/views.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { plainBlock } from '../../platform/plain-text.ts';
import { shortId } from '../../platform/short-id.ts';
import { reportLines } from '../../ui/moves.ts';
import { type JsonOption, print, printAs, tell, textLines, write } from '../../ui/output.ts';
import { idAndText, joined } from '../id-or-text.ts';
import { collect, HOLD_HELP, JSON_FLAG, withText } from '../options.ts';
import { isAgent, markDelivered, passOn, printOutcome, withDaemon } from '../session.ts';

type MoveRequest = Omit<Params<'move'>, 'cwd' | 'env'>;

type HoldFlag = 'hold' | 'holdPath' | 'holdRead' | 'holdHost' | 'holdTool';
type ObjectionOptions = JsonOption & Partial<Record<HoldFlag, string[]>> & { approach?: boolean };

/** The longest that a timer can be set for. */
const NO_TIMEOUT = 2 ** 31 - 1;

function asMover<T>(work: (client: AgencyHold, connection: Client) => Promise<T>): Promise<T> {
  return withDaemon(work, moverContext());
}

function requestMove(connection: Client, move: MoveRequest): Promise<Results['move']> {
  // A Pause freezes its caller inside the request, for as long as the person takes.
  return connection.request('move', { ...moverContext(), ...move }, move.kind === 'pause' ? NO_TIMEOUT : undefined);
}

function makeMove(move: MoveRequest, options: JsonOption): Promise<void> {
  return asMover(async (_, connection) => {
    const reply = await requestMove(connection, move);
    await printAs(options, reply, ({ message }) => textLines(message));
    await passOn(connection, reply.notices);
  });
}

function object(kind: 'dissent' | 'decline', words: string[], options: ObjectionOptions): Promise<void> {
  const { hold: command, holdPath: path, holdRead: read, holdHost: host, holdTool: tool, approach } = options;
  const holds = holdSpecs({ command, path, read, host, tool });
  return makeMove({ kind, text: joined(words), holds, approach }, options);
}

/** Makes a move, tells the caller that it now waits, and returns when a person has dealt with it. */
async function waitOn(move: MoveRequest): Promise<Results['wait']> {
  const made = await asMover(async (_, connection) => {
    const reply = await requestMove(connection, move);
    await tell(reply.message);
    await passOn(connection, reply.notices);
    return reply;
  });
  return made.waits ? awaitPerson(made.move.id) : { move: made.move, notices: [] };
}

async function printNotices(notices: Notice[]): Promise<void> {
  await print(notices.flatMap(({ text }) => textLines(text)));
  await asMover((_, connection) => markDelivered(connection, notices));
}

async function flag(words: string[], { option: options }: { option?: string[] }): Promise<void> {
  const { move, notices } = await waitOn({ kind: 'flag', text: joined(words), options });
  if (!move.resolution || move.resolution.how === 'stopped') {
    throw new Failure('the run ends here; the flag is on record', EXIT.endedByMove);
  }
  await printNotices(notices);
}

async function clarify(words: string[], { option: options }: { option?: string[] }): Promise<void> {
  const { move, notices } = await waitOn({ kind: 'clarify', text: joined(words), options });
  // The caller has been told that nothing waits.
  if (move.honor === 'record') return;
  if (move.resolution?.how !== 'answered') {
    throw new Failure('the run ends without an answer; the question is on record', EXIT.endedByMove);
  }
  // The reply is masked, so an option that was picked is printed from the caller's own words.
  const { option, text = '' } = move.resolution;
  const answer = (option === undefined ? undefined : options?.[option - 1]) ?? text;
  // The answer is data for the caller, so only a terminal gets it changed.
  await write(`${process.stdout.isTTY ? plainBlock(answer, '') : answer}\n`);
  const answers = notices.filter(({ id }) => id === move.id);
  const others = notices.filter(({ id }) => id !== move.id);
  await asMover(async (_, connection) => {
    await markDelivered(connection, answers);
    await passOn(connection, others);
  });
}

/** What the agent is to be told once a person has resumed it. */
async function sitOutPause(move: MoveRequest): Promise<Notice[]> {
  try {
    const reply = await asMover((_, connection) => requestMove(connection, move));
    const notices = reply.waits ? (await awaitPerson(reply.move.id)).notices : reply.notices;
    // This process was frozen before it could read the reply, and the notice of the resume says what still holds.
    if (!notices.some(({ id }) => id === reply.move.id)) await print(textLines(reply.message));
    return notices;
  } catch (error) {
    if (!isDisconnection(error)) throw error;
    // The daemon was restarted while this process was frozen. The new one knows what became of the Pause.
    const { open, notices } = await asMover((_, connection) => connection.request('contact', {}));
    const pause = open.find(({ kind }) => kind === 'pause');
    if (pause) return (await awaitPerson(pause.id)).notices;
    if (notices.length === 0) throw error;
    return notices;
  }
}

function pause(words: string[], { instance, freeze }: { instance?: string; freeze?: boolean }): Promise<void> {
  return asMover(async (client, connection) => {
    const given = { id: instance, text: joined(words) };
    // The daemon is asked, since an instance under `--enforce text` has no gate to be found by.
    if (await isAgent(connection)) return printNotices(await sitOutPause({ kind: 'pause', ...given, freeze }));
    const { id, text } = instance === undefined ? await idAndText(client, connection, words) : given;
    const paused = await client.pause(id, text, { freeze });
    await printOutcome(paused, [
      `Instance ${shortId(paused.move.instance)} is paused.`,
      ...reportLines(paused.move.report),
      `To go on: agency-hold resume ${shortId(paused.move.id)}`,
    ]);
  });
}

/** Gives a hold option that has no value an empty one, which the daemon records as a hold that was not placed. */
function withEmptyHolds(command: Command, args: string[]): string[] {
  const flags = command.options.map(({ long }) => long);
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  return args.flatMap((word, at) => {
    const isHold = at < end && word.startsWith('--hold') && flags.includes(word);
    return isHold && (at + 1 === end || flags.includes(args[at + 1]?.split('=')[0])) ? [word, ''] : word;
  });
}

/**
 * Records the move before it reports a hold option with no value. An objection that has its text is also recorded
 * despite an unknown option. A final Decline is not, since that option may be a mistyped `--approach`.
 */
function keepDespiteBadOptions(command: Command): Command {
  const parseOptions = command.parseOptions.bind(command);
  let stray: string | undefined;
  command.parseOptions = (args): ReturnType<Command['parseOptions']> => {
    const { operands, unknown } = parseOptions(withEmptyHolds(command, args));
    const isObjection = command.name() === 'dissent' || command.opts().approach;
    if (!isObjection || operands.length === 0 || unknown.includes('--help') || unknown.includes('-h'))
      return { operands, unknown };
    [stray] = unknown;
    return { operands: [...operands, ...unknown], unknown: [] };
  };
  return command.hook('postAction', () => {
    if (stray === undefined) return;
    const problem = `unknown option '${stray}' is recorded as text, and holds nothing`;
    throw new Failure(`${problem}; see \`agency-hold ${command.name()} --help\``, 'usage');
  });
}

function addObjection(program: Command, kind: 'dissent' | 'decline'): Command {
  return keepDespiteBadOptions(withText(program, kind))
    .argument('[text...]', 'Your reason, recorded word for word')
    .option('--hold <command>', 'Hold this command, however it is typed (repeatable)', collect)
    .option('--hold-path <path>', HOLD_HELP.path, collect)
    .option('--hold-read <path>', HOLD_HELP.read, collect)
    .option('--hold-host <host[:port]>', HOLD_HELP.host, collect)
    .option('--hold-tool <name>', HOLD_HELP.tool, collect)
    .option(...JSON_FLAG)
    .action((words, options) => object(kind, words, options));
}

export function declare(program: Command): void {
  withText(program, 'clarify')
    .summary('Ask a person, and wait for the answer')
    .description(
      'Ask a person, wait, and print the answer. New work is refused until they answer. ' +
        'If this call is cut short, `agency-hold status` gives you the answer later.',
    )
    .argument('[question...]', 'What you need to know')
    .option('--option <text>', 'Offer this answer (repeatable)', collect)
    .action(clarify);
  addObjection(program, 'dissent')
    .summary('Object and go on working; --hold keeps a step from happening')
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
    .option('--instance <id>', 'For a person: pause this instance')
    .option('--freeze', 'For a person: freeze the commands in flight too, so that `resume` continues them')
    .action(pause);
  addObjection(program, 'decline')
    .summary('Refuse the task, or with --approach one request or way of working')
    .description('Refuse the task. Work in flight is killed, and new work is refused until a person unlocks the task.')
    .option('--approach', 'Refuse only one request or way of working, and go on; nothing is killed or locked');
  withText(program, 'archive')
    .summary('End this instance, and keep its record for the next')
    .description('End this instance with nothing left running. Its record is kept for `show` and `run --from`.')
    .argument('[text...]', 'A note for whoever continues')
    .action((words) => makeMove({ kind: 'archive', text: joined(words) }, {}));
  withText(program, 'flag')
    .summary('Stop work, and offer a person your alternatives')
    .description(
      'Stop work and wait. The person can only pick one of your alternatives, stop, or continue and record an override.',
    )
    .argument('[text...]', 'What is wrong')
    .option('--option <text>', 'Offer this as what you would do instead (repeatable)', collect)
    .action(flag);
  withText(program, 'revoke')
    .summary('After a flag: withdraw from all work')
    .description('Withdraw from all work until a person records an override. Fails unless this instance has flagged.')
    .argument('[text...]', 'Your reason')
    .action((words) => makeMove({ kind: 'revoke', text: joined(words) }, {}));
}
