// A request to create a container in Podman's own API, which `podman --remote` sends.
import { resolve } from 'node:path';
import * as z from 'zod';
import { type Creation, flag, text, texts } from './api.ts';

const spec = z.looseObject({
  image: text,
  entrypoint: texts,
  command: texts,
  privileged: flag,
  cap_add: texts,
  volumes_from: texts,
  mounts: z.array(z.looseObject({ destination: z.string(), type: text, source: text, options: texts })).nullish(),
  volumes: z.array(z.looseObject({ Name: text, Dest: z.string(), Options: texts })).nullish(),
});

export function libpodCreation(body: unknown): Creation {
  const given = spec.parse(body);
  const [mounts, volumes] = [given.mounts ?? [], given.volumes ?? []];
  const Mounts = [
    ...mounts.map(({ type, source, destination, options }) => ({
      Type: type,
      Source: type === 'bind' ? source : undefined,
      Target: destination,
      ReadOnly: options?.includes('ro'),
    })),
    ...volumes.map(({ Name, Dest, Options }) => ({ Source: Name, Target: Dest, ReadOnly: Options?.includes('ro') })),
  ];
  const HostConfig = { Mounts, VolumesFrom: given.volumes_from, Privileged: given.privileged, CapAdd: given.cap_add };
  return {
    request: { Image: given.image, Entrypoint: given.entrypoint, Cmd: given.command, HostConfig },
    bodyWith(covers) {
      const isKept = (target: string): boolean => covers.every((cover) => cover.target !== resolve('/', target));
      const added = covers.map(({ source, target, isReadOnly }) => ({
        type: 'bind',
        source,
        destination: target,
        options: ['rbind', isReadOnly ? 'ro' : 'rw'],
      }));
      return {
        ...given,
        mounts: [...mounts.filter(({ destination }) => isKept(destination)), ...added],
        volumes: volumes.filter(({ Dest }) => isKept(Dest)),
      };
    },
  };
}
