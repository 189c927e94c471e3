// What a launch leaves for the MCP server, the hooks and the plugins of its instance.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { locate } from '../daemon/locate.ts';
import { instanceFolder } from '../daemon/paths.ts';

/** Names the file, for a process that has no gate above it. */
export const RUN_VARIABLE = 'AGENCY_HOLD_RUN';
export const RUN_FILE = 'run.json';

export interface Run {
  v: 1;
  home: string;
  instance: string;
  host?: string;
  instructions?: string;
  handover?: string;
  wellness: boolean;
}

function readRun(file: string): Run | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    return undefined;
  }
}

/** Undefined outside every instance. It only steers the client: the daemon asks the kernel who is calling. */
export function currentRun(): Run | undefined {
  const { home, instance } = locate();
  if (instance === undefined) {
    const named = process.env[RUN_VARIABLE];
    return named ? readRun(named) : undefined;
  }
  return readRun(join(instanceFolder(home, instance), RUN_FILE)) ?? { v: 1, home, instance, wellness: false };
}
