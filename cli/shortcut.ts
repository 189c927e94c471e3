// Scripts call `list` and `check` in loops, and loading the option parser would be a third of their own cost.

/** Runs `list`, `check -- TEXT` and `check --file SCRIPT`, with or without `--json` first. Undefined for other lines. */
export function shortcut([name, ...rest]: string[]): Promise<void> | undefined {
  const json = rest[0] === '--json';
  const words = rest.slice(json ? 1 : 0);
  if (name === 'list' && words.length === 0) return import('./commands/holds.ts').then(({ list }) => list({ json }));
  if (name !== 'check') return undefined;
  const [flag, ...operands] = words;
  const isFile = flag === '--file' && operands.length === 1;
  if (!isFile && flag !== '--') return undefined;
  return import('./commands/check.ts').then(({ runCheck }) =>
    isFile ? runCheck([], { json, file: operands }) : runCheck(operands, { json }),
  );
}
