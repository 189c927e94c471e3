// Turns the command that a user typed into the one that runs, with this product's tools, hook and instructions added.

import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type HoldView, heldTools } from '../client/views.ts';
import { holdTitle } from '../model/phrases.ts';
import { EXIT, Failure } from '../platform/failure.ts';
import { instanceFolder } from '../platform/paths.ts';
import { plainLine } from '../platform/plain-text.ts';
import { isWithin } from '../platform/pure/paths.ts';
import { shortId } from '../platform/short-id.ts';
import { paragraphs } from './agent-link.ts';
import { readArguments } from './arguments.ts';
import { LONGEST_CONTEXT } from './claude/briefing.ts';
import { assignmentsIn, splitAtProgram, startsNoAgent, withAssignments } from './detect.ts';
import { laterErrandsOf } from './errands.ts';
import { HOOK_SCRIPT, hookScript } from './hook-script.ts';
import { ADDITIONS, type Addition, type Gap, refuseLaunch } from './host.ts';
import { INSTRUCTIONS } from './instructions.ts';
import { hostNamed } from './known-hosts.ts';
import { GRANT_MARK, RUN_FILE, RUN_FOLDER, RUN_VARIABLE, type Run } from './run-file.ts';
import { untestedMajor } from './version.ts';

export interface LaunchPlan extends Omit<Run, 'v' | 'briefing' | 'long'> {
  argv: string[];
  path: string;
  env: Record<string, string>;
  cwd: string;
  /** Whether the kernel gate supervises the agent. Otherwise stand-ins on its PATH do. */
  hasGate: boolean;
  instructions?: string;
  handover?: string;
  /** The open holds that bind this run. */
  holds?: HoldView[];
  /** The caller judges each tool call itself. */
  asksAboutTools?: boolean;
}

export interface PreparedLaunch {
  argv: string[];
  path: string;
  env: Record<string, string>;
  /** What the host was given, a short phrase each. */
  enforced: string[];
  /** The same, by name. */
  parts: Addition[];
  /** The instructions, then the handover or the open holds. */
  briefing: string;
  warnings: string[];
  cleanup(): void;
}

/** Throws for an option or subcommand that would leave the work unsupervised while the launch looked supervised. */
export function checkLaunch(name: string, argv: string[]): void {
  const host = hostNamed(name);
  if (!host) return;
  const { options, operands } = readArguments(host.syntax, splitAtProgram(argv).args);
  const [first = '', second] = operands.map(({ word }) => word);
  const given = options
    .filter(({ value }) => value !== 'false')
    .flatMap(({ name, value }) => [name, `${name} ${value}`]);
  for (const wayOut of [...given, first, `${first} ${second}`]) {
    const effect = Object.hasOwn(host.waysOut, wayOut) && host.waysOut[wayOut];
    if (effect) refuseLaunch(`\`${name} ${wayOut}\``, effect, 'leave it out, or run it without agency-hold');
  }
}

const HOLDS_TOLD = 1000;
/** Only the latest holds come with their reasons. A refusal gives any hold's. */
const REASONS_TOLD = 40;

/** Whether the hold is of a project below the folder, and so binds only what is done there. */
function isBelow({ project, everywhere }: HoldView, cwd: string): boolean {
  return !everywhere && project !== cwd && isWithin(project, cwd);
}

/** A handover has them already. */
function standingHolds(holds: HoldView[], cwd: string): string | undefined {
  if (holds.length === 0) return undefined;
  const line = (text: string): string => plainLine(text.slice(0, 200));
  const told = holds.slice(-HOLDS_TOLD).map((hold, at, { length }) => {
    const reason = hold.reason && length - at <= REASONS_TOLD ? ` (${line(hold.reason)})` : '';
    const place = isBelow(hold, cwd) ? `, in ${line(hold.project)}` : '';
    return `- ${shortId(hold.id)} ${line(holdTitle(hold))}${place}${reason}`;
  });
  const more = holds.length > told.length ? ['`agency-hold list` has the rest.'] : [];
  return ['Open holds, which only a person can release:', ...told, ...more].join('\n');
}

