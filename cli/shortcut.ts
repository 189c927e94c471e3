// Scripts call `list` and `check` in loops, and loading the option parser would be a third of their own cost.
import { runCheck } from './commands/ci.ts';

/** Runs `list`, `check -- TEXT` and `check --file SCRIPT`, with or without `--json` first. Undefined for other lines. */
export function shortcut([name, ...rest]: string[]): Promise<void> | undefined {
  const json = rest[0] === '--json';
  const words = rest.slice(json ? 1 : 0);
  if (name === 'list' && words.length === 0) return import('./actions/reading.ts').then(({ list }) => list({ json }));
  if (name !== 'check') return undefined;
  const [flag, ...operands] = words;
  if (flag === '--file' && operands.length === 1) return runCheck([], { json, file: operands });
  return flag === '--' ? runCheck(operands, { json }) : undefined;
}
