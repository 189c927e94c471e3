// The open streams of one hub process. A change is read from the database once, and sent to all who follow it.
import { EventEmitter, once } from 'node:events';
import type { ServerResponse } from 'node:http';
import { HOLD_FORMAT } from '../../client/hub/hold-format.ts';
import { HEARTBEAT_MS, LIMITS } from '../../client/hub/limits.ts';
import type { RouteParams } from '../../client/hub/routes.ts';
import type { SyncMessage } from '../../client/hub/views.ts';
import { Rejection } from '../rejection.ts';
import type { Signal } from '../store/database.ts';
import { enrol } from '../store/members.ts';
import { roleIn } from '../store/roles.ts';
import { changesSince, headOf, snapshotFor } from '../store/sync.ts';
import type { Db } from '../store/tables.ts';
import type { Callers, HubCaller } from './callers.ts';
import { inFormat } from './earlier-machines.ts';
import type { ProgressQueue } from './progress.ts';

/** A reader that falls this far behind is dropped, and starts again from a snapshot. */
const MOST_UNREAD_BYTES = 64 << 20;
const SCREEN_DELAY_MS = 100;

interface Stream {
  caller: HubCaller;
  response: ServerResponse;
}

interface MachineStream extends Stream {
  /** The changes that came while its snapshot was read. */
  backlog?: SyncMessage[];
  position: number;
  holdFormat: number;
}

interface Feed {
  machines: Set<MachineStream>;
  /** Resolves to the position that has been sent. Each read waits for the one before it. */
  sent: Promise<number>;
  isDue: boolean;
}

const frame = (message: object): Buffer => Buffer.from(`data: ${JSON.stringify(message)}\n\n`);

function send({ response }: Stream, bytes: Buffer | string): void {
  if (response.writableLength > MOST_UNREAD_BYTES) response.destroy();
  if (response.destroyed) return;
  if (!response.headersSent)
    response.writeHead(200, {
      'content-type': 'text/event-stream',
      'cache-control': 'no-store, no-transform',
      'x-accel-buffering': 'no',
    });
  response.write(bytes);
}

/** `shared` is the frame for a machine that has no order in the message, and can take all its holds. */
function sendChange(stream: MachineStream, message: SyncMessage, shared?: Buffer): void {
  if (stream.backlog) stream.backlog.push(message);
  else if (message.position > stream.position) {
    const orders = message.orders.filter(({ machine }) => machine.id === stream.caller.id);
    if (orders.length + message.holds.length + message.moves.length === 0) return;
    const own = inFormat(message, stream.holdFormat);
    send(stream, shared && orders.length === 0 && own === message ? shared : frame({ ...own, orders }));
  }
}

export class Streams {
  readonly #db: Db;
  readonly #callers: Callers;
  readonly #progress: ProgressQueue;
  readonly #feeds = new Map<string, Feed>();
  readonly #screens = new Set<Stream>();
  readonly #all = new Set<Stream>();
  readonly #counts = new Map<string, number>();
  readonly #changedProjects = new Set<string>();
  readonly #news = new EventEmitter().setMaxListeners(0);
  readonly #heartbeat = setInterval(() => void this.#beat(), HEARTBEAT_MS);

  constructor(db: Db, callers: Callers, progress: ProgressQueue) {
    this.#db = db;
    this.#callers = callers;
    this.#progress = progress;
  }

