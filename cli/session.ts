// A command's time with the daemon.

import { AgencyHold } from '../client/api.ts';
import { type Client, callerContext, connect } from '../client/connection.ts';
import type { Op, Params, Results } from '../client/protocol.ts';
import type { Notice } from '../client/views.ts';
import { underActions } from '../ui/annotations.ts';
import { type JsonOption, type Line, printAs, tell, tellAll } from '../ui/output.ts';

/** `connection` is for the requests that only the command line makes. */
export async function withDaemon<T>(
  work: (client: AgencyHold, connection: Client) => Promise<T>,
  context = callerContext(),
): Promise<T> {
  const connection = await connect({ onOutdated: tell });
  // Some CI systems give a job a terminal, and publish what it shows.
  connection.atTerminal = process.stdout.isTTY && !process.env.CI && !underActions();
  const client = new AgencyHold(connection, context);
  try {
    return await work(client, connection);
  } finally {
    client.close();
  }
}

/** One request about the current folder's project. */
export function askHere<O extends Op>(op: O, params: Omit<Params<O>, 'cwd'>): Promise<Results[O]> {
  return withDaemon((_, connection) => connection.request(op, { ...params, cwd: callerContext().cwd } as Params<O>));
}

/** Prints what a request has changed, and then the reply's warnings. */
export async function printOutcome(reply: { warnings?: string[] }, lines: Line[], options = {}): Promise<void> {
  await printAs(options, reply, () => lines);
  await tellAll(reply.warnings ?? []);
}

export async function markDelivered(connection: Client, notices: Notice[]): Promise<void> {
  // A notice that is not marked just comes again, so a failure here must not fail the command.
  if (notices.length > 0)
    await connection.request('delivered', { notices: notices.map(({ id }) => id) }).catch(() => {});
}

export async function passOn(connection: Client, notices: Notice[]): Promise<void> {
  const written: Notice[] = [];
  for (const each of notices) if (await tell(each.text)) written.push(each);
  await markDelivered(connection, written);
}

/** Prints a reply, then whatever the calling agent has not been told yet. */
export function printReply<T>(
  options: JsonOption,
  ask: (client: AgencyHold) => Promise<T>,
  render: (result: T) => Line[],
): Promise<void> {
  return withDaemon(async (client, connection) => {
    const [result, { notices }] = await Promise.all([ask(client), connection.request('contact', {})]);
    await printAs(options, result, render);
    await passOn(connection, notices);
  });
}

export async function isAgent(connection: Client): Promise<boolean> {
  return (await connection.request('contact', {})).instance !== undefined;
}
