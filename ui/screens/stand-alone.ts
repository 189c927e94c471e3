// Runs a screen that has the terminal to itself, with no agent behind it.
import { constants } from 'node:os';
import { exitAs } from '../../platform/exit.ts';
import { type Input, InputDecoder } from '../terminal/keys.ts';
import { Outer } from '../terminal/outer.ts';
import { Page } from './page.ts';

const ENDING_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;

interface Screen {
  take(input: Input): void;
  draw(): void;
  close(): void;
}

/**
 * Returns what the screen that `open` makes passes to `leave`. Ctrl-Z suspends the process. Ctrl-C, a signal or a hang-up
 * ends it by that signal, once the terminal is restored.
 */
export async function standAlone<Result extends string | boolean>(
  open: (page: Page, leave: (result: Result) => void) => Screen,
): Promise<Result> {
  const outer = new Outer();
  const page = new Page(outer);
  let leave: (why: Result | number) => void = () => {};
  const left = new Promise<Result | number>((resolve) => {
    leave = resolve;
  });
  const onSignal = (_name: string, signal?: number): void => leave(signal ?? constants.signals.SIGTERM);
  for (const name of ENDING_SIGNALS) process.on(name, onSignal);
  outer.take();
  const screen = open(page, leave);
  const suspend = async (): Promise<void> => {
    page.close();
    await outer.suspend();
    page.open();
    screen.draw();
  };
  const decoder = new InputDecoder((input) => {
    if (input.kind === 'key' && input.name === 'ctrl-c') leave(constants.signals.SIGINT);
    else if (input.kind === 'key' && input.name === 'ctrl-z') void suspend();
    else screen.take(input);
  });
  outer.onInput = (chunk) => decoder.feed(chunk);
  outer.onResize = () => screen.draw();
  outer.onClosed = () => leave(constants.signals.SIGHUP);

  const why = await left;
  screen.close();
  await outer.flush();
  outer.release();
  for (const name of ENDING_SIGNALS) process.off(name, onSignal);
  return typeof why === 'number' ? exitAs({ signal: why }) : why;
}
