import { constants } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Client, connect } from '../../client/connection.ts';
import type { InboxItem } from '../../client/views.ts';
import { exitAs } from '../../platform/exit.ts';
import { messageOf } from '../../platform/failure.ts';
import { InputDecoder } from '../terminal/keys.ts';
import { Outer } from '../terminal/outer.ts';
import { ItemList, type ListPlan } from './item-list.ts';
import { Page } from './page.ts';

const RECONNECT_MS = 500;
const AGE_REFRESH_MS = 30_000;
const ENDING_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;

export interface BrowsePlan extends ListPlan {
  /** Lists only these items, and ends with `cleared` when none of them waits any more, or `unlisted` if none ever did. */
  only?: string[];
}

/** Feeds the list through any restart of the daemon, until `isOver`. */
async function watch(
  session: { client: Client; isOver: boolean },
  show: (items: InboxItem[]) => void,
  tell: (message: string) => void,
): Promise<void> {
  const load = (): Promise<void> => session.client.request('inbox', {}).then(show);
  while (!session.isOver) {
    try {
      if (session.client.socket.destroyed) {
        session.client = await connect();
        tell('');
      }
      if (session.isOver) break;
      session.client.onEvent = () => void load().catch(() => session.client.close());
      await session.client.request('watch', {});
      await load();
      await session.client.closed;
      tell('The daemon went away; starting it again.');
    } catch (error) {
      session.client.close();
      tell(messageOf(error));
    }
    await sleep(RECONNECT_MS, undefined, { ref: !session.isOver });
  }
  session.client.close();
}

/** Gives the terminal to a live list. Returns the key that left it, or what `only` says. */
export async function browse(plan: BrowsePlan): Promise<string> {
  const session = { client: await connect(), isOver: false };
  const outer = new Outer();
  const page = new Page(outer);
  const list = new ItemList(page, plan, { request: (op, params) => session.client.request(op, params) });
  let leave: (why: string | number) => void = () => {};
  const left = new Promise<string | number>((resolve) => {
    leave = resolve;
  });
  const suspend = async (): Promise<void> => {
    page.close();
    await outer.suspend();
    page.open();
    list.draw();
  };
  const decoder = new InputDecoder((input) => {
    if (input.kind === 'key' && input.name === 'ctrl-c') leave(constants.signals.SIGINT);
    else if (input.kind === 'key' && input.name === 'ctrl-z') void suspend();
    else list.take(input);
  });
  const onSignal = (_name: string, signal?: number): void => leave(signal ?? constants.signals.SIGTERM);
  for (const name of ENDING_SIGNALS) process.on(name, onSignal);
  list.onExit = leave;
  outer.onInput = (chunk) => decoder.feed(chunk);
  outer.onResize = () => list.draw();
  outer.onClosed = () => leave(constants.signals.SIGHUP);
  outer.take();
  page.open();
  const ageing = setInterval(() => list.draw(), AGE_REFRESH_MS);
  let hasListed = false;
  const show = (all: InboxItem[]): void => {
    const items = all.filter(({ id }) => plan.only?.includes(id) ?? true);
    if (plan.only && items.length === 0) leave(hasListed ? 'cleared' : 'unlisted');
    else if (!session.isOver) list.update(items);
    hasListed = true;
  };
  void watch(session, show, (message) => list.tell(message));

  const why = await left;
  session.isOver = true;
  session.client.close();
  clearInterval(ageing);
  list.close();
  page.close();
  await outer.flush();
  outer.release();
  for (const name of ENDING_SIGNALS) process.off(name, onSignal);
  return typeof why === 'number' ? exitAs({ signal: why }) : why;
}
