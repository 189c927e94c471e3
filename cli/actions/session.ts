import { type Client, callerContext, connect } from '../../client/connection.ts';
import type { Notice } from '../../client/views.ts';
import { EXIT, Failure } from '../../platform/failure.ts';
import { notice } from '../output.ts';

/** The longest that a timer can be set for. */
export const NO_TIMEOUT = 2 ** 31 - 1;

export async function withDaemon<T>(work: (client: Client) => Promise<T>): Promise<T> {
  const client = await connect();
  try {
    return await work(client);
  } finally {
    client.close();
  }
}

export function here(): { cwd: string } {
  return { cwd: callerContext().cwd };
}

/** An empty id is an unset variable in someone's script, and must not pass for "the only one". */
export function target(id: string | undefined): { cwd: string; id?: string } {
  if (id?.trim() === '') throw new Failure('the ID is empty; give one, or leave it out', EXIT.usage);
  return { ...here(), id };
}

/** The daemon's own words on stderr. Resolves to whether they were written. */
export function tell(text: string): Promise<boolean> {
  return new Promise((resolve) => process.stderr.write(notice(text), (error) => resolve(!error)));
}

export async function markDelivered(client: Client, notices: Notice[]): Promise<void> {
  // A notice that is not marked just comes again, so a failure here must not fail the command.
  if (notices.length > 0) await client.request('delivered', { notices: notices.map(({ id }) => id) }).catch(() => {});
}

export async function passOn(client: Client, notices: Notice[]): Promise<void> {
  const written: Notice[] = [];
  for (const each of notices) if (await tell(each.text)) written.push(each);
  await markDelivered(client, written);
}
