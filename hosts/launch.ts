// Turns the command that a user typed into the one that runs, with this product's tools, hook and instructions added.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { instanceFolder } from '../daemon/paths.ts';
import { readInstructions } from './instructions.ts';
import { RUN_FILE, RUN_VARIABLE, type Run } from './run-file.ts';

export { detectHost } from './detect.ts';
export { checkLaunch } from './ways-out.ts';

export interface LaunchPlan {
  host: string | undefined;
  argv: string[];
  path: string;
  env: Record<string, string>;
  cwd: string;
  home: string;
  instance: string;
  enforce: 'gate' | 'text';
  instructionsFile?: string;
  handover?: string;
  wellness: boolean;
}

export interface PreparedLaunch {
  argv: string[];
  path: string;
  env: Record<string, string>;
  /** What the host was given, a short phrase each. */
  enforced: string[];
  warnings: string[];
  cleanup(): void;
}

export async function prepareLaunch(plan: LaunchPlan): Promise<PreparedLaunch> {
  const { home, instance, host, handover, wellness } = plan;
  const instructions = readInstructions(plan.instructionsFile, plan.cwd);
  const folder = instanceFolder(home, instance);
  const written: string[] = [];
  const write = (name: string, content: string): string => {
    const file = join(folder, name);
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeFileSync(file, content, { mode: 0o600 });
    written.push(file);
    return file;
  };
  const cleanup = (): void => {
    for (const file of written) rmSync(file, { force: true });
  };

  const run: Run = {
    v: 1,
    home,
    instance,
    host,
    briefing: [instructions, handover].filter(Boolean).join('\n\n'),
    wellness,
  };
  const { AGENCY_HOLD_HANDOVER: _earlier, ...env } = plan.env;
  env[RUN_VARIABLE] = write(RUN_FILE, JSON.stringify(run));
  if (handover) env.AGENCY_HOLD_HANDOVER = write('handover.txt', `${handover}\n`);
  return { argv: plan.argv, path: plan.path, env, enforced: [], warnings: [], cleanup };
}
