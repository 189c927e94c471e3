// Scripts call `list` and `check` in loops, and loading the option parser would be a third of their own cost.
import { runCheck } from './commands/ci.ts';

/** Runs a line that has no option but `--json`. Undefined for every other line. */
export function shortcut([name, ...rest]: string[]): Promise<void> | undefined {
  const json = rest[0] === '--json';
  const words = rest.slice(json ? 1 : 0);
  if (name === 'list' && words.length === 0) return import('./actions/reading.ts').then(({ list }) => list({ json }));
  return name === 'check' && words[0] === '--' ? runCheck(words.slice(1), { json }) : undefined;
}
