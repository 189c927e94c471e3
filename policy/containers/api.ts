// Containers as Docker's Engine API writes them: in a request to create one, and in the answer to an inspection.
import { resolve } from 'node:path';
import * as z from 'zod';
import type { Container, Mount } from '../messages/kinds.ts';
import type { Bind } from './covers.ts';

export const text = z.string().nullish();
export const texts = z.array(z.string()).nullish();
export const flag = z.boolean().nullish();
/** The engine takes one word for a list of it. */
const words = z.union([z.string(), z.array(z.string())]).nullish();
const volumeOptions = z.record(z.string(), z.string()).nullish();

const requestedMount = z.looseObject({
  Type: text,
  Source: text,
  Target: z.string(),
  ReadOnly: flag,
  VolumeOptions: z.looseObject({ DriverConfig: z.looseObject({ Options: volumeOptions }).nullish() }).nullish(),
});

const hostConfig = z.looseObject({
  Binds: texts,
  Mounts: z.array(requestedMount).nullish(),
  VolumesFrom: texts,
  Tmpfs: z.record(z.string(), z.unknown()).nullish(),
  Privileged: flag,
  CapAdd: texts,
});
type HostConfig = z.infer<typeof hostConfig>;

const createRequest = z.looseObject({
  Image: text,
  Entrypoint: words,
  Cmd: words,
  HostConfig: hostConfig.nullish(),
});
type CreateRequest = z.infer<typeof createRequest>;

/** A request to create a container, in the fields of Docker's API, and how to add mounts to it in its own. */
export interface Creation {
  request: CreateRequest;
  bodyWith(covers: Bind[]): object;
}

/** The engine reads a field's name in either case, and nothing judges an exec later. */
export const execRequest = z
  .record(z.string(), z.unknown())
  .transform((fields) => Object.fromEntries(Object.entries(fields).map(([name, value]) => [name.toLowerCase(), value])))
  .pipe(z.object({ cmd: words, privileged: flag }));

const inspection = z.object({
  Name: text,
  Path: text,
  Args: texts,
  Config: z.object({ Entrypoint: words, Cmd: words }).nullish(),
  State: z.object({ Running: flag, Pid: z.number().nullish() }).nullish(),
  HostConfig: hostConfig.pick({ Tmpfs: true, Privileged: true, CapAdd: true }).nullish(),
  Mounts: z.array(z.object({ Type: text, Name: text, Source: text, Destination: z.string(), RW: flag })).nullish(),
});

/** Gives the engine's answer to a GET, or undefined if it has no such thing. */
type Describe = (path: string) => Promise<unknown>;

interface Inspected {
  container: Container;
  isRunning: boolean;
  pid?: number;
}

export const wordsIn = (...given: z.infer<typeof words>[]): string[] =>
  given.flatMap((each) => each ?? []).filter((word, at) => at > 0 || word !== '');

const mountAt = (target: string, source: string | undefined, isReadOnly: boolean): Mount => ({
  source,
  target: resolve('/', target),
  isReadOnly,
});

/** The folder of this machine that a local volume with `o=bind` stands for. */
const deviceOf = (options: z.infer<typeof volumeOptions>): string | undefined =>
  options?.o?.match(/(^|,)r?bind(,|$)/) ? options.device : undefined;

async function volumeSource(name: string | null | undefined, describe: Describe): Promise<string | undefined> {
  const volume = name ? await describe(`/volumes/${encodeURIComponent(name)}`) : undefined;
  return volume === undefined ? undefined : deviceOf(z.object({ Options: volumeOptions }).parse(volume).Options);
}

const tmpfsOf = (config: HostConfig | null | undefined): Mount[] =>
  Object.keys(config?.Tmpfs ?? {}).map((target) => mountAt(target, undefined, false));

const mayMount = (config: HostConfig | null | undefined): boolean =>
  !!config?.Privileged || !!config?.CapAdd?.some((name) => /^((CAP_)?SYS_ADMIN|ALL)$/i.test(name));

