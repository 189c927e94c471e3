import { constants } from 'node:os';
import { connect } from '../../client/connection.ts';
import { exitAs } from '../../platform/exit.ts';
import { InputDecoder } from '../terminal/keys.ts';
import { Outer } from '../terminal/outer.ts';
import { LiveList, type LivePlan } from './live-list.ts';
import { Page } from './page.ts';

const ENDING_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;

/** Gives the terminal to a live list. Returns the key that left it, or what `only` says. */
export async function browse(plan: LivePlan): Promise<string> {
  const client = await connect();
  const outer = new Outer();
  const page = new Page(outer);
  let leave: (why: string | number) => void = () => {};
  const left = new Promise<string | number>((resolve) => {
    leave = resolve;
  });
  const onSignal = (_name: string, signal?: number): void => leave(signal ?? constants.signals.SIGTERM);
  for (const name of ENDING_SIGNALS) process.on(name, onSignal);
  outer.take();
  const live = new LiveList(page, plan, client.home, client);
  const { list } = live;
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
  list.onExit = leave;
  outer.onInput = (chunk) => decoder.feed(chunk);
  outer.onResize = () => list.draw();
  outer.onClosed = () => leave(constants.signals.SIGHUP);

  const why = await left;
  live.close();
  await outer.flush();
  outer.release();
  for (const name of ENDING_SIGNALS) process.off(name, onSignal);
  return typeof why === 'number' ? exitAs({ signal: why }) : why;
}
