import type { Message } from '../policy/messages/message.ts';
import type { Connection } from './connection.ts';

/** Judges the messages in turn, and gives the first refusal. Undefined at once if no hold could concern any. */
export function judgeAll(connection: Connection, messages: Message[]): Promise<string | undefined> | undefined {
  for (const [index, message] of messages.entries()) {
    const verdict = connection.judge(message);
    if (verdict) return verdict.then((reason) => reason ?? judgeAll(connection, messages.slice(index + 1)));
  }
  return undefined;
}
