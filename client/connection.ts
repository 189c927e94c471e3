// Reaching the daemon: finding it, starting it, and replacing one that is out of date.
import { realpathSync } from 'node:fs';
import type { Socket } from 'node:net';
import { resolve } from 'node:path';
import { addAbortSignal } from 'node:stream';
import { EXIT, errorCode, Failure, messageOf } from '../platform/failure.ts';
import { orElse } from '../platform/system/facts.ts';
import { isOutdated } from './install.ts';
import { locate } from './locate.ts';
import type { Op, Params, Results } from './protocol.ts';
import { Client, dial, isDisconnection } from './wire.ts';

export { Client, dial, disconnection, isDisconnection } from './wire.ts';

const RESTART_PATIENCE_MS = 5_000;
const RETRY_MS = 50;
/** A running instance may start its own install's daemon first. */
const MOST_REPLACEMENTS = 3;

export interface ConnectOptions {
  /** Defaults to the enclosing instance's state folder, else the configured one. */
  home?: string;
  /** A caller's own variables. They choose the state folder only by naming it. */
  env?: NodeJS.ProcessEnv;
  /** Whether to start the daemon if none answers. Never done from inside an instance. Defaults to true. */
  start?: boolean;
  /** Told when the daemon is older than this install and this caller cannot replace it. The connection is still made. */
  onOutdated?(warning: string): unknown;
}

async function awaitRestart(home: string): Promise<Socket> {
  for (let waited = 0; waited < RESTART_PATIENCE_MS; waited += RETRY_MS) {
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    const socket = await dial(home);
    if (socket) return socket;
  }
  throw new Failure(
    'the daemon is not running and cannot be started from inside an instance; a person can run `agency-hold daemon start`',
    'no-daemon',
  );
}

/** `replacing` is the pid of a daemon that the new one is to take over from. */
async function start(home: string, replacing?: number): Promise<Client> {
  return new Client(await (await import('./start-daemon.ts')).startDaemon(home, replacing), home);
}

async function reach(home: string, isInside: boolean, mayStart: boolean): Promise<Client> {
  const socket = (await dial(home)) ?? (isInside ? await awaitRestart(home) : undefined);
  if (socket) return new Client(socket, home);
  if (mayStart) return start(home);
  throw new Failure('the daemon is not running; start it with `agency-hold daemon start`', 'no-daemon');
}

/** A caller that may start a daemon also replaces an older one. Running instances stay enforced meanwhile. */
export async function connect(options: ConnectOptions = {}): Promise<Client> {
  const here = locate(options.env?.AGENCY_HOLD_HOME ? options.env : process.env);
  const { home = here.home, onOutdated } = options;
  const isInside = here.instance !== undefined;
  const mayStart = !isInside && options.start !== false;
  let cause = mayStart ? 'it keeps coming back' : 'only a person can replace it';
  let client = await reach(home, isInside, mayStart);
  if (!mayStart && !onOutdated) return client;
  for (let round = 0; ; round++) {
    const facts = await client.request('ping', {}).catch((error: unknown) => {
      client.close();
      // Another caller may be replacing it just now.
      if (!isDisconnection(error) || round >= MOST_REPLACEMENTS) throw error;
    });
    if (facts && !isOutdated(facts)) return client;
    if (facts && (!mayStart || round >= MOST_REPLACEMENTS)) break;
    client.close();
    const next =
      facts &&
      start(home, facts.pid).catch((error: unknown) => {
        cause = messageOf(error);
      });
    client = (await next) ?? (await reach(home, isInside, mayStart));
  }
  const warning = `the running daemon is from an older install (${cause}); a person can renew it with \`agency-hold daemon start\`, which keeps every hold and instance`;
  if (onOutdated) {
    await onOutdated(warning);
    return client;
  }
  client.close();
  throw new Failure(warning, 'outdated-daemon');
}

/** One request on a connection of its own. */
export async function ask<O extends Op>(op: O, params: Params<O>, options?: ConnectOptions): Promise<Results[O]> {
  const client = await connect(options);
  try {
    return await client.request(op, params);
  } finally {
    client.close();
  }
}

type WaitOptions = ConnectOptions & { signal?: AbortSignal };

/** Waits for a person to deal with a move. */
export function awaitPerson(move: string, options?: WaitOptions): Promise<Results['wait']> {
  return awaitReply('wait', { move }, options);
}

/** A request that may take for ever, made again after any restart of the daemon. */
export async function awaitReply<O extends Op>(op: O, params: Params<O>, options?: WaitOptions): Promise<Results[O]> {
  for (;;) {
    const client = await connect(options);
    if (options?.signal) addAbortSignal(options.signal, client.socket);
    try {
      return await client.request(op, params);
    } catch (error) {
      options?.signal?.throwIfAborted();
      if (!isDisconnection(error)) throw error;
    } finally {
      client.close();
    }
  }
}

/** The `cwd` and `env` of a request. */
export interface CallerContext {
  cwd: string;
  env: Record<string, string>;
}

/** For a move, which must be recorded even from a folder that has been deleted. */
export function moverContext(): CallerContext {
  const { PWD = '' } = process.env;
  const cwd = orElse(PWD.startsWith('/') ? PWD : '/', () => process.cwd());
  return { ...callerContext({ cwd: '/' }), cwd };
}

export function callerContext(given: { cwd?: string; env?: NodeJS.ProcessEnv } = {}): CallerContext {
  const { cwd, env = process.env } = given;
  const variables = Object.entries(env).filter((entry): entry is [string, string] => entry[1] !== undefined);
  try {
    return {
      cwd: cwd === undefined ? process.cwd() : realpathSync.native(`${resolve(cwd)}/.`),
      env: Object.fromEntries(variables),
    };
  } catch (error) {
    if (cwd === undefined) throw new Failure('the current folder no longer exists; change to one that does');
    throw new Failure(
      `cannot use ${cwd} as the working folder (${errorCode(error)}); name one that exists`,
      EXIT.usage,
    );
  }
}
