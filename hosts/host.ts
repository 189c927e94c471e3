// What this product knows of one agent host. Each folder beside this file describes one, and known-hosts.ts lists them.
import { EXIT, Failure } from '../platform/failure.ts';
import type { Continued, HostHabits, ToolCall } from '../policy/callers/host-profile.ts';
import type { Arguments, Syntax } from './arguments.ts';
import type { Payload } from './common/tool-calls.ts';
import type { Finding } from './doctor/check.ts';
import type { Run } from './run-file.ts';
import type { Env } from './settings.ts';

export interface PackageVersion {
  package: string;
  version: string;
}

/** Where a host differs from the usual, which profiles.ts has. Its housekeeping is added to that of all hosts. */
export interface Habits extends Partial<Omit<HostHabits, 'readToolCall'>> {
  stateFolders: HostHabits['stateFolders'];
  /** By default a tool is named as `namesOf` says, and works in the call's folder. */
  readTool(call: Payload): Partial<ToolCall> & Pick<ToolCall, 'isMove' | 'changes'>;
}

export interface Host {
  /** The name of its command. */
  name: string;
  /** Its npm package, and the release that the real-host suite runs. */
  tested: PackageVersion;
  /** Later major versions that the suite runs too, and that have to be launched differently. */
  alsoTested?: PackageVersion[];
  /** Every package name that starts it, when there are others. */
  packages?: RegExp;
  /** Where installers put the program, under a name that need not be the command's. */
  files: RegExp;
  syntax: Syntax;
  /** Subcommands that manage the host and start no agent. Some would reject an added option. */
  errands: string;
  /** The same from its second major version on. To the first, each is a folder to work in. */
  laterErrands?: string[];
  /** Further errands, which a launch still adapts. */
  adaptedErrands?: string[];
  /** Those of its errands that run a command, a tool or a model. */
  workingErrands?: string[];
  /** Options, besides `--help`, `-h` and `--version`, with which it does one small thing and exits. */
  exits: string[];
  /** What would leave the work unsupervised, and how. A key is an option, an option with its value, or a subcommand. */
  waysOut: Record<string, string>;
  /** Its sandbox keeps the stand-ins of `--enforce text` from the daemon. */
  hasSandbox?: boolean;
  /** What it needs in order to start at all, as advice. */
  needs?: string;
  habits: Habits;
  /** The earlier conversation that this command line continues, if it names one. */
  continues(read: Arguments): Continued | undefined;
  /** Loaded on demand, which keeps the readers of settings out of every other command's start-up. */
  load(): Promise<Adapter>;
}

export interface Adapter {
  adapt(kit: Kit): Adapted;
  /** For a host with no per-run route: the files that `setup` writes, by path, and the folder that is only ours. */
  setup?(env: Env): { files: Record<string, string>; folder: string };
  /** A further check for `doctor`, on the installed program. Undefined when it passes. */
  examine?(program: string, install: string): Promise<Finding | undefined>;
}

/** What a launch gives an adapter. */
export interface Kit extends Pick<Run, 'long' | 'hostVersion'> {
  /** The host's own arguments, as the user typed them. */
  args: string[];
  read: Arguments;
  env: Readonly<Record<string, string>>;
  cwd: string;
  /** The instructions, then the handover. */
  briefing: string;
  /** The run's arm does not offer the moves as tools. */
  withoutTools?: boolean;
  /** Writes a file for this run only, and returns its path. */
  write(name: string, content: string): string;
}

export const ADDITIONS = {
  tools: 'the moves as tools',
  instructions: 'the instructions',
  hook: 'a hook before each tool',
};
export type Addition = keyof typeof ADDITIONS;

/** Something that the host will go without. */
export interface Gap {
  lacks: Addition[];
  cause: string;
  fix: string;
}

export interface Adapted {
  args: string[];
  /** Added to the user's environment. */
  env?: Record<string, string>;
  gaps?: Gap[];
}

/**
 * How long a launched host waits for one of our tools or hooks: a week, which a timer in milliseconds can still hold.
 * Hooks need it too. A host's timers run on while it is frozen, and it runs the tool when a hook times out.
 */
export const HOST_TIMEOUT_MS = 7 * 24 * 60 * 60 * 1000;
export const HOST_TIMEOUT_S = HOST_TIMEOUT_MS / 1000;

export const CLOUD = 'runs the work in the cloud';
export const SERVER = 'hands the work to a server that is already running';
export const BACKGROUND = 'hands the work to a background service';
export const CONTAINER = 'runs the work in a container';
export const NO_HOOK = 'turns off the hook that refuses held tools';

export function refuseLaunch(what: string, effect: string, fix: string): never {
  throw new Failure(`not started: ${what} ${effect}, so holds and moves would not bind it; ${fix}`, EXIT.refused);
}

/** Turning hooks back on would also start the user's own, so a launch only says what is missing. */
export function hooksOff(setting: string | undefined, alsoLacks: Addition[] = []): Gap[] {
  if (setting === undefined) return [];
  const cause = `the host's setting ${setting} turns our hook off, so MCP and hosted tools cannot be held`;
  return [{ lacks: ['hook', ...alsoLacks], cause, fix: 'remove it to hold them' }];
}
