// Whether a running daemon is as new as this install. Two builds can have one version number, so files count too.
import { readFileSync, statSync } from 'node:fs';
import { distFile, VERSION } from '../platform/paths.ts';
import { orElse } from '../platform/system/facts.ts';
import type { DaemonFacts } from './protocol.ts';

/** This install's daemon as it is on disk now. Package managers keep an old modification time, but not a change time. */
export function ownInstall(): DaemonFacts['install'] {
  const file = distFile('daemon.cjs');
  return orElse(undefined, () => ({ file, changedAt: statSync(file).ctimeMs }));
}

/** Installs are ordered by version, then by when they were installed, so two of them never take turns. */
export function isOutdated({ version, install: its }: DaemonFacts): boolean {
  const own = ownInstall();
  if (!own || own.file === its?.file) return false;
  if (!its) return true;
  const order = VERSION.localeCompare(version, 'en', { numeric: true });
  if (order !== 0) return order > 0;
  return own.changedAt > its.changedAt && !orElse(false, () => readFileSync(own.file).equals(readFileSync(its.file)));
}
