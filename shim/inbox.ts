import { ask } from '../client/connection.ts';
import { say } from './say.ts';
import { browse } from './screens/browse.ts';
import { canDraw, hasTerminal } from './seat.ts';
import { noticeOf } from './waiting.ts';

/** Everything that waits for a person, across projects, until they quit. */
export async function runInbox(): Promise<void> {
  if (hasTerminal() && canDraw()) {
    await browse({ title: (count) => (count === 0 ? 'inbox' : `inbox, ${count} waiting`), exits: { q: 'quit' } });
    return;
  }
  const items = await ask('inbox', {});
  for (const item of items) say(noticeOf(item));
  if (items.length === 0) say('nothing waits for you');
}
