// The facts of a relayed message that its bytes do not have.
import type { Sender } from '../../client/relay-channel.ts';
import { system } from '../../platform/system.ts';
import type { Attempt } from '../../policy/attempt.ts';
import type { Endpoint, Message } from '../../policy/messages/message.ts';
import type { Layer } from '../../policy/types.ts';
import { processFacts } from '../decisions/process-facts.ts';
import { familyOf } from '../instances/gates.ts';
import type { Supervision } from '../instances/supervision.ts';

export function senderOf(supervision: Supervision, caller: Sender['caller']): Sender {
  const family = familyOf(supervision, caller).map(({ pid, start }) => ({ pid, start }));
  return { caller, family, cwd: system.linkOf(caller.pid, 'cwd') };
}

export function messageSubject(supervision: Supervision, message: Message, endpoint: Endpoint): Layer<'message'> {
  const { instance, launchEnvironment, roles } = supervision;
  const isKept = Object.keys(launchEnvironment).length > 0;
  const env = isKept ? launchEnvironment : supervision.environmentOf(roles.agent?.pid);
  return { layer: 'message', message, endpoint, cwd: instance.launch.cwd, env };
}

/** The sender may have ended, and left the connection to a child. */
export function senderFacts({ caller, family, cwd }: Sender): Pick<Attempt, 'process' | 'lineage'> {
  const facts = processFacts(caller.pid);
  return { process: facts && { ...facts, cwd: () => cwd }, lineage: () => family };
}
