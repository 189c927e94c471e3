// The verdict on one message of an instance.
import type { Sender } from '../../client/relay-channel.ts';
import type { Attempt } from '../../policy/attempt.ts';
import { showMessage } from '../../policy/messages/findings.ts';
import type { Message } from '../../policy/messages/message.ts';
import type { Layer } from '../../policy/types.ts';
import { answerAttempt, isClosed, isNews, journalRefusal, type Tried } from '../decisions/answer.ts';
import type { Supervision } from '../instances/supervision.ts';
import { recorded } from '../masking.ts';
import { senderFacts } from './senders.ts';

/** A library may try again at once, over and over. */
const ONE_RETRY_MS = 1000;
const SHOWN_LENGTH = 2000;

/** The other messages only open the way for requests, as a connection does. */
function isRequest(message: Message): boolean {
  return message.kind === 'sql' ? message.text !== undefined : ['redis', 'http', 'container'].includes(message.kind);
}

/** It journals a refusal, and tells nobody. */
export async function judgeMessage(
  supervision: Supervision,
  sender: Sender,
  subject: Layer<'message'>,
): Promise<{ refusal?: string; isNews?: boolean; isClear?: boolean }> {
  const { services, where, roles, newWork } = supervision;
  const role = roles.roleOf(sender.caller);
  const attempt: Attempt = {
    layer: 'effect',
    subjects: () => [subject],
    ...senderFacts(sender),
    isOneRequest: isRequest(subject.message),
    reach: () => (role === 'command' ? 'tree' : 'moment'),
  };
  // A standstill leaves connections alone, but a released action is new work, as its command would be.
  if (isClosed(supervision) && !newWork.admitsChange(role, () => sender.family)) {
    const { matched } = await services.binding.decide(where, { ...attempt, layer: 'foresight' });
    attempt.meetsStandstill = () => matched.length > 0 && isClosed(supervision);
  }
  const tried = (): Tried => ({ text: recorded(showMessage(subject), SHOWN_LENGTH), what: 'request' });
  const { refusal, decision } = await answerAttempt(supervision, attempt, tried);
  // What a tool call's pass lets through has no match, but the same message is not clear a second time.
  if (!refusal) return { isClear: decision.matched.length === 0 && !attempt.isHandedOn };
  const key = [sender.caller.pid, sender.caller.start, refusal.holds, refusal.cause, refusal.recognised].join(' ');
  const news = isNews(supervision, key, ONE_RETRY_MS);
  if (news || refusal.attempt?.isNews) journalRefusal(supervision, 'wire', { ...refusal, sent: subject.message.kind });
  return { refusal: refusal.message, isNews: news };
}
