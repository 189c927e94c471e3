import { connect } from '../client/connection.ts';
import type { Launch, Params } from '../client/protocol.ts';
import { EXIT, Failure } from '../platform/failure.ts';
import { DaemonLink } from './daemon-link.ts';

type Admitted = Exclude<Launch, { outcome: 'refused' }>;

/** Asks the daemon for an instance. With `mayAsk`, a person who is refused sees why and chooses a way on. */
export async function requestLaunch(
  params: Params<'launch'>,
  mayAsk: boolean,
): Promise<{ launch: Admitted; link: DaemonLink }> {
  const link = new DaemonLink(await connect());
  const launch = await link.request('launch', params).catch((error: unknown) => {
    link.close();
    throw error;
  });
  if (launch.outcome === 'launched') link.keepAttached(launch.instance.id);
  else link.close();
  if (launch.outcome !== 'refused') return { launch, link };

  const refusal = new Failure(launch.message, EXIT.refused);
  if (!mayAsk || !launch.confirmable) throw refusal;
  const { browse } = await import('./screens/browse.ts');
  const choice = await browse({
    title: () => 'not started: earlier work in this project waits for you',
    exits: { n: 'start a new task beside it', q: 'quit' },
    isUnasked: true,
    only: launch.blockers.map(({ id }) => id),
  });
  if (choice === 'q') throw refusal;
  // Blockers that the inbox never listed would be asked about for ever.
  return requestLaunch({ ...params, confirmed: choice === 'n' }, choice !== 'unlisted');
}
