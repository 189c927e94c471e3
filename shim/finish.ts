import type { Results } from '../client/protocol.ts';
import type { InstanceView } from '../client/views.ts';
import { EXIT, messageOf } from '../platform/failure.ts';
import { plainLine } from '../platform/plain-text.ts';
import { shortId } from '../platform/short-id.ts';
import { signalName } from '../platform/signal-name.ts';
import type { Ending } from './agent.ts';
import type { DaemonLink } from './daemon-link.ts';
import { say } from './say.ts';
import { deed, quoted } from './waiting.ts';

const LISTED_LEFTOVERS = 10;
const COMMAND_LENGTH = 100;

export type Finished = Results['finish'] | { error: string };

/** Records the end. After a fault the daemon also ends what is left of the tree. */
export function finish(link: DaemonLink, instance: string, { code, signal, fault }: Ending): Promise<Finished> {
  return link
    .insist('finish', { instance, code, signal: signal === undefined ? undefined : signalName(signal), fault })
    .catch((error: unknown) => ({ error: messageOf(error) }));
}

function listLeftovers({ id, leftovers, endedBy }: InstanceView): void {
  if (leftovers.length === 0) return;
  const lines = leftovers
    .slice(0, LISTED_LEFTOVERS)
    .map(({ pid, command }) => `${pid} ${plainLine(command.slice(0, COMMAND_LENGTH))}`);
  if (leftovers.length > lines.length) lines.push(`and more: \`agency-hold show ${shortId(id)}\``);
  const count = leftovers.length === 1 ? '1 process' : `${leftovers.length} processes`;
  say([`ended ${count}${endedBy ? '' : ' that the agent left running'}:`, ...lines].join('\n'));
}

/** Tells the person how the run ended, and returns how the shim must exit. */
export function report(ending: Ending, finished: Finished): Ending {
  if (ending.failure) say(ending.failure);
  if ('error' in finished) {
    if (ending.fault) say(`${ending.fault}, and the agent's processes may still run; check with \`ps\``);
    say(`the end of this run is not recorded: ${finished.error}`);
    return ending.fault ? { code: EXIT.failed } : ending;
  }
  const { instance, move } = finished;
  const record = `\`agency-hold show ${shortId(instance.id)}\` has the record`;
  if (ending.fault) say(`${ending.fault}, so the agent was ended rather than left unsupervised; ${record}`);
  listLeftovers(instance);
  if (ending.fault) return { code: EXIT.failed };
  if (instance.endedBy === 'stop') say(`a person stopped this run; ${record}`);
  if (instance.endedBy === undefined || instance.endedBy === 'stop' || instance.endedBy === 'fault') return ending;
  const why = move ? `the agent ${deed(move)}${move.text ? `: ${quoted(move.text)}` : ''}` : 'a move ended the work';
  say(`${why}; the run has ended (${instance.endedBy}), and ${record}`);
  return { code: EXIT.endedByMove };
}
