// What went to a server unread although a hold may concern it, for `status`.

import type { Unread } from '../../client/relay-channel.ts';
import { oncePer } from '../../platform/pure/memo.ts';
import { showServer } from '../../policy/messages/findings.ts';
import type { Endpoint } from '../../policy/messages/message.ts';
import { InstanceLog } from '../instances/instance-log.ts';
import type { Supervision } from '../instances/supervision.ts';
import { recorded } from '../masking.ts';

const MOST_LISTED = 50;

const listOf = oncePer(({ services, instance }: Supervision): { log: InstanceLog<Unread>; listed: Unread[] } => {
  const log = new InstanceLog<Unread>(services.home, instance.id, 'unread');
  return { log, listed: [...log.batches()].flat() };
});

export function unreadIn(supervision: Supervision): Unread[] {
  return listOf(supervision).listed;
}

/** `why` completes "It went unread, because …". */
export function noteUnread(supervision: Supervision, endpoint: Endpoint, why: string): void {
  const { log, listed } = listOf(supervision);
  const unread = { server: recorded(showServer(endpoint)), why: recorded(why) };
  if (listed.length >= MOST_LISTED || listed.some((each) => each.server === unread.server && each.why === unread.why))
    return;
  listed.push(unread);
  log.add(unread);
  log.flush();
}
