// Answers a message that the relay has read, as decisions/calls.ts answers a trapped call.
import type { Answers, DaemonOps, Question, Sender } from '../../client/relay-channel.ts';
import { isAlive } from '../../platform/processes.ts';
import type { Attempt } from '../../policy/attempt.ts';
import { showMessage } from '../../policy/messages/findings.ts';
import type { Message } from '../../policy/messages/message.ts';
import type { Layer } from '../../policy/types.ts';
import { answerEngineRequest, noteEngineAnswer } from '../containers/starts.ts';
import { answerAttempt, isClosed, isNews, journalRefusal, type Tried } from '../decisions/answer.ts';
import { tellInstead } from '../decisions/calls.ts';
import type { Supervision } from '../instances/supervision.ts';
import { recorded } from '../masking.ts';
import { noteAgentAtWork } from '../pace.ts';
import { routeOf, unjudgedAt } from './routes.ts';
import { messageSubject, senderFacts } from './senders.ts';
import { noteUnread } from './unread.ts';

/** A library may try again at once, over and over. */
const ONE_RETRY_MS = 1000;
const SHOWN_LENGTH = 2000;

/** The other messages only open the way for requests, as a connection does. */
function isRequest(message: Message): boolean {
  return message.kind === 'sql' ? message.text !== undefined : message.kind === 'redis' || message.kind === 'http';
}

/** A library may swallow its error, so the gate writes the reason to the output of the sender's command as well. */
export async function tellSender(supervision: Supervision, caller: Sender['caller'], message: string): Promise<void> {
  const { enforcer, roles, instance } = supervision;
  const isHost = instance.launch.host !== undefined && roles.roleOf(caller) !== 'command';
  const instead = (): void => tellInstead(supervision, message);
  if (isHost || !enforcer?.tell || !isAlive(caller)) instead();
  else await enforcer.tell(caller.pid, message).catch(instead);
}

/** It journals a refusal, and tells nobody. */
async function judgeMessage(
  supervision: Supervision,
  sender: Sender,
  subject: Layer<'message'>,
): Promise<{ refusal?: string; isNews?: boolean; isClear?: boolean }> {
  const { services, where, roles, newWork } = supervision;
  const [role, lineage] = [roles.roleOf(sender.caller), () => sender.family];
  const attempt: Attempt = {
    layer: 'effect',
    subjects: () => [subject],
    process: senderFacts(sender),
    lineage,
    isOneRequest: isRequest(subject.message),
    reach: () => (role === 'command' ? 'tree' : 'moment'),
  };
  // A standstill leaves connections alone, but a released action is new work, as its command would be.
  if (isClosed(supervision) && !newWork.admitsChange(role, lineage)) {
    const { matched } = await services.binding.decide(where, { ...attempt, layer: 'foresight' });
    attempt.meetsStandstill = () => matched.length > 0 && isClosed(supervision);
  }
  const tried = (): Tried => ({ text: recorded(showMessage(subject), SHOWN_LENGTH), what: 'request' });
  const { refusal, decision } = await answerAttempt(supervision, attempt, tried);
  // What a tool call's pass lets through has no match, but the same message is not clear a second time.
  if (!refusal) return { isClear: decision.matched.length === 0 && !attempt.isHandedOn };
  const key = [sender.caller.pid, sender.caller.start, refusal.holds, refusal.cause, refusal.recognised].join(' ');
  const news = isNews(supervision, key, ONE_RETRY_MS);
  if (news || refusal.attempt?.isNews) journalRefusal(supervision, 'wire', refusal);
  return { refusal: refusal.message, isNews: news };
}

/** A connection that cannot be read at all is let through where the endpoint serves everyone. */
async function doubtedBy(supervision: Supervision, { route, endpoint, isWhole }: Question): Promise<string[]> {
  const now = await routeOf(supervision, route.sender.caller.pid, endpoint);
  const isSameServer = endpoint.address === route.endpoint.address && endpoint.port === route.endpoint.port;
  const routes = [now ?? [], isSameServer || !now ? route : []].flat();
  return routes.flatMap(({ ifUnread, holdIds = [] }) => (isWhole && ifUnread === 'pass' ? [] : holdIds));
}

export function answersFor(supervision: Supervision): Answers<DaemonOps> {
  return {
    async judge(question) {
      const { route, endpoint, message } = question;
      noteAgentAtWork();
      // It is relayed only for the sake of containers, and a client that was judged at its exec must not use a second pass.
      const isOnlyFollowed = route.isEngine && route.holdIds?.length === 0;
      if (isOnlyFollowed && (await unjudgedAt(supervision, route.sender.caller.pid, endpoint)).length === 0) return {};
      const doubted = message.kind === 'unread' ? await doubtedBy(supervision, question) : undefined;
      const subject = { ...messageSubject(supervision, message, endpoint), doubted };
      const { refusal, isNews, isClear } = await judgeMessage(supervision, route.sender, subject);
      if (refusal && isNews && message.kind === 'unread' && message.hasGivenUp) tellInstead(supervision, refusal);
      else if (refusal && isNews) await tellSender(supervision, route.sender.caller, refusal);
      if (!refusal && message.kind === 'unread') noteUnread(supervision, endpoint, message.why);
      return { refusal, isClear };
    },
    engine: (question) => answerEngineRequest(supervision, question),
    engineAnswered: (key) => noteEngineAnswer(supervision, key).then(() => null),
    async protocolAt({ route, endpoint }) {
      const { caller } = route.sender;
      const named = await routeOf(supervision, caller.pid, endpoint);
      // The settings that made an endpoint a held one have gone with a process that has ended.
      return named?.protocol ?? (isAlive(caller) ? null : 'http');
    },
  };
}
