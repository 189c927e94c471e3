// The inbox as a list that keeps itself up to date, through any restart of the daemon.

import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, connect, disconnection } from '../../client/connection.ts';
import { messageOf } from '../../platform/failure.ts';
import type { Outer } from '../terminal/outer.ts';
import { ItemList, type ListPlan } from './item-list.ts';

const RECONNECT_MS = 500;
const AGE_REFRESH_MS = 30_000;

export class LiveList extends ItemList {
  protected readonly daemon: Pick<Client, 'request'> = {
    request: (op, params) => this.client?.request(op, params) ?? Promise.reject(disconnection()),
  };
  private readonly ageing = setInterval(() => this.draw(), AGE_REFRESH_MS);
  private client?: Client;
  private isOver = false;

  /** Opens the page. It takes over `client`, or connects by itself. */
  constructor(outer: Outer, plan: ListPlan, onExit: (key: string) => void, home: string, client?: Client) {
    super(outer, plan, onExit);
    this.client = client;
    this.page.open();
    void this.watch(home);
  }

  override close(): void {
    this.isOver = true;
    this.client?.close();
    clearInterval(this.ageing);
    super.close();
  }

  private async load(client: Client): Promise<void> {
    const all = await client.request('inbox', {});
    if (this.isOver) return;
    const { only } = this.plan;
    const items = all.filter(({ id }) => only?.includes(id) ?? true);
    if (only && items.length === 0) this.onExit(this.hasListed ? 'cleared' : 'unlisted');
    else this.update(items);
  }

  private async watch(home: string): Promise<void> {
    while (!this.isOver) {
      try {
        if (!this.client || this.client.socket.destroyed) {
          this.draw();
          this.client = await connect({ home });
          this.tell('');
        }
        if (this.isOver) break;
        const { client } = this;
        client.onEvent = () => void this.load(client).catch(() => client.close());
        await client.request('watch', {});
        await this.load(client);
        await client.closed;
        this.tell('The daemon went away; starting it again.');
      } catch (error) {
        this.client?.close();
        this.tell(messageOf(error));
      }
      await sleep(RECONNECT_MS, undefined, { ref: !this.isOver });
    }
    this.client?.close();
  }
}