  get sizes(): { machines: number; screens: number } {
    return { machines: this.#all.size - this.#screens.size, screens: this.#screens.size };
  }

  async openForMachine(
    caller: HubCaller,
    response: ServerResponse,
    asked: RouteParams<'POST /v1/sync'>,
  ): Promise<void> {
    const { project, holdFormat } = asked;
    const feed = this.#feeds.get(project) ?? { machines: new Set(), sent: headOf(this.#db, project), isDue: false };
    const stream: MachineStream = { caller, response, backlog: [], position: 0, holdFormat };
    this.#track(stream, () => {
      feed.machines.delete(stream);
      if (feed.machines.size === 0 && this.#feeds.get(project) === feed) this.#feeds.delete(project);
      const isReplaced = [...feed.machines].some((other) => other.caller.id === caller.id);
      if (!isReplaced) this.#progress.add({ project, machine: caller.id, connected: false }).catch(() => {});
    });
    this.#feeds.set(project, feed);
    feed.machines.add(stream);
    // The feed's position is read before the snapshot's, so no change falls between them.
    await feed.sent;
    const acked = await enrol(this.#db, project, caller.id, { holdFormat });
    const snapshot = await snapshotFor(this.#db, caller.id, asked);
    const { backlog = [] } = stream;
    Object.assign(stream, { backlog: undefined, position: snapshot.position });
    send(stream, frame({ ...inFormat(snapshot, holdFormat), acked, holdFormat: HOLD_FORMAT }));
    for (const message of backlog) sendChange(stream, message);
  }

  openForScreen(caller: HubCaller, response: ServerResponse): void {
    const stream = { caller, response };
    this.#track(stream, () => this.#screens.delete(stream));
    this.#screens.add(stream);
    send(stream, frame({ projects: [] }));
  }

  /** Reads again after each change in the project, until the result is final or the time is up. */
  async readUntil<T>(
    project: string,
    waitMs: number,
    read: () => Promise<T>,
    isFinal: (result: T) => boolean,
  ): Promise<T> {
    const stop = new AbortController();
    const timer = setTimeout(() => stop.abort(), waitMs);
    try {
      for (;;) {
        // It listens before it reads, so no change falls between the two.
        const changed = once(this.#news, `in ${project}`, { signal: stop.signal }).catch(() => {});
        const isLast = waitMs === 0 || stop.signal.aborted;
        const result = await read();
        if (isLast || isFinal(result)) return result;
        await changed;
      }
    } finally {
      clearTimeout(timer);
      stop.abort();
    }
  }

  take(signal: Exclude<Signal, { about: 'outbox' }>): void {
    if (signal.about === 'accounts') {
      this.#callers.forget();
      void this.#dropChanged(this.#all);
      return;
    }
    this.#news.emit(`in ${signal.project}`);
    if (signal.about === 'changes') this.#readChanges(signal.project);
    if (this.#screens.size === 0) return;
    if (this.#changedProjects.size === 0) setTimeout(() => this.#tellScreens(), SCREEN_DELAY_MS);
    this.#changedProjects.add(signal.project);
  }

  /** Each reader connects again, and gets a snapshot. */
  dropAll(): void {
    this.#callers.forget();
    this.#feeds.clear();
    for (const { response } of this.#all) response.destroy();
  }

  close(): void {
    clearInterval(this.#heartbeat);
    this.dropAll();
  }

  #track(stream: Stream, onClose: () => void): void {
    const { caller, response } = stream;
    const count = this.#counts.get(caller.id) ?? 0;
    if (count >= LIMITS.streamsPerCaller)
      throw new Rejection('rate-limited', `${caller.name} has ${count} streams open; close some`);
    if (response.closed) throw new Rejection('bad-request', 'the caller has gone');
    this.#counts.set(caller.id, count + 1);
    this.#all.add(stream);
    response.once('close', () => {
      const left = (this.#counts.get(caller.id) ?? 1) - 1;
      if (left > 0) this.#counts.set(caller.id, left);
      else this.#counts.delete(caller.id);
      this.#all.delete(stream);
      onClose();
    });
  }

  #readChanges(project: string): void {
    const feed = this.#feeds.get(project);
    if (!feed || feed.isDue) return;
    feed.isDue = true;
    feed.sent = feed.sent.then(async (position) => {
      feed.isDue = false;
      const message = await changesSince(this.#db, project, position);
      const shared = frame({ ...message, orders: [] });
      for (const stream of feed.machines) sendChange(stream, message, shared);
      return message.position;
    });
    // A machine that may have missed a change must not go on as if it had them all.
    feed.sent.catch(() => {
      if (this.#feeds.get(project) === feed) this.#feeds.delete(project);
      for (const { response } of feed.machines) response.destroy();
    });
  }

  #tellScreens(): void {
    for (const stream of this.#screens) {
      const projects = [...this.#changedProjects].filter((project) => roleIn(stream.caller.roles, project));
      if (projects.length > 0) send(stream, frame({ projects }));
    }
    this.#changedProjects.clear();
  }

  /** Ends the streams of callers who were revoked or signed out, or whose roles have changed. */
  async #dropChanged(streams: Set<Stream>): Promise<void> {
    for (const { caller, response } of [...streams]) {
      const now = await this.#callers.byHash(caller.tokenHash).catch(() => undefined);
      if (JSON.stringify(now?.roles) !== JSON.stringify(caller.roles)) response.destroy();
    }
  }

  async #beat(): Promise<void> {
    for (const stream of this.#all) if (stream.response.headersSent) send(stream, ':\n\n');
    await this.#dropChanged(this.#screens);
  }
}
