// The roles that say which database server a message goes to, as a client's `-h` and `-p` would.
import { hostsReached } from '../effects/hosts.ts';
import { addressesBehind, isUnixSocket } from '../effects/sockets.ts';
import type { Action, Target } from '../grammar/action.ts';
import { hostName, named, unknownFact } from '../grammar/targets.ts';
import type { World } from '../types.ts';
import type { Endpoint } from './message.ts';

function addressesOf(endpoint: Endpoint, world: World): Endpoint[] {
  return isUnixSocket(endpoint.address) ? addressesBehind(endpoint.address, world) : [endpoint];
}

/** The same for both loopback addresses. */
export const serverKey = ({ address, port }: Endpoint): string => `${hostName(address)} ${port}`;

export function serverTargets(endpoint: Endpoint | undefined, world: World): Record<'host' | 'port', Target[]> {
  const doubt = [unknownFact('it does not say which server it reaches')];
  if (!endpoint) return { host: doubt, port: doubt };
  const addresses = addressesOf(endpoint, world);
  const hosts = [
    isUnixSocket(endpoint.address) ? 'localhost' : [],
    endpoint.serverName ?? [],
    addresses.map(({ address }) => address),
  ].flat();
  const ports = addresses.flatMap(({ port }) => (port === 0 ? [] : String(port)));
  return {
    host: [...new Set(hosts.map(hostName))].map(named),
    port: ports.length > 0 ? [...new Set(ports)].map(named) : doubt,
  };
}

/** A message has an address where a hold has a name. Gives the attempt with each held name that leads to its endpoint. */
export function withHeldNames(attempt: Action, held: Action, endpoint: Endpoint | undefined, world: World): Action {
  const [wanted, given] = [held.targets.host, attempt.targets.host];
  if (!endpoint || !wanted || !given || held.family !== attempt.family) return attempt;
  const names = wanted.flatMap((target) => (target.kind === 'name' ? { host: target.value } : []));
  const reached = addressesOf(endpoint, world).flatMap(({ address, port }) =>
    hostsReached(names, address, port, world),
  );
  return { ...attempt, targets: { ...attempt.targets, host: [...given, ...reached.map(({ host }) => named(host))] } };
}
