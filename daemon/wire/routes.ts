// Whether a process's connection goes through the relay, and as what.

import { statSync } from 'node:fs';
import { basename } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { RelayRoute } from '../../client/relay-channel.ts';
import { isAlive, readArgv } from '../../platform/processes.ts';
import { BoundedMap, ExpiringMap } from '../../platform/pure/bounded-map.ts';
import { oncePer } from '../../platform/pure/memo.ts';
import { orElse } from '../../platform/system/facts.ts';
import { system } from '../../platform/system.ts';
import type { IndexedHolds } from '../../policy/attempt.ts';
import { EVERY_HOST } from '../../policy/effects/hosts.ts';
import type { HoldSet } from '../../policy/match/hold-set.ts';
import { databaseOf, holdsJudgedAtExec } from '../../policy/messages/clients.ts';
import {
  DATABASE_PROGRAMS,
  endpointsAt,
  endpointsOf,
  type HeldEndpoint,
  namesOnPort,
  reachedByClient,
} from '../../policy/messages/endpoints.ts';
import { takesNoAuthority } from '../../policy/messages/hosts.ts';
import type { Endpoint } from '../../policy/messages/message.ts';
import type { Settings } from '../../policy/messages/settings.ts';
import { isAgentItself } from '../decisions/ancestry.ts';
import type { Supervision } from '../instances/supervision.ts';
import { noteUnread } from './unread.ts';

/** A process that connects again within this time is taken to have the same settings. */
const SAME_SETTINGS_MS = 1000;
const FRESH_ADDRESSES_MS = 5000;
const LOOKUP_PATIENCE_MS = 250;
const MOST_REMEMBERED = 1024;

/** How the relay is to read a connection. */
export type Routing = Required<Pick<RelayRoute, 'protocol' | 'ifUnread' | 'holdIds'>>;

/** By pid: the endpoints of a set of holds, and the exec whose settings gave them. */
const endpointsByPid = oncePer(
  (_: HoldSet) =>
    new ExpiringMap<number, { endpoints: HeldEndpoint[]; exec: unknown }>(MOST_REMEMBERED, SAME_SETTINGS_MS),
);
const lookups = new BoundedMap<string, { at: number; done: Promise<unknown> }>(MOST_REMEMBERED);

export const holdSetOf = ({ services, where }: Supervision): HoldSet =>
  services.binding.holdSets.bindingOn(where).own.set;

/** Those of the instance's own project, and then those of the others. */
export function allHoldsOn({ services, where }: Supervision): IndexedHolds[] {
  const { own, others } = services.binding.holdSets.bindingOn(where);
  return [own, ...others.values()];
}

export const hasWire = ({ backend, instance }: Supervision): boolean => backend.seesEffects && instance.launch.effects;

function settingsOf(supervision: Supervision, pid: number): Settings {
  // A program that sets its title overwrites its environment, so the agent's own stands behind it.
  const env = { ...supervision.environmentOf(supervision.roles.agent?.pid), ...supervision.environmentOf(pid) };
  const [{ root }, { world }] = [supervision.instance.launch, supervision.services.judge];
  return { root, cwd: system.linkOf(pid, 'cwd'), env, world };
}

function endpointsFor(supervision: Supervision, pid: number): HeldEndpoint[] {
  const set = holdSetOf(supervision);
  const known = endpointsByPid(set);
  const [last, exec] = [known.get(pid), supervision.execs.get(pid)];
  if (last && last.exec === exec) return last.endpoints;
  // The agent's connection to its model does not even pass the relay for a hold on every host.
  const spared = set.hosts.filter(({ host }) => host === EVERY_HOST && isAgentItself(supervision, pid));
  const endpoints = endpointsOf(set, settingsOf(supervision, pid)).filter(
    (each) => !spared.some(({ holdId }) => holdId === each.holdId),
  );
  known.set(pid, { endpoints, exec });
  return endpoints;
}

/** A name may have moved since it was last looked up. Only its first lookup is worth a long wait. */
function lookUp({ services }: Supervision, name: string): Promise<unknown> {
  const last = lookups.get(name);
  if (last && performance.now() - last.at < FRESH_ADDRESSES_MS) return last.done;
  const resolving = services.judge.world.resolveNames([name]);
  const done = last ? Promise.race([resolving, sleep(LOOKUP_PATIENCE_MS)]) : resolving;
  lookups.set(name, { at: performance.now(), done });
  return done;
}

/** Those of the holds' endpoints that this one is. */
async function heldAt(supervision: Supervision, pid: number, endpoint: Endpoint): Promise<HeldEndpoint[]> {
  const endpoints = endpointsFor(supervision, pid);
  await Promise.all(namesOnPort(endpoints, endpoint.port).map((name) => lookUp(supervision, name)));
  const listener = (): string | undefined => system.listenerAt(endpoint, DATABASE_PROGRAMS);
  return endpointsAt(endpoints, endpoint, supervision.services.judge.world, listener);
}

/**
 * The held endpoints for which this process's connection must be read: none, if its exec has shown all that it may
 * send. One that `isOlder` than the holds did not have its standard input judged.
 */
export async function unjudgedAt(
  supervision: Supervision,
  pid: number,
  endpoint: Endpoint,
  isOlder = false,
): Promise<HeldEndpoint[]> {
  const listed = await heldAt(supervision, pid, endpoint);
  const file = system.linkOf(pid, 'exe');
  const database = isOlder ? undefined : databaseOf({ file, argv: [] });
  const held =
    listed.length === 0 && database ? reachedByClient(endpointsFor(supervision, pid), database, endpoint) : listed;
  if (held.length === 0) return held;
  if (takesNoAuthority(file) && held.every(({ service, ifUnread }) => ifUnread === 'pass' && service !== 'proxy')) {
    noteUnread(supervision, endpoint, `${basename(file)} takes no authority but its own`);
    return [];
  }
  const hasFileInput = !isOlder && orElse(false, () => statSync(`${system.descriptorFolder(pid)}/0`).isFile());
  // npm and others write a title over their arguments.
  const exec = supervision.execs.get(pid);
  const program = { file, argv: exec && isAlive(exec.caller) ? exec.argv : readArgv(pid) };
  const judged = holdsJudgedAtExec(program, hasFileInput, holdSetOf(supervision), settingsOf(supervision, pid));
  return held.every(({ holdId }) => judged.includes(holdId)) ? [] : held;
}

export function routeTo(held: HeldEndpoint[]): Routing | undefined {
  // A server that is known by its host or its program says more of the protocol than a usual port does.
  const first = held.findLast(({ host }) => host !== undefined) ?? held[0];
  if (!first) return undefined;
  return {
    protocol: first.protocol,
    ifUnread: held.some(({ ifUnread }) => ifUnread === 'refuse') ? 'refuse' : 'pass',
    holdIds: [...new Set(held.map(({ holdId }) => holdId))],
  };
}

/** For the host that a client names to a proxy or in TLS. Undefined when no hold concerns it. */
export async function routeOf(supervision: Supervision, pid: number, endpoint: Endpoint): Promise<Routing | undefined> {
  return routeTo(await heldAt(supervision, pid, endpoint));
}
