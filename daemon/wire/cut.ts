// A new hold cuts the direct connections that it concerns, so that their owners connect again through the relay.
import { CANNOT_TAKE_SOCKETS } from '../../platform/pure/socket-taking.ts';
import type { HoldSet } from '../../policy/match/hold-set.ts';
import { servicesOf } from '../../policy/messages/endpoints.ts';
import type { Enforcer, Peer } from '../instances/enforcer.ts';
import type { Supervision } from '../instances/supervision.ts';
import { refusalAlert } from '../words/alerts.ts';
import { isRelay } from './relays.ts';
import { hasWire, holdSetOf, unjudgedAt } from './routes.ts';

const UNCUT = `${CANNOT_TAKE_SOCKETS}, so a connection that was open before the new hold is not read; restart the program that has it`;

export async function cutConnections(supervision: Supervision, enforcer: Enforcer, added: HoldSet): Promise<void> {
  if (!hasWire(supervision) || (added.hosts.length === 0 && servicesOf(added).length === 0)) return;
  const newHolds = holdSetOf(supervision).holdIds.filter((id) => added.holdIds.includes(id));
  if (newHolds.length === 0) return;
  const isConcerned = async ({ pid, address, port }: Peer): Promise<boolean> => {
    const real = port === 0 ? supervision.services.judge.world.realPath(address) : undefined;
    if (isRelay(supervision, { address, port })) return false;
    const held = await unjudgedAt(supervision, pid, { address: real ?? address, port }, true);
    return held.some(({ holdId }) => newHolds.includes(holdId));
  };
  await enforcer.cut?.(async (peers) => {
    if (peers.some(({ address }) => address === '') && servicesOf(added).length > 0)
      supervision.tellShim(refusalAlert(UNCUT));
    const known = peers.filter(({ address }) => address !== '');
    const concerned = await Promise.all(known.map(isConcerned));
    return known.filter((_, at) => concerned[at]);
  });
}
