// The inbox as a list that keeps itself up to date, through any restart of the daemon.

import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, connect, disconnection } from '../../client/connection.ts';
import { messageOf } from '../../platform/failure.ts';
import { ItemList, type ListPlan } from './item-list.ts';
import type { Page } from './page.ts';

const RECONNECT_MS = 500;
const AGE_REFRESH_MS = 30_000;

export interface LivePlan extends ListPlan {
  /** Lists only these items, and exits with `cleared` when none of them waits any more, or `unlisted` if none ever did. */
  only?: string[];
}

export class LiveList {
  readonly list: ItemList;
  private readonly page: Page;
  private readonly only?: string[];
  private readonly home: string;
  private readonly ageing: NodeJS.Timeout;
  private client?: Client;
  private hasListed = false;
  private isOver = false;

  /** Opens the page. It takes over `client`, or connects by itself. */
  constructor(page: Page, plan: LivePlan, home: string, client?: Client) {
    this.page = page;
    this.only = plan.only;
    this.home = home;
    this.client = client;
    this.list = new ItemList(page, plan, {
      request: (op, params) => this.client?.request(op, params) ?? Promise.reject(disconnection()),
    });
    page.open();
    this.ageing = setInterval(() => this.list.draw(), AGE_REFRESH_MS);
    void this.watch();
  }

  close(): void {
    this.isOver = true;
    this.client?.close();
    clearInterval(this.ageing);
    this.list.close();
    this.page.close();
  }

  private async load(client: Client): Promise<void> {
    const all = await client.request('inbox', {});
    if (this.isOver) return;
    const items = all.filter(({ id }) => this.only?.includes(id) ?? true);
    if (this.only && items.length === 0) this.list.onExit(this.hasListed ? 'cleared' : 'unlisted');
    else this.list.update(items);
    this.hasListed = true;
  }

  private async watch(): Promise<void> {
    while (!this.isOver) {
      try {
        if (!this.client || this.client.socket.destroyed) {
          this.list.draw();
          this.client = await connect({ home: this.home });
          this.list.tell('');
        }
        if (this.isOver) break;
        const { client } = this;
        client.onEvent = () => void this.load(client).catch(() => client.close());
        await client.request('watch', {});
        await this.load(client);
        await client.closed;
        this.list.tell('The daemon went away; starting it again.');
      } catch (error) {
        this.client?.close();
        this.list.tell(messageOf(error));
      }
      await sleep(RECONNECT_MS, undefined, { ref: !this.isOver });
    }
    this.client?.close();
  }
}
