// Node cannot exec, so this process stays as the shell's parent and is as little in the way as it can be.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { constants } from 'node:os';
import { exitAs, RELAYED_SIGNALS } from '../../platform/exit.ts';
import { inheritedStdio } from '../../shim/descriptors.ts';
import { ownsTerminal } from '../../ui/terminal/foreground.ts';

/** A terminal sends these to the whole foreground group, so the shell has them already. */
const FROM_KEYBOARD: NodeJS.Signals[] = ['SIGINT', 'SIGQUIT'];

export async function runAsParent([program = '', ...args]: string[]): Promise<never> {
  for (const name of RELAYED_SIGNALS) {
    process.on(name, () => (FROM_KEYBOARD.includes(name) && ownsTerminal()) || child.kill(name));
  }
  const child = spawn(program, args, { stdio: inheritedStdio() });
  const [code, signal] = (await once(child, 'exit')) as [number | null, NodeJS.Signals | null];
  exitAs(signal ? { signal: constants.signals[signal] } : { code: code ?? 0 });
}