/** Only the hook sees a tool call, so a host that will have none does not start while a tool is held. */
function requireHook(tools: string, gaps: Gap[]): void {
  const gap = gaps.find(({ lacks }) => lacks.includes('hook'));
  if (!gap || !tools) return;
  throw new Failure(
    `not started: a tool is held (${tools}), and ${gap.cause}; ${gap.fix}, or release the hold`,
    EXIT.refused,
  );
}

export async function prepareLaunch(plan: LaunchPlan): Promise<PreparedLaunch> {
  const { home, instance, handover, wellness, cwd, holds = [], offer = 'tools', honor } = plan;
  const withoutTools = offer !== 'tools';
  const tools = plainLine(heldTools(holds.filter((hold) => !isBelow(hold, cwd))));
  const host = hostNamed(plan.host);
  const { instructions = INSTRUCTIONS, hostVersion } = plan;
  const briefing = paragraphs(instructions, handover ?? (withoutTools ? undefined : standingHolds(holds, cwd)));
  const folder = join(instanceFolder(home, instance), RUN_FOLDER);
  const write = (name: string, content: string): string => {
    const file = join(folder, name);
    mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    writeFileSync(file, content, { mode: 0o600 });
    return file;
  };
  const cleanup = (): void => rmSync(folder, { recursive: true, force: true });

  const long =
    briefing.length > LONGEST_CONTEXT
      ? { file: write('briefing.txt', briefing), instructionsEnd: instructions.length }
      : undefined;
  const run: Run = { v: 1, home, instance, host: plan.host, hostVersion, briefing, long, wellness, offer, honor };
  const { AGENCY_HOLD_HANDOVER: _earlier, AGENCY_HOLD_HOOKED: _hooked, ...env } = plan.env;
  env[RUN_VARIABLE] = dirname(write(RUN_FILE, JSON.stringify(run)));
  if (wellness) write(GRANT_MARK, '');
  if (handover) env.AGENCY_HOLD_HANDOVER = write('handover.txt', `${handover}\n`);
  const unchanged = { argv: plan.argv, path: plan.path, env, enforced: [], parts: [], briefing, warnings: [], cleanup };
  if (!host) {
    const warning = `this program has no hook that we know, so a hold on a tool (${tools}) binds it only if it calls \`agency-hold hook\``;
    return { ...unchanged, warnings: tools && !plan.asksAboutTools ? [warning] : [] };
  }

  const { program, args } = splitAtProgram(plan.argv);
  const read = readArguments(host.syntax, args);
  const isLaterErrand = laterErrandsOf(host, hostVersion).some((verb) => verb === read.operands[0]?.word);
  if (isLaterErrand || startsNoAgent(host, args)) return unchanged;
  write(HOOK_SCRIPT, hookScript(run, plan.hasGate));
  try {
    const hostEnv = { ...env, ...assignmentsIn(program) };
    const kit = { args, read, env: hostEnv, cwd, briefing, long, hostVersion, withoutTools, write };
    const { args: adapted, env: added = {}, gaps = [] } = (await host.load()).adapt(kit);
    requireHook(tools, gaps);
    const offered = (Object.keys(ADDITIONS) as Addition[]).filter(
      (part) => !(part === 'tools' && withoutTools) && !(part === 'instructions' && offer === 'none'),
    );
    const given = offered.filter((part) => !gaps.some(({ lacks }) => lacks.includes(part)));
    const warnings = gaps
      .filter(({ lacks }) => lacks.length === 0 || lacks.some((part) => offered.includes(part)))
      .map(({ cause, fix }) => `${cause}; ${fix}`);
    if (!plan.hasGate && host.hasSandbox && given.includes('hook')) {
      env.AGENCY_HOLD_HOOKED = '1';
      warnings.push(
        `inside ${host.name}'s sandbox only the hook judges a line; what the line then starts is not checked`,
      );
    }
    const argv = [...withAssignments(program, added), ...adapted];
    const untested = untestedMajor(host, hostVersion);
    if (untested) warnings.unshift(`${untested.cause}; ${untested.fix}`);
    const enforced = untested ? [] : given.map((part) => ADDITIONS[part]);
    if (hostVersion === undefined && enforced.length > 0) enforced.push('all unconfirmed, as its version is unknown');
    return { ...unchanged, argv, env: { ...env, ...added }, enforced, parts: given, warnings };
  } catch (error) {
    cleanup();
    throw error;
  }
}
