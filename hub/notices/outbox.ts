// Notices are queued in the transaction that puts their item in the inbox, so none is lost and none is early.

import { whoAtHub } from '../../client/hub/inbox.ts';
import type { TeamHold, TeamInstance, TeamMove } from '../../client/hub/views.ts';
import { holdTitle, moveDid } from '../../model/phrases.ts';
import { whoName } from '../../model/who.ts';
import { plainLine } from '../../platform/plain-text.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { signal } from '../store/database.ts';
import type { Db } from '../store/tables.ts';
import { now } from '../times.ts';
import { reaches, targetsOf } from './targets.ts';

/** More than this at once become one notice. */
const MOST_AT_ONCE = 5;
/** In characters. A push carries under 4 KB. */
const LENGTHS = { name: 40, project: 100, body: 200 };

type Item = TeamHold | TeamMove | TeamInstance;
type Words = { item: string | null; title: string; body: string };

function short(text: string, length: number): string {
  const line = plainLine(
    maskSecrets(text)
      .slice(0, length * 10)
      .replace(/\s+/g, ' ')
      .trim(),
  );
  const characters = [...line.replace(/\p{Cs}/gu, '\ufffd')];
  return characters.length > length ? `${characters.slice(0, length - 1).join('')}…` : characters.join('');
}

function wordsFor(item: Item): [headline: string, detail: string | undefined] {
  if ('startedAt' in item && item.asks)
    return [`An attempt on ${item.machine.name} waits for you`, item.asks[0]?.attempt];
  if ('startedAt' in item) return [`An agent on ${item.machine.name} waits in its terminal`, item.question];
  const who = short(item.by.name, LENGTHS.name);
  if ('approach' in item) return [`${who} ${moveDid(item)}`, item.text];
  if (item.claim) return [`A hold was released on ${item.claim.machine.name} alone`, holdTitle(item)];
  if (item.reading?.dormant) return ['A hold matches nothing yet', holdTitle(item)];
  return [item.refusals > 0 ? 'A hold refused an attempt' : `${who} placed a hold`, holdTitle(item)];
}

/** A line that names the agent, to follow the notice's own words. */
function senderOf(item: Item): string {
  const who = whoAtHub(
    'startedAt' in item ? { instance: item } : 'approach' in item ? { move: item } : { holds: [item] },
  );
  if (!who) return '';
  const names = Object.entries(who).map(([key, name]) => [key, name && short(name, LENGTHS.name)]);
  return `\nFrom ${whoName(Object.fromEntries(names))}`;
}

export async function queueNotices(db: Db, project: string, items: Item[]): Promise<void> {
  if (items.length === 0) return;
  const reached = (await targetsOf(db)).filter((target) => reaches(target, project));
  // Two webhooks may have one address, which gets each notice once.
  const targets = [...new Map(reached.map((target) => [target.url, target])).values()];
  if (targets.length === 0) return;
  const notice = (item: Item | undefined, headline: string, detail = ''): Words => ({
    item: item?.id ?? null,
    title: `${headline} · ${short(project, LENGTHS.project)}`,
    body: (short(detail, LENGTHS.body) || 'It waits for a person.') + (item ? senderOf(item) : ''),
  });
  const notices =
    items.length > MOST_AT_ONCE
      ? [notice(undefined, `${items.length} new items`, 'They wait for a person.')]
      : items.map((item) => notice(item, ...wordsFor(item)));
  const dueAt = now();
  for (const each of notices)
    await db
      .insertInto('outbox')
      .values(targets.map(({ id }) => ({ ...each, target: id, project, dueAt })))
      .execute();
  await signal(db, { about: 'outbox' });
}
