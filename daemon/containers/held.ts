// What only an engine can tell about whether a container, or a request, concerns a hold.

import { readFileSync } from 'node:fs';
import { isWithin } from '../../platform/pure/paths.ts';
import { orElse } from '../../platform/system/facts.ts';
import { inspectContainer, namesIn } from '../../policy/containers/api.ts';
import { bindsOf, stillMounted } from '../../policy/containers/covers.ts';
import { lookupOf } from '../../policy/messages/engine.ts';
import type { Container, ContainerMessage, HttpMessage } from '../../policy/messages/message.ts';
import { heldBelow } from '../../policy/reads/sweep.ts';
import type { Layer } from '../../policy/types.ts';
import type { Supervision } from '../instances/supervision.ts';
import { paced } from '../pace.ts';
import { allHoldsOn } from '../wire/routes.ts';
import { messageSubject } from '../wire/senders.ts';
import { described } from './engine.ts';

/** With shorter slices, a large mount would use up its time in pauses while an agent is at work. */
const SLICE_MS = 3;

/** With the mounts that it has now, where the kernel shows those. Undefined if the engine has no such container. */
export async function containerNow(engine: string, name: string): ReturnType<typeof inspectContainer> {
  const found = await inspectContainer(name, (path) => described(engine, path));
  const table = found?.pid && orElse(undefined, () => readFileSync(`/proc/${found.pid}/mountinfo`, 'utf8'));
  return table ? { ...found, container: stillMounted(found.container, table) } : found;
}

/** Walks its mounts for files that may not be read, once and in slices, so that no verdict has to and none waits. */
export async function withSearch(supervision: Supervision, container: Container): Promise<Container> {
  const { world } = supervision.services.judge;
  const reads = allHoldsOn(supervision).flatMap(({ set }) => set.paths.all.filter(({ kind }) => kind === 'read'));
  if (reads.length === 0) return container;
  const sources = [...new Set(bindsOf(container, world).map(({ source }) => source))];
  const folders = sources.filter((one) => !sources.some((other) => other !== one && isWithin(one, other)));
  const finds = [];
  for (const folder of folders)
    for await (const met of paced(heldBelow(folder, reads, world), SLICE_MS))
      if (met) finds.push({ holdId: met.held.holdId, folder, path: met.path });
  return { ...container, searched: { holdIds: reads.map(({ holdId }) => holdId), folders, finds } };
}

export function containerSubject(
  supervision: Supervision,
  engine: string,
  use: ContainerMessage['use'],
  container: Container,
): Layer<'message'> {
  const message = { kind: 'container', use, container, stateFolder: supervision.services.home } as const;
  return messageSubject(supervision, message, { address: engine, port: 0 });
}

/** If the engine does not say whose the ID is, the request stays doubt. */
export async function withNames(message: HttpMessage, engine: string): Promise<HttpMessage> {
  const path = lookupOf(message);
  if (path === undefined) return message;
  const names = await described(engine, path)
    .then(namesIn)
    .catch(() => undefined);
  return { ...message, names };
}
