// One connection from an instance's relay.
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { Channel, type DaemonOps, type RelayOps } from '../../client/relay-channel.ts';
import { isAlive, type ProcessId, sameProcess } from '../../platform/processes.ts';
import type { Fleet } from '../instances/fleet.ts';
import type { Supervision } from '../instances/supervision.ts';
import { answersFor, tellSender } from '../wire/messages.ts';
import { adoptRelay, informRelay, relayOf } from '../wire/relays.ts';
import type { Identity } from './identity.ts';

/** A dying process closes its sockets a moment before it is dead. */
const DEATH_CHECKS_MS = [0, 10, 50, 500];
const DEATH =
  'the relay, which reads connections that a hold concerns, has died, so those connections were cut; nothing went through unread, and the next connection starts a new relay';

async function noticeDeath(supervision: Supervision, relay: ProcessId): Promise<void> {
  const { instance } = supervision;
  const callers = relayOf(supervision).callers.splice(0);
  for (const delay of DEATH_CHECKS_MS) if (isAlive(relay)) await sleep(delay);
  supervision.changed();
  if (isAlive(relay) || instance.end || !isAlive(instance.launch.shim)) return;
  supervision.fault(DEATH);
  const living = callers.filter(isAlive);
  if (living.length === 0) supervision.tellAgentLater(`agency-hold: ${DEATH}`);
  await Promise.all(living.map((caller) => tellSender(supervision, caller, `agency-hold: ${DEATH}`)));
}

/** Returns what takes the connection's bytes. Only a child of the shim, outside the gate, is taken for the relay. */
export function serveRelay(fleet: Fleet, socket: Socket, identity: Identity, id: string): (chunk: Buffer) => void {
  const supervision = fleet.live.get(id);
  const [relay, parent] = identity.family;
  const isShimsChild = supervision && relay && parent && sameProcess(parent, supervision.instance.launch.shim);
  if (!isShimsChild || identity.kind === 'agent') throw new Error('not the relay of a live instance');
  const channel = new Channel<RelayOps, DaemonOps>(socket, answersFor(supervision));
  adoptRelay(supervision, relay, channel);
  socket.once('close', () => {
    const known = relayOf(supervision);
    if (known.channel !== channel) return;
    known.channel = undefined;
    void noticeDeath(supervision, relay);
  });
  // The new policies keep every agent from signalling it.
  void fleet.confirm([supervision], informRelay).then(() => fleet.renewPolicies());
  return channel.take;
}
