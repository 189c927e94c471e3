// All the connections that go through one relay, from the daemon's word that one is coming until both legs have closed.
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Answers, Opened, OpenRoute, RelayOps, Route } from '../client/relay-channel.ts';
import { errorCode } from '../platform/failure.ts';
import { Entrances } from './entrances.ts';
import { reset } from './legs.ts';
import { Passage } from './passage.ts';
import { reachServer } from './servers.ts';
import type { Tls } from './tls/index.ts';
import type { Verdicts } from './verdicts.ts';

/** The caller waits inside `connect` for this long at most, even if its socket does not block. */
const REFUSAL_PATIENCE_MS = 200;

export class Passages {
  onIdle: () => void = () => {};
  readonly open = new Map<number, Passage>();
  /** Those whose client or server has yet to connect. */
  private readonly coming = new Map<number, { route: Route; dialling: AbortController }>();
  private holdIds = { latest: [] as string[], dealtWith: new Set<string>() };
  private readonly entrances = new Entrances();
  private readonly verdicts: Verdicts;
  private readonly tls: Tls;
  private lastId = 0;

  constructor(verdicts: Verdicts, tls: Tls) {
    this.verdicts = verdicts;
    this.tls = tls;
  }

  readonly answers: Answers<RelayOps> = {
    open: (route) => this.expect(route),
    inform: ({ interest, ids }) => {
      this.verdicts.inform(interest);
      this.holdIds.latest = ids;
      const newHolds = ids.filter((id) => !this.holdIds.dealtWith.has(id));
      return { newHolds, routes: newHolds.length > 0 ? this.routes() : [], places: this.entrances.places };
    },
    cut: (ids) => {
      for (const id of ids) {
        this.coming.get(id)?.dialling.abort();
        this.open.get(id)?.cut();
      }
      this.holdIds.dealtWith = new Set(this.holdIds.latest);
      return null;
    },
  };

  private routes(): OpenRoute[] {
    return [
      ...[...this.coming].map(([id, { route }]) => ({ id, ...route, named: [] })),
      ...[...this.open].map(([id, { facts }]) => ({ id, ...facts })),
    ];
  }

  private async expect(route: Route): Promise<Opened> {
    const [id, dialling] = [++this.lastId, new AbortController()];
    this.coming.set(id, { route, dialling });
    try {
      const place = await this.entrances.placeFor(route.endpoint);
      const server = reachServer(route.endpoint, dialling.signal);
      const errno = await Promise.race([server.then(() => undefined, errorCode), sleep(REFUSAL_PATIENCE_MS)]);
      if (errno) {
        this.coming.delete(id);
        return { errno };
      }
      const { ticket, client } = this.entrances.expect();
      void client.then((socket) => this.join(id, route, socket, server, dialling));
      return { ...place, ticket };
    } catch (error) {
      this.coming.delete(id);
      throw error;
    }
  }

  private async join(
    id: number,
    route: Route,
    client: Socket | undefined,
    reaching: Promise<Socket>,
    dialling: AbortController,
  ): Promise<void> {
    const giveUp = (): void => dialling.abort();
    if (client) client.once('close', giveUp);
    else giveUp();
    const server = await reaching.catch(() => undefined);
    client?.off('close', giveUp);
    this.coming.delete(id);
    if (!client || !server || dialling.signal.aborted || client.destroyed || server.destroyed) {
      server?.destroy();
      return client && reset(client);
    }
    const passage = new Passage(route, { client, server }, this.verdicts, this.tls);
    this.open.set(id, passage);
    const forget = (): void => {
      if (client.destroyed && server.destroyed && this.open.delete(id) && this.open.size === 0) this.onIdle();
    };
    for (const leg of [client, server]) leg.once('close', forget);
    passage.start();
  }
}
