// Scripts call these in loops, and loading the option parser would be a third of their own cost.

/**
 * Runs `run -- COMMAND`, and with or without `--json` first, `list`, `check -- TEXT` and `check --file SCRIPT`.
 * Undefined for other lines.
 */
export function shortcut([name, ...rest]: string[]): Promise<void> | undefined {
  if (name === 'run' && rest[0] === '--')
    return import('../shim/run.ts').then(({ run }) => run(rest.slice(1), { transcript: true }));
  const json = rest[0] === '--json';
  const words = rest.slice(json ? 1 : 0);
  if (name === 'list' && words.length === 0) return import('./commands/holds.ts').then(({ list }) => list({ json }));
  if (name !== 'check') return undefined;
  const [flag, ...operands] = words;
  const isFile = flag === '--file' && operands.length === 1;
  if (!isFile && flag !== '--') return undefined;
  const options = { json, file: isFile ? operands : [] };
  return import('./commands/check.ts').then(({ check }) => check(isFile ? [] : operands, options));
}
