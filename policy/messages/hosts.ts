// The host holds that a message meets: by the name that its client gives, and by the address where it gives none.
import { isIP } from 'node:net';
import { basename } from 'node:path';
import { canonicalHost, EVERY_HOST, hostsInDoubt, hostsReached, isExceptedHost, showHost } from '../effects/hosts.ts';
import type { Finding } from '../match/finding.ts';
import type { HoldSet } from '../match/hold-set.ts';
import type { Layer, World } from '../types.ts';

/** These read their roots from a store of their own, to which no variable adds. */
const OWN_ROOTS =
  /^(javaw?|wget|chrome|chromium(-browser)?|(chrome-)?headless[-_]shell|msedge|brave|firefox(-bin|-esr)?)$/;

/** Whether the program in this file is known to reject every certificate of an instance's authority. */
export const takesNoAuthority = (file: string): boolean => OWN_ROOTS.test(basename(file));

export function hostFindings({ message, endpoint }: Layer<'message'>, set: HoldSet, world: World): Finding[] {
  if (!endpoint?.port || (message.kind !== 'naming' && message.kind !== 'unread')) return [];
  const asked = message.kind === 'naming' ? message : undefined;
  const port = asked?.port ?? endpoint.port;
  const given = asked?.host ?? endpoint.serverName;
  const named = given === undefined ? undefined : canonicalHost(given);
  const isName = named !== undefined && !isIP(named);
  // Many names share one address. A client that gives another name than the held one is asking for another server.
  const candidates = set.hosts
    .filter(({ host }) => !isName || host === named || host === EVERY_HOST || isIP(host))
    .filter((held) => !isName || !isExceptedHost(held, named, port, world));
  const places = [...(named === undefined ? [] : [named]), ...(port === endpoint.port ? [endpoint.address] : [])];
  const reached = new Set(places.flatMap((host) => hostsReached(candidates, host, port, world)));
  const inDoubt = isName ? [] : hostsInDoubt(candidates, named ?? endpoint.address, port, world);
  return [
    ...inDoubt.map(({ holdId, host }): Finding => {
      const why = `${host} does not resolve, so it cannot be told whether ${named ?? endpoint.address} is its address`;
      return { holdId, result: 'unknown word', why };
    }),
    ...[...reached].map(
      (held): Finding => ({ holdId: held.holdId, result: 'same', why: `connections to ${showHost(held)} are held` }),
    ),
  ];
}
