// Runs a screen that has the terminal to itself, with no agent behind it.
import { constants } from 'node:os';
import { exitAs } from '../../platform/exit.ts';
import { InputDecoder, isKey } from '../terminal/keys.ts';
import { Outer } from '../terminal/outer.ts';
import type { Screen } from './screen.ts';

const ENDING_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;

/**
 * Returns what the screen that `open` makes passes to `leave`. Ctrl-Z suspends the process. Ctrl-C, a signal or a hang-up
 * ends it by that signal, once the terminal is restored.
 */
export async function standAlone<Result extends string | boolean>(
  open: (outer: Outer, leave: (result: Result) => void) => Omit<Screen, 'tell'>,
): Promise<Result> {
  const outer = new Outer();
  let leave: (why: Result | number) => void = () => {};
  const left = new Promise<Result | number>((resolve) => {
    leave = resolve;
  });
  const onSignal = (_name: string, signal?: number): void => leave(signal ?? constants.signals.SIGTERM);
  for (const name of ENDING_SIGNALS) process.on(name, onSignal);
  outer.take();
  const screen = open(outer, leave);
  const suspend = async (): Promise<void> => {
    screen.page.close();
    await outer.suspend();
    screen.page.open();
    screen.draw();
  };
  const decoder = new InputDecoder((input) => {
    if (isKey(input, 'ctrl-c')) leave(constants.signals.SIGINT);
    else if (isKey(input, 'ctrl-z')) void suspend();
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
