// The daemon's own requests to a container engine, in Docker's API, which Podman serves too.
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';

const PATIENCE_MS = 10_000;
const agent = new Agent({ maxSockets: 8 });

/** As much of the engine's description as is used. */
export interface Inspection {
  Id: string;
  Name: string;
  Path: string;
  Args: string[] | null;
  RestartCount: number;
  State: { Running: boolean; Paused: boolean; Restarting: boolean; Pid: number; StartedAt: string };
  HostConfig: { RestartPolicy?: { Name: string } };
  Mounts: { Type: string; Source: string; Destination: string; RW: boolean }[] | null;
}

export interface EngineExec {
  ID: string;
  ContainerID: string;
  Running: boolean;
  Pid: number;
  ProcessConfig: { entrypoint: string; arguments: string[] | null; user?: string; privileged?: boolean };
}

export async function askEngine(
  socketPath: string,
  method: string,
  path: string,
  body?: object,
): Promise<{ status: number; text: string }> {
  const headers = body && { 'content-type': 'application/json' };
  const signal = AbortSignal.timeout(PATIENCE_MS);
  const asking = request({ socketPath, method, path, headers, agent, signal }).on('error', () => {});
  const [response] = await once(asking.end(body && JSON.stringify(body)), 'response', { signal });
  return { status: response.statusCode, text: await text(response) };
}

/** The JSON at a path. Undefined if the engine has no such thing. */
export async function described<Thing>(engine: string, path: string): Promise<Thing | undefined> {
  const { status, text } = await askEngine(engine, 'GET', path);
  if (status === 404) return undefined;
  if (status !== 200) throw new Error(`the engine answered with status ${status}`);
  return JSON.parse(text);
}

export const inspect = (engine: string, name: string): Promise<Inspection | undefined> =>
  described(engine, `/containers/${encodeURIComponent(name)}/json`);

export const inspectExec = (engine: string, id: string): Promise<EngineExec | undefined> =>
  described(engine, `/exec/${encodeURIComponent(id)}/json`);

/** Podman does not count a paused container as running, and Docker does. */
export const isLive = ({ State }: Inspection): boolean => State.Running || State.Paused || State.Restarting;
