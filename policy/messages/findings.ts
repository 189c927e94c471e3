// Compares one message with the held commands, as match/match-command.ts does for one run of a program.

import { known, showWords } from '../../parser/words.ts';
import { isExceptedHost } from '../effects/hosts.ts';
import { exceptedActions, withoutActions } from '../exceptions/actions.ts';
import type { ProgramCall } from '../grammar/action.ts';
import { closest, compareActions } from '../grammar/compare.ts';
import type { Finding } from '../match/finding.ts';
import type { HoldSet } from '../match/hold-set.ts';
import { repeatsStatement } from '../match/match-command.ts';
import { withVariables } from '../match/variables.ts';
import type { Layer, World } from '../types.ts';
import { isComparable } from './endpoints.ts';
import { hostFindings } from './hosts.ts';
import { actionsOfMessage } from './index.ts';
import { isMadeUnder } from './made.ts';
import type { Endpoint } from './message.ts';
import { withHeldNames } from './servers.ts';

const CONTAINER_USES = {
  create: 'create a container of',
  start: 'start the container',
  exec: 'run a command in the container',
  copy: 'copy into the container',
  'copy-out': 'copy out of the container',
};

export function showServer({ address, port, serverName = address }: Endpoint): string {
  return port === 0 ? address : `${serverName} port ${port}`;
}

/** The message as a person would write it. */
export function showMessage({ message, endpoint }: Pick<Layer<'message'>, 'message' | 'endpoint'>): string {
  const server = endpoint ? showServer(endpoint) : 'a server';
  switch (message.kind) {
    case 'sql':
      return message.text?.trim() ?? `connect to the database ${message.database ?? 'of the user'} at ${server}`;
    case 'redis':
      return showWords(message.words.map(known));
    case 'http':
      return `${message.method} ${message.url}`;
    case 'container':
      return `${CONTAINER_USES[message.use]} ${message.container.name}`;
    case 'forge tool':
      return `the tool ${message.name}`;
    case 'naming':
      return `connect to ${message.host ?? server}`;
    case 'unread':
      return `a request to ${server}`;
  }
}

function commandFindings(subject: Layer<'message'>, set: HoldSet, world: World): Finding[] {
  const { message, endpoint, cwd, env } = subject;
  const commands = set.commands.all.filter((held) => held.actions && isComparable(held));
  const attempts = commands.length > 0 ? actionsOfMessage(message, subject, world) : [];
  if (attempts.length === 0) return [];
  const call: ProgramCall = { program: message.kind, args: [], cwd, env, unknownEnv: [], stdin: { from: 'inherited' } };
  return commands.flatMap((held) => {
    const { holdId, step, actions = [], variables } = held;
    if (endpoint && isExceptedHost(held, endpoint.serverName ?? endpoint.address, endpoint.port, world)) return [];
    const own = withoutActions(
      attempts.filter((attempt) => !isMadeUnder(attempt, holdId)),
      exceptedActions(held),
      (attempt, exception) => withHeldNames(attempt, exception, endpoint, world),
    );
    const found = closest(
      actions.flatMap((action) =>
        own.map((attempt) => compareActions(action, withHeldNames(attempt, action, endpoint, world))),
      ),
    );
    const { result, why } = withVariables(found, variables, call);
    return result === 'different' ? [] : { holdId, step, result, why, repeats: repeatsStatement(held, own) };
  });
}

function unreadFindings({ message, doubted = [] }: Layer<'message'>, set: HoldSet): Finding[] {
  if (message.kind !== 'unread') return [];
  const why = `it cannot be read, because ${message.why}`;
  // A host hold is about the server, whatever is asked of it.
  const isOnCommand = (id: string): boolean => set.commands.all.some(({ holdId }) => holdId === id);
  return doubted.filter(isOnCommand).map((holdId) => ({ holdId, result: 'unknown word', why }));
}

export function messageFindings(subject: Layer<'message'>, set: HoldSet, world: World): Finding[] {
  return [
    ...hostFindings(subject, set, world),
    ...commandFindings(subject, set, world),
    ...unreadFindings(subject, set),
  ];
}
