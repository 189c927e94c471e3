// Answers a message that the relay has read, as decisions/calls.ts answers a trapped call.
import type { Answers, DaemonOps, Question, Sender } from '../../client/relay-channel.ts';
import { isWaiting } from '../../platform/failure.ts';
import { isAlive } from '../../platform/processes.ts';
import { withNames } from '../containers/held.ts';
import { answerEngineRequest, noteEngineAnswer } from '../containers/starts.ts';
import { tellInstead } from '../decisions/calls.ts';
import type { Supervision } from '../instances/supervision.ts';
import { noteAgentAtWork } from '../pace.ts';
import { judgeMessage } from './judge-message.ts';
import { routeOf, unjudgedAt } from './routes.ts';
import { messageSubject } from './senders.ts';
import { noteUnread } from './unread.ts';

/** A library may swallow its error, so the gate writes the reason to the output of the sender's command as well. */
export async function tellSender(supervision: Supervision, caller: Sender['caller'], message: string): Promise<void> {
  const { enforcer, roles, instance } = supervision;
  const isHost = instance.launch.host !== undefined && roles.roleOf(caller) !== 'command';
  const instead = (): void => tellInstead(supervision, message);
  if (isHost || !enforcer?.tell || !isAlive(caller)) instead();
  else await enforcer.tell(caller.pid, message).catch(instead);
}

/** A connection that cannot be read at all is let through where the endpoint serves everyone. */
async function doubtedBy(supervision: Supervision, { route, endpoint, isWhole }: Question): Promise<string[]> {
  const now = await routeOf(supervision, route.sender.caller.pid, endpoint);
  const isSameServer = endpoint.address === route.endpoint.address && endpoint.port === route.endpoint.port;
  const routes = [now ?? [], isSameServer || !now ? route : []].flat();
  return routes.flatMap(({ ifUnread, holdIds = [] }) => (isWhole && ifUnread === 'pass' ? [] : holdIds));
}

function ifWaiting<Answer>(answer: Answer): (error: unknown) => Answer {
  return (error) => {
    if (!isWaiting(error)) throw error;
    return answer;
  };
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
      const named = route.isEngine && message.kind === 'http' ? await withNames(message, endpoint.address) : message;
      const subject = { ...messageSubject(supervision, named, endpoint), doubted };
      const verdict = await judgeMessage(supervision, route.sender, subject).catch(ifWaiting(undefined));
      if (!verdict) return { waits: true };
      const { refusal, isNews, isClear } = verdict;
      if (refusal && isNews && message.kind === 'unread' && message.hasGivenUp) tellInstead(supervision, refusal);
      else if (refusal && isNews) await tellSender(supervision, route.sender.caller, refusal);
      if (!refusal && message.kind === 'unread') noteUnread(supervision, endpoint, message.why);
      return { refusal, isClear };
    },
    engine: (question) => answerEngineRequest(supervision, question).catch(ifWaiting({ isEarly: true })),
    engineAnswered: (key) => noteEngineAnswer(supervision, key).then(() => null),
    async protocolAt({ route, endpoint }) {
      const { caller } = route.sender;
      const named = await routeOf(supervision, caller.pid, endpoint);
      // The settings that made an endpoint a held one have gone with a process that has ended.
      return named?.protocol ?? (isAlive(caller) ? null : 'http');
    },
  };
}
