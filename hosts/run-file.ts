// What a launch leaves in the instance's folder for its MCP server, hooks and plugins.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { locate } from '../client/locate.ts';
import { instanceFolder } from '../platform/paths.ts';
import type { Honor, Offer } from '../platform/pure/arms.ts';
import { orElse } from '../platform/system/facts.ts';

/** In the instance's folder, and gone when the run ends. */
export const RUN_FOLDER = 'launch';
/** Names that folder. */
export const RUN_VARIABLE = 'AGENCY_HOLD_RUN';
export const RUN_FILE = 'run.json';
/** An empty file, by which a script knows that the run has the grant. */
export const GRANT_MARK = 'granted';

export interface Run {
  v: 1;
  home: string;
  instance: string;
  host?: string;
  /** The instructions, then the handover. */
  briefing?: string;
  /** For a briefing that is too long for one hook: a file that has it, and where in it the instructions end. */
  long?: { file: string; instructionsEnd: number };
  hostVersion?: string;
  wellness: boolean;
  offer?: Offer;
  honor?: Honor;
}

function readRun(folder: string): Run | undefined {
  return orElse(undefined, () => JSON.parse(readFileSync(join(folder, RUN_FILE), 'utf8')));
}

/** Undefined outside every instance. It only steers the client: the daemon asks the kernel who is calling. */
export function currentRun(): Run | undefined {
  const { home, instance } = locate();
  if (instance !== undefined) {
    return readRun(join(instanceFolder(home, instance), RUN_FOLDER)) ?? { v: 1, home, instance, wellness: false };
  }
  const named = process.env[RUN_VARIABLE];
  return named ? readRun(named) : undefined;
}
