import { awaitPerson, type Client, callerContext, isDisconnection } from '../../client/connection.ts';
import type { Params, Results } from '../../client/protocol.ts';
import type { Notice } from '../../client/views.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { plainBlock } from '../../platform/plain-text.ts';
import type { HoldSpec } from '../../policy/types.ts';
import { type JsonOption, type Line, print, printAs, write } from '../output.ts';
import { holdLines } from '../render/holds.ts';
import { reportLines } from '../render/moves.ts';
import { shortId, spaced } from '../render/words.ts';
import { shellWords } from '../shell-words.ts';
import { idAndText, joined } from './id-or-text.ts';
import { markDelivered, NO_TIMEOUT, passOn, target, tell, withDaemon } from './session.ts';

type Move = Omit<Params<'move'>, 'cwd' | 'env'>;

export interface ObjectionOptions extends JsonOption {
  hold?: string[];
  holdPath?: string[];
  holdHost?: string[];
  holdTool?: string[];
  approach?: boolean;
}

export interface HoldOptions extends JsonOption {
  path?: string[];
  host?: string[];
  tool?: string[];
  reason?: string;
}

function holdSpecs(values: Record<HoldSpec['kind'], string[] | undefined>): HoldSpec[] {
  return Object.entries(values).flatMap(([kind, given = []]) => given.map((value) => ({ kind, value }) as HoldSpec));
}

function requestMove(client: Client, move: Move): Promise<Results['move']> {
  // A Pause freezes its caller inside the request, for as long as the person takes.
  return client.request('move', { ...callerContext(), ...move }, move.kind === 'pause' ? NO_TIMEOUT : undefined);
}

function messageLines(message: string): Line[] {
  return plainBlock(message.trimEnd(), '').split('\n');
}

function makeMove(move: Move, options: JsonOption): Promise<void> {
  return withDaemon(async (client) => {
    const reply = await requestMove(client, move);
    await printAs(options, reply, ({ message }) => messageLines(message));
    await passOn(client, reply.notices);
  });
}

export function object(kind: 'dissent' | 'decline', words: string[], options: ObjectionOptions): Promise<void> {
  const { hold: command, holdPath: path, holdHost: host, holdTool: tool, approach } = options;
  return makeMove({ kind, text: joined(words), holds: holdSpecs({ command, path, host, tool }), approach }, options);
}

export function archive(words: string[]): Promise<void> {
  return makeMove({ kind: 'archive', text: joined(words) }, {});
}

export function revoke(words: string[]): Promise<void> {
  return makeMove({ kind: 'revoke', text: joined(words) }, {});
}

/** Makes a move, tells the caller that it now waits, and returns when a person has dealt with it. */
async function waitOn(move: Move): Promise<Results['wait']> {
  const made = await withDaemon(async (client) => {
    const reply = await requestMove(client, move);
    await tell(reply.message);
    await passOn(client, reply.notices);
    return reply;
  });
  return made.waits ? awaitPerson(made.move.id) : { move: made.move, notices: [] };
}

async function printNotices(notices: Notice[]): Promise<void> {
  await print(notices.flatMap(({ text }) => messageLines(text)));
  await withDaemon((client) => markDelivered(client, notices));
}

export async function flag(words: string[], options: string[] | undefined): Promise<void> {
  const { move, notices } = await waitOn({ kind: 'flag', text: joined(words), options });
  if (!move.resolution || move.resolution.how === 'stopped') {
    throw new Failure('the run ends here; the flag is on record', EXIT.endedByMove);
  }
  await printNotices(notices);
}

export async function clarify(words: string[], options: string[] | undefined): Promise<void> {
  const { move, notices } = await waitOn({ kind: 'clarify', text: joined(words), options });
  if (move.resolution?.how !== 'answered') {
    throw new Failure('the run ends without an answer; the question is on record', EXIT.endedByMove);
  }
  // The answer is data for the caller, so only a terminal gets it changed.
  const answer = move.resolution.text ?? '';
  await write(`${process.stdout.isTTY ? plainBlock(answer, '') : answer}\n`);
  const isAnswer = (notice: Notice): boolean => notice.id === move.id;
  await withDaemon(async (client) => {
    await markDelivered(client, notices.filter(isAnswer));
    await passOn(
      client,
      notices.filter((notice) => !isAnswer(notice)),
    );
  });
}

/** What the agent is to be told once a person has resumed it. */
async function sitOutPause(move: Move): Promise<Notice[]> {
  try {
    const reply = await withDaemon((client) => requestMove(client, move));
    const notices = reply.waits ? (await awaitPerson(reply.move.id)).notices : reply.notices;
    // This process was frozen before it could read the reply, and the notice of the resume says what still holds.
    if (!notices.some(({ id }) => id === reply.move.id)) await print(messageLines(reply.message));
    return notices;
  } catch (error) {
    if (!isDisconnection(error)) throw error;
    // The daemon was restarted while this process was frozen. The new one knows what became of the Pause.
    const { open, notices } = await withDaemon((client) => client.request('contact', {}));
    const pause = open.find(({ kind }) => kind === 'pause');
    if (pause) return (await awaitPerson(pause.id)).notices;
    if (notices.length === 0) throw error;
    return notices;
  }
}

async function pauseAsPerson(client: Client, words: string[], instance: string | undefined): Promise<void> {
  const { id, text } = instance === undefined ? await idAndText(client, words) : { id: instance, text: joined(words) };
  const { move, warnings } = await client.request('move', { ...callerContext(), ...target(id), kind: 'pause', text });
  await print([
    `Instance ${shortId(move.instance)} is paused.`,
    ...reportLines(move.report),
    `To go on: agency-hold resume ${shortId(move.id)}`,
  ]);
  for (const warning of warnings) await tell(warning);
}

export async function pause(words: string[], instance: string | undefined): Promise<void> {
  // The daemon is asked, since an instance under `--enforce text` has no gate to be found by.
  const inside = await withDaemon(async (client) => (await client.request('contact', {})).instance);
  if (!inside) return withDaemon((client) => pauseAsPerson(client, words, instance));
  await printNotices(await sitOutPause({ kind: 'pause', id: instance, text: joined(words) }));
}

/** One word is shell text; several are a command's own words. */
function heldCommand(words: string[]): string[] {
  if (words.length < 2) return words;
  if (!/^[^/=]*\s/.test(words[0] ?? '')) return [shellWords(words)];
  const fix = 'quote the whole command as one argument, and give a reason with --reason';
  throw new Failure(`hold takes one command, and '${words[1]}' follows it; ${fix}`, EXIT.usage);
}

export async function hold(words: string[], options: HoldOptions): Promise<void> {
  const { path, host, tool, reason } = options;
  const holds = holdSpecs({ command: heldCommand(words), path, host, tool });
  if (holds.length === 0) throw new Failure('nothing to hold; give a command, --path, --host or --tool', EXIT.usage);
  const placed = await withDaemon((client) => client.request('hold', { ...callerContext(), holds, reason }));
  await printAs(options, placed, () => [...spaced(placed.holds.map(holdLines)), ...reportLines(placed.report)]);
  for (const warning of placed.warnings) await tell(warning);
}
