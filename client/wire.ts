// One connection to a daemon that is already running.
import { closeSync, mkdtempSync, openSync, rmSync, symlinkSync } from 'node:fs';
import { createConnection, type Socket } from 'node:net';
import { join } from 'node:path';
import { errorCode, Failure, failureFrom, isFailure, isWaiting, messageOf } from '../platform/failure.ts';
import { byLines } from '../platform/lines.ts';
import { SOCKET_NAME } from '../platform/paths.ts';
import { system } from '../platform/system.ts';
import type { DaemonEvent, Op, Params, Reply, Results } from './protocol.ts';

export const PROTOCOL_VERSION = 1;

/** macOS's `sun_path` has 104 bytes, and Node cuts a longer path short without a word. */
const MAX_SOCKET_PATH_BYTES = 103;
const REPLY_TIMEOUT_MS = 30_000;
const OPEN_ENDED: ReadonlySet<Op> = new Set<Op>(['wait', 'askKeyboard', 'news', 'log', 'verify', 'prune']);

/** The wall clock and the machine's monotonic one, in milliseconds. Either alone may differ between two processes. */
export function clocks(): [number, number] {
  return [Date.now(), Number(process.hrtime.bigint() / 1_000_000n)];
}

export function disconnection(): Failure {
  return new Failure(
    'the daemon went away before it replied; run `agency-hold status` to see what took effect',
    'disconnected',
  );
}

function timeout(op: Op): Failure {
  const fix = 'restart it with `agency-hold daemon stop`';
  if (op === 'ping') return new Failure(`the daemon does not answer; ${fix}`, 'no-daemon');
  return new Failure(
    `the daemon does not answer, so it is unknown whether this took effect; ${fix}, and see \`agency-hold status\``,
    'timeout',
  );
}

export function isDisconnection(error: unknown): boolean {
  return errorCode(error) === 'disconnected';
}

export class Client {
  onEvent: (event: DaemonEvent) => void = () => {};
  /** Hears that a request waits for a person, and how they can answer. */
  onWait: (message: string) => void = () => {};
  /** Whether replies go to a terminal, where a person may read the journal's text unmasked. */
  atTerminal?: boolean;
  /** Resolves when the connection ends, for whatever reason. */
  readonly closed: Promise<void>;
  readonly home: string;
  readonly socket: Socket;
  private readonly pending = new Map<number, (reply: Reply | Failure) => void>();
  private nextId = 1;

  constructor(socket: Socket, home: string) {
    this.socket = socket;
    this.home = home;
    socket.on(
      'data',
      byLines((line) => this.receive(JSON.parse(line))),
    );
    // 'close' follows every error, and rejects what is pending.
    socket.on('error', () => {});
    this.closed = new Promise((resolve) => {
      socket.on('close', () => {
        for (const finish of this.pending.values()) finish(disconnection());
        resolve();
      });
    });
  }

  /** An attempt that waits for a person is sent again, except for a hook's, whose caller keeps its own deadline. */
  async request<O extends Op>(op: O, params: Params<O>, timeoutMs?: number): Promise<Results[O]> {
    for (let told = ''; ; ) {
      try {
        return await this.send(op, params, timeoutMs);
      } catch (error) {
        if (!isWaiting(error) || op === 'tool') throw error;
        if (told !== messageOf(error)) this.onWait(messageOf(error));
        told = messageOf(error);
      }
    }
  }

  private send<O extends Op>(op: O, params: Params<O>, timeoutMs?: number): Promise<Results[O]> {
    if (this.socket.destroyed) return Promise.reject(disconnection());
    const id = this.nextId++;
    return new Promise((resolve, reject) => {
      const patience = timeoutMs ?? (OPEN_ENDED.has(op) ? undefined : REPLY_TIMEOUT_MS);
      const finish = (reply: Reply | Failure): void => {
        clearTimeout(timer);
        this.pending.delete(id);
        if (isFailure(reply)) reject(reply);
        else if (reply.ok) resolve(reply.result as Results[O]);
        else reject(failureFrom(reply.error));
      };
      // A caller that was frozen wakes with its timer overdue and the reply unread, so it gets a moment more.
      const lastChance = (ms: number): void => {
        timer = setTimeout(finish, Math.min(ms, 1000), timeout(op));
      };
      let timer = patience === undefined ? undefined : setTimeout(lastChance, patience, patience);
      this.pending.set(id, finish);
      const expires = patience === undefined ? undefined : clocks().map((ms) => ms + patience);
      const request = { v: PROTOCOL_VERSION, id, op, params, pid: process.pid, expires, atTerminal: this.atTerminal };
      this.socket.write(`${JSON.stringify(request)}\n`);
    });
  }

  close(): void {
    this.socket.destroy();
  }

  private receive(message: Reply | DaemonEvent): void {
    if ('event' in message) this.onEvent(message);
    // Id 0 is the daemon's last word on a request that it could not read.
    else if (message.id === 0) for (const finish of this.pending.values()) finish(message);
    else this.pending.get(message.id)?.(message);
  }
}

/** Calls `use` with a short path to the socket: through the open folder, or else through a link in a temporary one. */
async function byShortPath(home: string, use: (path: string) => Promise<Socket>): Promise<Socket> {
  const fits = (path: string): boolean => Buffer.byteLength(path) <= MAX_SOCKET_PATH_BYTES;
  const whole = join(home, SOCKET_NAME);
  if (fits(whole)) return use(whole);
  const fd = openSync(home, 'r');
  let folder: string | undefined;
  try {
    const open = system.pathOfDescriptor(fd);
    if (open !== undefined) return await use(join(open, SOCKET_NAME));
    const temporary = process.getBuiltinModule('node:os').tmpdir();
    try {
      folder = mkdtempSync(join(fits(join(temporary, 'ah-XXXXXX', SOCKET_NAME)) ? temporary : '/tmp', 'ah-'));
      symlinkSync(whole, join(folder, SOCKET_NAME));
    } catch (error) {
      if (errorCode(error) === 'EPERM') throw error;
      const cause = `its path is too long for a socket, and no link to it can be made (${errorCode(error)})`;
      const fix = 'set TMPDIR to a folder that you can write to, or AGENCY_HOLD_HOME to a shorter path';
      throw new Failure(`cannot reach the daemon in ${home}: ${cause}; ${fix}`, 'no-daemon');
    }
    return await use(join(folder, SOCKET_NAME));
  } finally {
    closeSync(fd);
    if (folder !== undefined) rmSync(folder, { recursive: true, force: true });
  }
}

function connectTo(path: string): Promise<Socket> {
  return new Promise((resolve, reject) => {
    const socket = createConnection(path, () => resolve(socket)).once('error', reject);
  });
}

/** Undefined when no daemon listens there. */
export async function dial(home: string): Promise<Socket | undefined> {
  try {
    return await byShortPath(home, connectTo);
  } catch (error) {
    if (isFailure(error)) throw error;
    const code = errorCode(error);
    if (code === 'ENOENT' || code === 'ECONNREFUSED' || code === 'EAGAIN' || code === 'ECONNRESET') return undefined;
    const fix =
      code === 'EPERM'
        ? 'a sandbox forbids Unix sockets here, so use the agency-hold tools instead of its commands'
        : 'set AGENCY_HOLD_HOME to a folder of your own';
    const message = `cannot reach the daemon in ${home} (${code ?? messageOf(error)}); ${fix}`;
    throw Object.assign(new Failure(message, 'no-daemon'), { cause: error });
  }
}
