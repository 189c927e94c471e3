import { ask } from '../daemon/client.ts';
import { say } from './say.ts';
import { noticeOf } from './waiting.ts';

export async function runInbox(): Promise<void> {
  for (const item of await ask('inbox', {})) say(noticeOf(item));
}
