// A notice as each service takes it. Agents' words go only where the service reads no markup.
import { generateRequestDetails, generateVAPIDKeys, getVapidHeaders, type VapidKeys } from 'web-push';
import type { Db } from '../store/tables.ts';
import type { Target } from './targets.ts';

/** How long a push service keeps a notice for a phone that is off. */
const PUSH_LIFE_S = 86_400;
/** Push services want an https or mailto address of the sender, and a hub on localhost has none. */
const NO_CONTACT = 'mailto:hub@example.com';
/** A VAPID token is valid for 12 hours. Apple asks that none be renewed within an hour. */
const TOKEN_REUSE_MS = 6 * 3_600_000;

const tokens = new Map<string, { authorization: string; until: number }>();

export interface Notice {
  title: string;
  body: string;
  /** The item's page. It takes a sign-in like any other. */
  url: string;
  /** A browser shows one notice for each. */
  tag?: string;
}

export interface Parcel {
  headers: Record<string, string | number>;
  body: string | Buffer;
}

/** Made on first use, by whichever hub process comes first. */
export async function pushKeys(db: Db): Promise<VapidKeys> {
  const kept = await db.selectFrom('pushKeys').select(['publicKey', 'privateKey']).executeTakeFirst();
  if (kept) return kept;
  await db
    .insertInto('pushKeys')
    .values({ id: 1, ...generateVAPIDKeys() })
    .onConflict((conflict) => conflict.doNothing())
    .execute();
  return pushKeys(db);
}

function authorizationFor(audience: string, subject: string, { publicKey, privateKey }: VapidKeys): string {
  for (const [key, { until }] of tokens) if (until <= Date.now()) tokens.delete(key);
  const key = `${audience} ${subject} ${publicKey}`;
  const token = tokens.get(key) ?? {
    authorization: getVapidHeaders(audience, subject, publicKey, privateKey, 'aes128gcm').Authorization,
    until: Date.now() + TOKEN_REUSE_MS,
  };
  tokens.set(key, token);
  return token.authorization;
}

/** Throws when the browser's keys cannot be used. */
export function forPush({ url, keys }: Pick<Target, 'url' | 'keys'>, notice: Notice, own: VapidKeys): Parcel {
  const { origin, protocol, hostname } = new URL(notice.url);
  const subject = protocol === 'https:' && hostname !== 'localhost' ? origin : NO_CONTACT;
  return generateRequestDetails({ endpoint: url, keys: keys ?? { p256dh: '', auth: '' } }, JSON.stringify(notice), {
    TTL: PUSH_LIFE_S,
    urgency: 'high',
    headers: { Authorization: authorizationFor(new URL(url).origin, subject, own) },
  });
}

/** Slack reads `<…>` as a link or a mention, in any text. */
const slackText = (text: string): string =>
  text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');

export function forSlack({ title, body, url }: Notice): Parcel {
  const message = {
    // With blocks, this is shown only in notifications.
    text: slackText(`${title}: ${body}`),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      { type: 'section', text: { type: 'plain_text', text: slackText(`${title}\n${body}`), emoji: false } },
      { type: 'section', text: { type: 'mrkdwn', text: `<${slackText(url)}|Open it at the hub>`, verbatim: true } },
    ],
  };
  return { headers: { 'content-type': 'application/json' }, body: JSON.stringify(message) };
}

/** ntfy takes its settings from headers, and decodes them by RFC 2047. */
export function forNtfy({ title, body, url }: Notice): Parcel {
  const encoded = `=?UTF-8?B?${Buffer.from(title).toString('base64')}?=`;
  return { headers: { 'content-type': 'text/plain; charset=utf-8', 'x-title': encoded, 'x-click': url }, body };
}
