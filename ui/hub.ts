import type { ClaimView, HubView } from '../client/hub-requests.ts';
import { ago } from '../model/phrases.ts';
import { claimExtent } from '../model/release-line.ts';
import { plainLine } from '../platform/plain-text.ts';
import { count } from '../platform/pure/text.ts';
import { shortId } from '../platform/short-id.ts';
import { type Line, paint } from './output.ts';
import { field, localTime } from './words.ts';

export function claimText({ id, what, how, text, by, machine, at, ...claim }: ClaimView): string {
  const extent = claimExtent(claim, localTime);
  return `${shortId(id)} ${what}: ${how}${extent}${text ? ` ("${text}")` : ''} by ${by} on ${machine}, ${ago(at)}`;
}

/** The claims that wait for the person who is signed in. */
export function claimLines({ name, signedIn, claims, projects }: HubView): Line[] {
  if (!signedIn || claims.length === 0) return [];
  return [
    paint('bold', `${count(claims.length, 'claim')} in ${plainLine(name)}`),
    ...field('claims', claims.map(claimText)),
    ...field('project', projects[0]),
    ...field('next', 'agency-hold hub confirm ID  # in that project: lets it go for the whole team'),
    ...field('or', 'agency-hold uphold ID  # turns it down'),
  ];
}

export function hubLines(hub: HubView): Line[] {
  const { url, name, machine, connected, downSince, isStuck, proxy, queued, signedIn, claims } = hub;
  const up = isStuck ? paint('red', 'in reach, but events do not get through') : paint('green', 'connected');
  const down = `out of reach${downSince ? ` since ${localTime(downSince)}` : ''}`;
  return [
    `${paint('bold', `Hub ${plainLine(url)}`)}  ${connected ? up : paint('red', down)}`,
    ...field('project', name),
    ...field('machine', machine),
    ...field('proxy', proxy),
    ...field('queued', queued > 0 ? count(queued, 'event') : undefined),
    ...field('signed in', signedIn && `${signedIn.name}, until ${localTime(signedIn.until)}`),
    ...field('claims', claims.map(claimText)),
    ...field('next', claims.length > 0 ? 'agency-hold hub confirm  # lets them go for the whole team' : undefined),
  ];
}
