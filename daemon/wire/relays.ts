// The daemon's side of each instance's relay: having it started, and keeping it in line with the holds.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Channel, DaemonOps, Opened, OpenRoute, RelayOps } from '../../client/relay-channel.ts';
import { messageOf } from '../../platform/failure.ts';
import { installedFile } from '../../platform/installed.ts';
import { instanceFolder } from '../../platform/paths.ts';
import { isAlive, type ProcessId } from '../../platform/processes.ts';
import { oncePer } from '../../platform/pure/memo.ts';
import { orElse } from '../../platform/system/facts.ts';
import type { BindingHolds } from '../../policy/attempt.ts';
import type { Caller } from '../../policy/callers/roles.ts';
import { interestOf } from '../../policy/messages/index.ts';
import type { Endpoint } from '../../policy/messages/message.ts';
import type { Subject } from '../../policy/types.ts';
import { isEngineSocket } from '../containers/sockets.ts';
import type { Supervision } from '../instances/supervision.ts';
import { type Routing, routeOf } from './routes.ts';
import { messageSubject, senderFacts, senderOf } from './senders.ts';

/** The gate gives up on an answer after 5 s. */
const START_PATIENCE_MS = 3500;
const PATIENCE_MS = 4000;
const END_PATIENCE_MS = 500;
const RESTART_MS = 250;
const KEPT_CALLERS = 16;

type RelayChannel = Channel<RelayOps, DaemonOps>;

interface Relay {
  process?: ProcessId;
  channel?: RelayChannel;
  /** The holds that were last sent on `channel`, and the relay's word that it has them. */
  informed?: { holds: BindingHolds; done: Promise<void> };
  /** Those that have connected through it lately. */
  callers: Caller[];
  /** Where it listens. */
  places: Endpoint[];
}

/** Tells a later daemon that there is a relay to wait for. */
function markerOf({ services, instance }: Supervision): string {
  return join(instanceFolder(services.home, instance.id), 'relay.json');
}

export const relayOf = oncePer((supervision: Supervision): Relay => {
  const process = orElse(undefined, () => JSON.parse(readFileSync(markerOf(supervision), 'utf8')));
  return { process, callers: [], places: [] };
});

export function runningRelay(supervision: Supervision): ProcessId | undefined {
  const { process } = relayOf(supervision);
  return process && isAlive(process) ? process : undefined;
}

export function adoptRelay(supervision: Supervision, { pid, start }: ProcessId, channel: RelayChannel): void {
  mkdirSync(dirname(markerOf(supervision)), { recursive: true, mode: 0o700 });
  writeFileSync(markerOf(supervision), JSON.stringify({ pid, start }), { mode: 0o600 });
  Object.assign(relayOf(supervision), { process: { pid, start }, channel, informed: undefined });
  supervision.changed();
}

/** Whether a hold that came after the connection was made would have refused it, or had it read. */
async function isNowHeld(supervision: Supervision, route: OpenRoute, newHolds: string[]): Promise<boolean> {
  const { sender, endpoint, named, unreadTo } = route;
  const wanted = unreadTo && (await routeOf(supervision, sender.caller.pid, unreadTo));
  if (wanted?.holdIds.some((id) => newHolds.includes(id))) return true;
  const subjects: Subject[] = named.map((each) => messageSubject(supervision, each.message, each.endpoint));
  // A name that the client gave tells its server from the others at that address.
  const isNamed = named.some((each) => each.endpoint.address === endpoint.address);
  if (!isNamed) subjects.unshift({ layer: 'connect', ...endpoint });
  const attempt = { layer: 'running', newHolds, subjects: () => subjects, ...senderFacts(sender) } as const;
  return (await supervision.services.binding.decide(supervision.where, attempt)).refusal !== undefined;
}

async function inform(supervision: Supervision, channel: RelayChannel, holds: BindingHolds): Promise<void> {
  const all = [holds.own, ...holds.others.values()];
  const interest = interestOf(all.map(({ set }) => set));
  const ids = all.flatMap((each) => each.holds.map(({ id }) => id));
  const { newHolds, routes, places } = await channel.ask('inform', { interest, ids }, PATIENCE_MS);
  relayOf(supervision).places = places;
  const held: number[] = [];
  for (const route of routes) if (await isNowHeld(supervision, route, newHolds)) held.push(route.id);
  await channel.ask('cut', held, PATIENCE_MS);
}

/** A relay that cannot be told of the holds would go on by the old ones. */
async function endRelay(supervision: Supervision): Promise<void> {
  const running = runningRelay(supervision);
  if (!running) return;
  orElse(false, () => process.kill(running.pid, 'SIGKILL'));
  supervision.services.ledger.fault('the relay did not take in the holds, so it was ended', supervision.where);
  await supervision.until(() => !isAlive(running), END_PATIENCE_MS);
}

/** Resolves once the instance has no relay but one that acts on the present holds. */
export async function informRelay(supervision: Supervision): Promise<void> {
  const relay = relayOf(supervision);
  await supervision.until(() => relay.channel || !runningRelay(supervision), PATIENCE_MS);
  const { channel } = relay;
  if (!channel) return endRelay(supervision);
  const holds = supervision.services.binding.holdSets.bindingOn(supervision.where);
  if (relay.informed?.holds !== holds) {
    const send = (): Promise<void> => inform(supervision, channel, holds);
    const done = Promise.resolve(relay.informed?.done).then(send);
    // By then a new relay may have taken the place of the one that failed.
    relay.informed = { holds, done: done.catch(() => (relay.channel === channel ? endRelay(supervision) : undefined)) };
  }
  await relay.informed.done;
}

/** Rejects when the relay cannot be had, and the connection must then be refused. */
export async function openRelay(
  supervision: Supervision,
  caller: Caller,
  endpoint: Endpoint,
  routing: Routing,
): Promise<Opened> {
  const relay = relayOf(supervision);
  if (!relay.channel && !runningRelay(supervision)) installedFile('relay.cjs');
  // The shim may itself be on its way back to this daemon, so it is asked again.
  for (let waited = 0; !relay.channel && waited < START_PATIENCE_MS; waited += RESTART_MS) {
    supervision.tellShim({ event: 'relay' });
    await supervision.until(() => relay.channel, RESTART_MS);
  }
  const { channel } = relay;
  if (!channel) throw new Error('the relay, which reads connections that a hold concerns, did not start');
  await informRelay(supervision);
  relay.callers = [...relay.callers.filter(({ pid }) => pid !== caller.pid), caller].slice(-KEPT_CALLERS);
  const sender = senderOf(supervision, caller);
  const route = { sender, endpoint, isEngine: isEngineSocket(supervision, caller, endpoint), ...routing };
  const opened = await channel.ask('open', route, PATIENCE_MS).catch((error: unknown) => {
    throw new Error(`the relay ${messageOf(error)}`);
  });
  if ('address' in opened && !isRelay(supervision, opened))
    relay.places.push({ address: opened.address, port: opened.port });
  return opened;
}

/** Whether an open connection is one to the instance's relay, and so is read already. */
export function isRelay(supervision: Supervision, { address, port }: Endpoint): boolean {
  return relayOf(supervision).places.some((each) => each.address === address && each.port === port);
}
