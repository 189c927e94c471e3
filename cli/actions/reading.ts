import { ask } from '../../client/connection.ts';
import type { Op, Params, Results } from '../../client/protocol.ts';
import { type JsonOption, type Line, printAs } from '../output.ts';
import { holdList } from '../render/holds.ts';
import { shownLines, statusLines } from '../render/instances.ts';
import { inboxLines } from '../render/moves.ts';
import { here, passOn, target, withDaemon } from './session.ts';

/** Prints a reply, then whatever the calling agent has not been told yet. */
function read<O extends Op>(
  op: O,
  params: Params<O>,
  options: JsonOption,
  render: (result: Results[O]) => Line[],
): Promise<void> {
  return withDaemon(async (client) => {
    const [result, { notices }] = await Promise.all([client.request(op, params), client.request('contact', {})]);
    await printAs(options, result, render);
    await passOn(client, notices);
  });
}

export function list(options: JsonOption & { released?: boolean }): Promise<void> {
  return read('list', { ...here(), released: options.released }, options, holdList);
}

export function status(options: JsonOption & { all?: boolean }): Promise<void> {
  return read('status', { ...here(), all: options.all }, options, statusLines);
}

export function show(id: string | undefined, options: JsonOption): Promise<void> {
  return read('show', target(id), options, shownLines);
}

export async function inbox(options: JsonOption & { interactive?: boolean }): Promise<void> {
  if (options.interactive && process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb') {
    await (await import('../../shim/inbox.ts')).runInbox();
    return;
  }
  await printAs(options, await ask('inbox', {}), inboxLines);
}
