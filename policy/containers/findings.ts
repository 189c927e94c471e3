// What a container could do to the holds through its mounts.
import { basename } from 'node:path';
import { isWithin } from '../../platform/pure/paths.ts';
import type { HeldPath, WithHold } from '../holds/stored-hold.ts';
import { destination } from '../locations.ts';
import { STATE_FOLDER_HOLD } from '../match/built-in-holds.ts';
import type { HoldSet } from '../match/hold-set.ts';
import type { ContainerMessage, Endpoint } from '../messages/kinds.ts';
import type { Match, World } from '../types.ts';
import { bindsOf, exposuresOf } from './covers.ts';
import { readExposuresOf } from './masks.ts';

type Found = Pick<Match, 'holdId' | 'step' | 'why'>;

const ENGINE_SOCKET = /^(docker(\.raw)?|podman|containerd)\.sock$/;
const WAYS_ON: Partial<Record<ContainerMessage['use'], string>> = {
  copy: 'copy to a folder that has no held path',
  'copy-out': 'copy a folder that has no held path',
};

/** What no container may change under these holds. */
export function keptPaths(sets: HoldSet[], stateFolder: string, world: World): WithHold<HeldPath>[] {
  const state = { holdId: STATE_FOLDER_HOLD.id, kind: 'change', path: destination(stateFolder, world) } as const;
  return [state, ...sets.flatMap(({ paths }) => paths.all)];
}

/** A socket takes requests through a read-only mount too, and those would not pass the relay. */
function socketFindings(message: ContainerMessage, engine: Endpoint | undefined, set: HoldSet, world: World): Found[] {
  const bind = bindsOf(message.container, world).find(
    ({ source }) => ENGINE_SOCKET.test(basename(source)) || (engine?.port === 0 && isWithin(engine.address, source)),
  );
  if (!bind || message.use.startsWith('copy')) return [];
  const why = `the mount ${bind.source}:${bind.target} gives the container the engine's socket, through which it could do anything unseen; leave that mount out`;
  return set.holdIds.map((holdId) => ({ holdId, why }));
}

export function mountFindings(
  message: ContainerMessage,
  engine: Endpoint | undefined,
  set: HoldSet,
  world: World,
): Found[] {
  const { container, stateFolder, use } = message;
  const paths = keptPaths([set], stateFolder, world);
  const exposures = [
    ...(use === 'copy-out' ? [] : exposuresOf(container, paths, world)),
    ...(use === 'copy' ? [] : readExposuresOf(container, paths, stateFolder, world)),
  ];
  const wayOn = WAYS_ON[use] ?? 'make the container anew, and it gets that path covered';
  return [
    ...exposures.map(({ holdId, step, why, covers }) => ({ holdId, step, why: covers ? `${why}; ${wayOn}` : why })),
    ...socketFindings(message, engine, set, world),
  ];
}
