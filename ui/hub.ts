import type { ClaimView, HubView } from '../client/hub-requests.ts';
import { ago, releaseExtent } from '../model/phrases.ts';
import { plainLine } from '../platform/plain-text.ts';
import { count } from '../platform/pure/text.ts';
import { shortId } from '../platform/short-id.ts';
import { type Line, paint } from './output.ts';
import { field, localTime } from './words.ts';

export function claimText({ id, what, how, text, by, machine, at, steps, until }: ClaimView): string {
  const extent = releaseExtent({ once: steps !== undefined, until: until && localTime(until) });
  return `${shortId(id)} ${what}: ${how}${extent}${text ? ` ("${text}")` : ''} by ${by} on ${machine}, ${ago(at)}`;
}

export function hubLines({ url, name, machine, connected, downSince, queued, signedIn, claims }: HubView): Line[] {
  const down = `out of reach${downSince ? ` since ${localTime(downSince)}` : ''}`;
  return [
    `${paint('bold', `Hub ${plainLine(url)}`)}  ${connected ? paint('green', 'connected') : paint('red', down)}`,
    ...field('project', name),
    ...field('machine', machine),
    ...field('queued', queued > 0 ? count(queued, 'event') : undefined),
    ...field('signed in', signedIn && `${signedIn.name}, until ${localTime(signedIn.until)}`),
    ...field('claims', claims.map(claimText)),
    ...field('next', claims.length > 0 ? 'agency-hold hub confirm  # lets them go for the whole team' : undefined),
  ];
}
