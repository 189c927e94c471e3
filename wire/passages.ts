// All the connections that go through one relay, from the daemon's word that one is coming until both legs have closed.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Answers, Opened, RelayOps, RelayRoute } from '../client/relay-channel.ts';
import { errorCode } from '../platform/failure.ts';
import { Entrances } from './entrances.ts';
import { Passage } from './passage.ts';
import { reachServer } from './servers.ts';
import type { Tls } from './tls/index.ts';
import type { Verdicts } from './verdicts.ts';

/** The caller waits inside `connect` for this long at most, even if its socket does not block. */
const REFUSAL_PATIENCE_MS = 200;

export class Passages {
  private readonly all = new Map<number, Passage>();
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
      const routes = newHolds.length > 0 ? [...this.all].map(([id, { facts }]) => ({ id, ...facts })) : [];
      return { newHolds, routes, places: this.entrances.places };
    },
    cut: (ids) => {
      for (const id of ids) this.all.get(id)?.cut();
      this.holdIds.dealtWith = new Set(this.holdIds.latest);
      return null;
    },
  };

  /** Resolves when the connections that are open now have closed. */
  drained(): Promise<unknown> {
    return Promise.all([...this.all.values()].map(({ closed }) => closed));
  }

  private async expect(route: RelayRoute): Promise<Opened> {
    const [id, passage] = [++this.lastId, new Passage(route, this.verdicts, this.tls)];
    this.all.set(id, passage);
    let over: Promise<unknown> = Promise.resolve();
    try {
      const place = await this.entrances.placeFor(route.endpoint);
      const server = reachServer(route.endpoint, passage.dialling.signal);
      const errno = await Promise.race([server.then(() => undefined, errorCode), sleep(REFUSAL_PATIENCE_MS)]);
      if (errno) return { errno };
      const { ticket, client } = this.entrances.expect();
      over = client.then((socket) => passage.join(socket, server));
      return { ...place, ticket };
    } finally {
      void over.then(() => this.all.delete(id));
    }
  }
}
