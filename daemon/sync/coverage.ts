// How far a change has come in the team, in words. Only what machines have confirmed is counted.
import { callHub } from '../../client/hub/http.ts';
import type { Coverage } from '../../client/hub/views.ts';
import { ago } from '../../model/phrases.ts';
import { messageOf } from '../../platform/failure.ts';
import { count } from '../../platform/pure/text.ts';
import { brief } from '../words/phrases.ts';
import type { Link } from './link.ts';

export const ONLINE_PATIENCE_MS = 3000;
const NAMED = 5;

export const onlineDeadline = (): number => performance.now() + ONLINE_PATIENCE_MS;

function whyMissing({ name, online, seenAt, problem }: Coverage['missing'][number], hubNow: number): string {
  if (problem !== undefined) return `not on ${brief(name)}, because ${brief(problem)}`;
  if (online) return `${brief(name)} has not confirmed it yet`;
  return `${brief(name)} ${seenAt ? `last seen ${ago(seenAt, hubNow)}` : 'was never seen'}`;
}

export function downSentence({ downSince, problem, rows, queue }: Link): string {
  if (queue.stuck) return `the queue for the hub does not move (${queue.stuck})`;
  if (downSince === undefined) return `the hub at ${rows.hub} is slow to answer`;
  return `the hub has been out of reach since ${downSince}, ${ago(downSince)}${problem ? ` (${brief(problem, 500)})` : ''}`;
}

/** As in "held on 3 of 4 machines; build-7 last seen 10 min ago". The hub waits until `deadline` for those that are online. */
export async function coverageSentence(
  link: Link,
  id: string,
  done: string,
  deadline = onlineDeadline(),
): Promise<string> {
  const as = link.connection?.as;
  if (!as) return `it is unknown on how many machines it is ${done}: ${downSentence(link)}`;
  const waitMs = Math.max(0, Math.round(deadline - performance.now()));
  try {
    const asked = { project: link.rows.name, id, waitMs };
    const { confirmed, total, missing } = await callHub(as, 'GET /v1/coverage', asked, {
      timeoutMs: waitMs + ONLINE_PATIENCE_MS,
    });
    const named = missing.slice(0, NAMED).map((machine) => whyMissing(machine, link.rows.hubNow));
    const more = total - confirmed - named.length;
    const counted = `${done} on ${confirmed} of ${count(total, 'machine')}`;
    return [counted, ...named, ...(more > 0 ? [`and ${more} more`] : [])].join('; ');
  } catch (error) {
    return `it is unknown on how many machines it is ${done}: ${messageOf(error)}`;
  }
}
