// Turns the command that a user typed into the one that runs, with this product's tools, hook and instructions added.
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { instanceFolder } from '../platform/paths.ts';
import { HOOK } from './adapter.ts';
import { startsNoAgent } from './arguments.ts';
import { assignmentsIn, isHostName, splitAtProgram, withAssignments } from './detect.ts';
import { HOOK_SCRIPT, hookScript } from './hook-script.ts';
import { readInstructions } from './instructions.ts';
import { RUN_FILE, RUN_FOLDER, RUN_VARIABLE, type Run } from './run-file.ts';
import { paragraphs } from './session.ts';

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
  /** That file's text, where it has been read already: a pipe gives it only once. */
  instructions?: string;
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

/** Their sandboxes keep the stand-ins of `--enforce text` from the daemon. */
const SANDBOXED = ['codex', 'claude'];

export async function prepareLaunch(plan: LaunchPlan): Promise<PreparedLaunch> {
  const { home, instance, host, handover, wellness, cwd } = plan;
  const briefing = paragraphs(plan.instructions ?? readInstructions(plan.instructionsFile, cwd), handover);
  const folder = join(instanceFolder(home, instance), RUN_FOLDER);
  const write = (name: string, content: string): string => {
    const file = join(folder, name);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, content, { mode: 0o600 });
    return file;
  };
  const cleanup = (): void => rmSync(folder, { recursive: true, force: true });

  const run: Run = { v: 1, home, instance, host, briefing, wellness };
  const { AGENCY_HOLD_HANDOVER: _earlier, AGENCY_HOLD_HOOKED: _hooked, ...env } = plan.env;
  env[RUN_VARIABLE] = dirname(write(RUN_FILE, JSON.stringify(run)));
  if (handover) env.AGENCY_HOLD_HANDOVER = write('handover.txt', `${handover}\n`);
  const unchanged = { argv: plan.argv, path: plan.path, env, enforced: [], warnings: [], cleanup };
  if (!isHostName(host)) return unchanged;

  const { program, args } = splitAtProgram(plan.argv);
  if (startsNoAgent(host, args)) return unchanged;
  const { ADAPTERS } = await import('./adapters.ts');
  write(HOOK_SCRIPT, hookScript(run, plan.enforce));
  try {
    const adapted = ADAPTERS[host]({
      args,
      env: { ...env, ...assignmentsIn(program) },
      cwd,
      briefing,
      write,
    });
    if (plan.enforce === 'text' && SANDBOXED.includes(host) && adapted.enforced.includes(HOOK)) {
      env.AGENCY_HOLD_HOOKED = '1';
      adapted.warnings.push(
        `inside ${host}'s sandbox only the hook judges a line; what the line then starts is not checked`,
      );
    }
    const argv = [...withAssignments(program, adapted.env), ...adapted.args];
    return {
      ...unchanged,
      argv,
      env: { ...env, ...adapted.env },
      enforced: adapted.enforced,
      warnings: adapted.warnings,
    };
  } catch (error) {
    cleanup();
    throw error;
  }
}
