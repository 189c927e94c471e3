import { signalName } from './signal-name.ts';
import { system } from './system.ts';

/** The signals that a supervisor passes on to its child. */
export const RELAYED_SIGNALS: NodeJS.Signals[] = [
  'SIGHUP',
  'SIGINT',
  'SIGQUIT',
  'SIGTERM',
  'SIGUSR1',
  'SIGUSR2',
  'SIGALRM',
];
const DUMPS_CORE = /^SIG(QUIT|ILL|TRAP|ABRT|BUS|FPE|SEGV|XCPU|XFSZ|SYS)$/;

/** Ends this process the way that its child ended. */
export function exitAs({ code, signal }: { code?: number; signal?: number }): never {
  if (signal === undefined) process.exit(code ?? 0);
  const name = signalName(signal);
  if (!DUMPS_CORE.test(name) || !system.coreCouldReplaceChilds()) {
    // Removing the last listener restores the default action, also where Node began with another.
    if (name !== 'SIGKILL') process.on(name, () => {}).removeAllListeners(name);
    process.kill(process.pid, signal);
  }
  process.exit(128 + signal);
}
