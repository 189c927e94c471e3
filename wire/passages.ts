// All the connections that go through one relay, from the daemon's word that one is coming until both legs have closed.
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Answers, Opened, RelayOps, Route } from '../client/relay-channel.ts';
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
    inform: (interest) => {
      this.verdicts.inform(interest);
      return { places: this.entrances.places, routes: [...this.open].map(([id, { facts }]) => ({ id, ...facts })) };
    },
    cut: (ids) => {
      for (const id of ids) this.open.get(id)?.cut();
      return null;
    },
  };

  private async expect(route: Route): Promise<Opened> {
    const place = await this.entrances.placeFor(route.endpoint);
    const dialling = new AbortController();
    const server = reachServer(route.endpoint, dialling.signal);
    const failure = await Promise.race([server.then(() => undefined, errorCode), sleep(REFUSAL_PATIENCE_MS)]);
    if (failure) return { errno: failure };
    const { ticket, client } = this.entrances.expect();
    void client.then((socket) => this.join(route, socket, server, dialling));
    return { ...place, ticket };
  }

  private async join(
    route: Route,
    client: Socket | undefined,
    coming: Promise<Socket>,
    dialling: AbortController,
  ): Promise<void> {
    if (client) client.once('close', () => dialling.abort());
    else dialling.abort();
    const server = await coming.catch(() => undefined);
    if (!client || !server || client.destroyed || server.destroyed) {
      server?.destroy();
      return client && reset(client);
    }
    const [id, passage] = [++this.lastId, new Passage(route, { client, server }, this.verdicts, this.tls)];
    this.open.set(id, passage);
    const forget = (): void => {
      if (client.destroyed && server.destroyed && this.open.delete(id) && this.open.size === 0) this.onIdle();
    };
    for (const leg of [client, server]) leg.once('close', forget);
    passage.start();
  }
}
