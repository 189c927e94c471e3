// Compares one message with the held commands, as match/match-command.ts does for one run of a program.
import { known, showWords } from '../../parser/words.ts';
import type { ProgramCall } from '../grammar/action.ts';
import { closest, compareActions } from '../grammar/compare.ts';
import type { Finding } from '../match/finding.ts';
import type { HoldSet } from '../match/hold-set.ts';
import { repeatsStatement } from '../match/match-command.ts';
import { withVariables } from '../match/variables.ts';
import type { Layer, World } from '../types.ts';
import { actionsOfMessage } from './index.ts';

/** The message as a person would write it. */
export function showMessage({ message, endpoint }: Pick<Layer<'message'>, 'message' | 'endpoint'>): string {
  const host = endpoint?.serverName ?? endpoint?.address ?? 'a server';
  const server = endpoint?.port ? `${host} port ${endpoint.port}` : host;
  switch (message.kind) {
    case 'sql':
      return message.text?.trim() ?? `connect to the database ${message.database ?? 'of the user'} at ${server}`;
    case 'redis':
      return showWords(message.words.map(known));
    case 'http':
      return `${message.method} ${message.url}`;
    case 'forge tool':
      return `the tool ${message.name}`;
    case 'naming':
      return `connect to ${server}`;
    case 'unread':
      return `a request to ${server}`;
  }
}

export function messageFindings(subject: Layer<'message'>, set: HoldSet, world: World): Finding[] {
  const { message, cwd, env } = subject;
  // A hold that names a wrapper, a pipe, another machine or a program's option is about a way to run a command.
  const commands = set.commands.all.filter(
    ({ actions, under, into, on, options }) => actions && (under ?? into ?? on ?? options) === undefined,
  );
  const attempts = commands.length > 0 ? actionsOfMessage(message, subject, world) : [];
  if (attempts.length === 0) return [];
  const call: ProgramCall = { program: message.kind, args: [], cwd, env, unknownEnv: [], stdin: { from: 'inherited' } };
  return commands.flatMap((held) => {
    const { holdId, step, actions = [], variables } = held;
    const found = closest(actions.flatMap((action) => attempts.map((attempt) => compareActions(action, attempt))));
    const { result, why } = withVariables(found, variables, call);
    return result === 'different' ? [] : { holdId, step, result, why, repeats: repeatsStatement(held, attempts) };
  });
}
