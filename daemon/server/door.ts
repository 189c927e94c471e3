// The door that every reply and event passes on its way to a client.
import type { Envelope, Op } from '../../client/protocol.ts';
import { maskAll, maskSecrets } from '../../platform/pure/secrets/mask.ts';
import type { ClientLink } from '../requests/context.ts';

/** Names and paths that a client acts on. */
const EXACT: ReadonlySet<string> = new Set(['id', 'project', 'home', 'transcript', 'programs']);
/** The reply is itself a path to act on, or the credential that was asked for. */
const EXACT_REPLIES: ReadonlySet<string> = new Set<Op>(['ping', 'project', 'hubInvite']);
/** What a person reads word for word, at their own terminal. */
const READINGS: ReadonlySet<string> = new Set<Op>(['show', 'log', 'status', 'list', 'inbox']);
/** The `text` of these is a person's word to an agent. */
const WORDS_TO_AGENT: ReadonlySet<string> = new Set<Op>(['answer', 'resume', 'uphold']);

export type Door = <Data>(data: Data) => Data;

export function doorFor(peer: ClientLink, { op, pid, atTerminal }: Envelope): Door {
  if (EXACT_REPLIES.has(op)) return (data) => data;
  return (data) => {
    const masked = maskAll(data, EXACT);
    // The kernel is asked who calls only when that makes a difference.
    return masked !== data && atTerminal && READINGS.has(op) && peer.identify(pid).kind === 'person' ? data : masked;
  };
}

/** Adds a warning to the result if the agent will not get the person's text as it was given. */
export function withMaskWarning(op: string, params: unknown, result: unknown): unknown {
  const text = WORDS_TO_AGENT.has(op) ? (params as { text?: string }).text : undefined;
  if (text === undefined || maskSecrets(text) === text) return result;
  const { warnings = [] } = result as { warnings?: string[] };
  const warning =
    'that seems to contain a secret, so it reaches the agent masked, as ***; to hand one over, put it in a file and name the file';
  return { ...(result as object), warnings: [...warnings, warning] };
}