/** Undefined if the engine has no such container. */
export async function inspectContainer(name: string, describe: Describe): Promise<Inspected | undefined> {
  const answer = await describe(`/containers/${encodeURIComponent(name)}/json`);
  if (answer === undefined) return undefined;
  const { Name, Path, Args, Config, State, HostConfig, Mounts } = inspection.parse(answer);
  const mounts = await Promise.all(
    (Mounts ?? []).map(async ({ Type, Name: volume, Source, Destination, RW }) =>
      mountAt(
        Destination,
        Type === 'volume' ? await volumeSource(volume, describe) : Source || undefined,
        RW === false,
      ),
    ),
  );
  // Podman repeats a command of one word in `Args`.
  const isOneWord = wordsIn(Config?.Entrypoint, Config?.Cmd).length === 1 && Args?.join() === Path;
  return {
    container: {
      name: Name?.replace(/^\//, '') ?? name,
      mounts: [...mounts, ...tmpfsOf(HostConfig)],
      isPrivileged: mayMount(HostConfig),
      command: wordsIn(Path, isOneWord ? [] : Args),
    },
    isRunning: !!State?.Running,
    pid: State?.Pid || undefined,
  };
}

/** The names of an inspected container, image or network, and the short forms of its ID. What is not there has none. */
export function namesIn(answer: unknown): string[] {
  if (answer === undefined) return [];
  const { Id, Name, RepoTags } = z.object({ Id: z.string(), Name: text, RepoTags: texts }).parse(answer);
  const id = Id.replace(/^sha256:/, '');
  const shortIds = Array.from({ length: 10 }, (_, more) => id.slice(0, 3 + more));
  return [...(Name ? [Name.replace(/^\//, '')] : []), ...(RepoTags ?? []), id, ...shortIds];
}

/** `SOURCE:TARGET:OPTIONS`, or only a target. */
function splitBind(bind: string): { source?: string; target: string; options: string[] } {
  const [first, target, options] = bind.split(':') as [string, ...string[]];
  if (target === undefined) return { target: first, options: [] };
  return { source: first, target, options: options?.split(',') ?? [] };
}

/** The container that the request would make, apart from what its image adds. */
export async function requested(request: CreateRequest, describe: Describe): Promise<Container> {
  const config = request.HostConfig;
  const inherited = (config?.VolumesFrom ?? []).map(async (from) => {
    const [other, mode] = from.split(':') as [string, ...string[]];
    const mounts = (await inspectContainer(other, describe))?.container.mounts ?? [];
    return mounts.map((mount) => ({ ...mount, isReadOnly: mount.isReadOnly || mode === 'ro' }));
  });
  const binds = (config?.Binds ?? []).map(splitBind).map(async ({ source, target, options }) => {
    const path = source?.startsWith('/') ? source : await volumeSource(source, describe);
    return mountAt(target, path, options.includes('ro'));
  });
  const mounts = (config?.Mounts ?? []).map(async ({ Type, Source, Target, ReadOnly, VolumeOptions }) => {
    const path = Type === 'bind' ? Source : await volumeSource(Source, describe);
    return mountAt(Target, path ?? deviceOf(VolumeOptions?.DriverConfig?.Options), !!ReadOnly);
  });
  const all = [...(await Promise.all([...inherited, ...binds, ...mounts])).flat(), ...tmpfsOf(config)];
  return {
    name: request.Image ?? 'new',
    mounts: [...new Map(all.map((mount) => [mount.target, mount])).values()],
    isPrivileged: mayMount(config),
    command: wordsIn(request.Entrypoint, request.Cmd),
  };
}

/** A cover with the target of one of the request's own mounts makes that read-only. The others are added. */
function requestWith(request: CreateRequest, covers: Bind[]): CreateRequest {
  const left = new Map(covers.map((cover) => [cover.target, cover]));
  const takes = (target: string): boolean => left.delete(resolve('/', target));
  const config = request.HostConfig;
  const Binds = config?.Binds?.map((bind) => {
    const { source, target, options } = splitBind(bind);
    return takes(target) ? `${source}:${target}:${[...options.filter((each) => each !== 'rw'), 'ro']}` : bind;
  });
  const own = (config?.Mounts ?? []).map((mount) => (takes(mount.Target) ? { ...mount, ReadOnly: true } : mount));
  const added = [...left.values()].map(({ source, target, isReadOnly }) => ({
    Type: 'bind',
    Source: source,
    Target: target,
    ReadOnly: isReadOnly,
  }));
  return { ...request, HostConfig: { ...config, Binds, Mounts: [...own, ...added] } };
}

export function dockerCreation(body: unknown): Creation {
  const request = createRequest.parse(body);
  return { request, bodyWith: (covers) => requestWith(request, covers) };
}
