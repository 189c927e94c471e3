import { readFileSync } from 'node:fs';
import { constants } from 'node:os';
import { signalName } from '../platform/signal-name.ts';
import type { Agent, Ending } from './agent.ts';

const ENDING: NodeJS.Signals[] = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'];
const RELAYED: NodeJS.Signals[] = [...ENDING, 'SIGUSR1', 'SIGUSR2', 'SIGALRM'];
const DUMPS_CORE = /^SIG(QUIT|ILL|TRAP|ABRT|BUS|FPE|SEGV|XCPU|XFSZ|SYS)$/;

/** Passes signals on. A frozen agent cannot act on one that asks it to end, so `endFrozen` does. */
export function relaySignals(
  agent: Agent,
  isFrozen: () => boolean,
  endFrozen: (signal: number) => void,
  except: NodeJS.Signals[],
): void {
  for (const name of RELAYED.filter((each) => !except.includes(each))) {
    process.on(name, () => {
      if (ENDING.includes(name) && isFrozen()) endFrozen(constants.signals[name]);
      else agent.signal(constants.signals[name]);
    });
  }
}

/** Once the agent is gone, a signal ends the shim as it would any program. */
export function stopRelaying(): void {
  for (const name of ENDING) process.removeAllListeners(name);
}

function coresAreOff(): boolean {
  return process.platform !== 'linux' || /^Max core file size +0 /m.test(readFileSync('/proc/self/limits', 'latin1'));
}

/** Ends this process the way that the agent ended. */
export function exitAs({ code, signal }: Ending): never {
  if (signal === undefined) process.exit(code ?? 0);
  const name = signalName(signal);
  // The shim's core file would replace the agent's.
  if (!DUMPS_CORE.test(name) || coresAreOff()) {
    // Removing the last listener restores the default action, also where Node began with another.
    if (name !== 'SIGKILL') process.on(name, () => {}).removeAllListeners(name);
    process.kill(process.pid, signal);
  }
  process.exit(128 + signal);
}
