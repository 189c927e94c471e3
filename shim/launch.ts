// An instance's beginning and end, for `run` and `supervise` alike. It touches no signal, stream or exit code.

import { join } from 'node:path';
import { type CallerContext, connect } from '../client/connection.ts';
import type { Launch, Params, Results } from '../client/protocol.ts';
import type { InstanceView } from '../client/views.ts';
import { detectHost } from '../hosts/detect.ts';
import type { Embedding } from '../hosts/embedded.ts';
import { startsNoWork } from '../hosts/errands.ts';
import { checkLaunch, type PreparedLaunch, prepareLaunch } from '../hosts/launch.ts';
import { instructionsOf } from '../hosts/offers.ts';
import { hostVersion } from '../hosts/version.ts';
import { EXIT, Failure, isFailure, messageOf } from '../platform/failure.ts';
import { instanceFolder } from '../platform/paths.ts';
import { signalName } from '../platform/signal-name.ts';
import { system } from '../platform/system.ts';
import { PROMPT_VERSIONS } from '../wellness/texts.ts';
import { prepareRoots, trustNewAuthority } from '../wire/tls/launch.ts';
import type { Ending, Program } from './agent.ts';
import { type ArmOptions, checkArm } from './arm.ts';
import type { Backend, InstancePlan } from './backends/backend.ts';
import { gateBackend } from './backends/gate.ts';
import { ownDaemonPlaces } from './build-daemons.ts';
import { DaemonLink } from './daemon-link.ts';
import { agentEnvironment, withAptAsRoot } from './environment.ts';
import { keepRelay } from './relay.ts';
import { requireProgram } from './require-program.ts';

export interface LaunchOptions extends ArmOptions {
  /** Instances given one name are teammates, and share the task's state. */
  task?: string;
  /** An earlier instance whose record is handed to this one. */
  from?: string;
  /** Ends the run where a person would be needed. */
  unattended?: boolean;
  /** `text` is weaker, for where the kernel gate cannot run. It is the default on macOS. */
  enforce?: 'gate' | 'text';
  /** False stops watching file changes and connections. */
  effects?: boolean;
  /** Lets the agent use sudo, under the same holds. A password can be typed only where `run` has a terminal. */
  sudo?: boolean;
  /** A file that replaces the text that tells the agent of its moves. */
  instructions?: string;
}

type Refused = Extract<Launch, { outcome: 'refused' }>;

/** What a launch may ask of whoever started it. */
export interface Launcher extends Embedding {
  /** It will show a person what the run did. */
  willSummarize?: boolean;
  /** Asks for a person's word, once the command is known to be sound. */
  beforeLaunch?(): Promise<void>;
  /** Hears that the command line itself waits for a person. */
  onWait?(message: string): void;
  /** Shows what blocks the launch. `retry` asks again; `last` does too, and takes the next refusal as final. */
  onBlocked?(refused: Refused): Promise<'confirm' | 'retry' | 'last' | 'quit'>;
}

/** An instance that the daemon has admitted, and whose agent is ready to start. */
export interface ReadyInstance {
  home: string;
  launch: Extract<Launch, { outcome: 'launched' }>;
  backend: Backend;
  plan: InstancePlan;
  program: Program;
  prepared: PreparedLaunch;
  warnings: string[];
  /** Records the end. After a fault the daemon also ends what is left of the tree. */
  finish(ending: Ending, withSummary?: boolean): Promise<Finished>;
}

/** The caller is inside an instance already, so the program just runs there. */
export interface Joined {
  home: string;
  joined: InstanceView;
  program: Program;
}

export type Finished = Results['finish'] | { error: string };

async function requestLaunch(
  params: Params<'launch'>,
  { onBlocked, onWait = () => {} }: Launcher,
): Promise<{ launch: Exclude<Launch, Refused>; link: DaemonLink }> {
  const link = new DaemonLink(Object.assign(await connect({ env: params.env }), { onWait }));
  const asked = link.request('launch', params);
  if (params.effects) prepareRoots();
  const launch = await asked.catch((error: unknown) => {
    link.close();
    throw error;
  });
  if (launch.outcome === 'launched') link.keepAttached(launch.instance.id);
  else link.close();
  if (launch.outcome !== 'refused') return { launch, link };
  const choice = launch.confirmable && onBlocked ? await onBlocked(launch) : 'quit';
  if (choice === 'quit') throw new Failure(launch.message, EXIT.refused);
  return requestLaunch(
    { ...params, confirmed: choice === 'confirm' },
    { onWait, onBlocked: choice === 'last' ? undefined : onBlocked },
  );
}

/** Ends an instance whose agent could not be started, and throws why. */
export async function abandon({ finish }: Pick<ReadyInstance, 'finish'>, error: unknown): Promise<never> {
  const failure = isFailure(error)
    ? error
    : new Failure(`the agent was not started: ${messageOf(error).split('\n')[0]}`);
  await finish({ code: failure.exit });
  throw failure;
}

export async function launchInstance(
  argv: string[],
  { cwd, env }: CallerContext,
  options: LaunchOptions,
  launcher: Launcher = {},
): Promise<ReadyInstance | Joined> {
  if (argv[0] === undefined) throw new Failure('name the agent to run, as in `agency-hold run -- claude`', EXIT.usage);
  if (options.task === '') throw new Failure('--task needs a name; give one, or leave the option out', EXIT.usage);
  const { task, from, unattended, enforce = system.supportsGate ? 'gate' : 'text' } = options;
  const path = requireProgram(argv[0], env.PATH, cwd);
  const backend = enforce === 'text' ? (await import('./backends/text/backend.ts')).textBackend : gateBackend;
  const { hasGate } = backend;
  checkArm(options, hasGate);
  const { text, version: instructions } = instructionsOf(options, cwd);
  const host = detectHost(argv, path);
  if (host) checkLaunch(host, argv);
  backend.require();

  const effects = options.effects !== false && hasGate;
  const { offer, honor, label } = options;
  const version = await hostVersion(host, { argv, path, cwd, env });
  const { conversation, asksAboutTools, willSummarize } = launcher;
  const arm = { offer, honor, hostVersion: version };
  await launcher.beforeLaunch?.();
  const grant = { wellness: options.wellness, prompts: PROMPT_VERSIONS };
  const work = { cwd, env, argv, path, host, task, from, startsNoWork: startsNoWork(host, argv, version) || undefined };
  const manner = { unattended, enforce, effects, instructions, instructionsText: text, conversation, willSummarize };
  const { launch, link } = await requestLaunch({ ...work, ...manner, ...grant, ...arm, label }, launcher);
  const { home } = link;
  if (launch.outcome === 'joined') return { home, joined: launch.instance, program: { path, argv, cwd, env } };

  const instance = launch.instance.id;
  const warnings = [...launch.warnings];
  const warn = (message: string): void => void warnings.push(message);
  const cleanups: (() => void)[] = [];
  const finish = async ({ code, signal, fault }: Ending, withSummary?: boolean): Promise<Finished> => {
    const name = signal === undefined ? undefined : signalName(signal);
    const finished = await link
      .insist('finish', { instance, code, signal: name, fault, withSummary })
      .catch((error: unknown) => ({ error: messageOf(error) }));
    for (const cleanUp of cleanups.splice(0).reverse()) cleanUp();
    link.close();
    return finished;
  };
  const plan: InstancePlan = { id: instance, link, effects, programs: launch.programs };
  try {
    const folder = instanceFolder(home, instance);
    const given = hasGate && system.cannotFollowUsers(process.pid) ? withAptAsRoot(env, folder) : env;
    const trust = effects ? trustNewAuthority(given, cwd, join(folder, 'trust'), launch.readsHttp) : undefined;
    if (trust?.warning) warn(trust.warning);
    if (trust) cleanups.push(trust.remove, keepRelay(link, instance, trust.authority));
    const withPlaces = ownDaemonPlaces(trust?.env ?? given, cwd, cleanups, warn);
    const agentEnv = agentEnvironment(withPlaces, home, instance, warn);
    const { handover, holds } = launch;
    const wellness = launch.instance.prompts.grant !== undefined;
    const briefing = { ...arm, instructions: text, handover, holds, asksAboutTools, wellness };
    const command = { host, argv, path, cwd, env: agentEnv };
    const prepared = await prepareLaunch({ ...command, home, instance, hasGate, ...briefing });
    cleanups.push(prepared.cleanup);
    // Without a gate, sudo works as it is.
    if (options.sudo && hasGate) plan.sudo = await (await import('./sudo/service.ts')).offerSudo(plan, !unattended);
    const program = { path: prepared.path, argv: prepared.argv, cwd, env: prepared.env };
    return { home, launch, backend, plan, program, prepared, warnings: [...warnings, ...prepared.warnings], finish };
  } catch (error) {
    return abandon({ finish }, error);
  }
}

/** How the run ends for its caller: as the agent did, unless a fault or a move ended it. */
export function outcomeOf(ending: Ending, finished: Finished): Ending {
  if (ending.fault) return { code: EXIT.failed };
  const endedBy = 'error' in finished ? undefined : finished.instance.endedBy;
  return endedBy === undefined || endedBy === 'stop' || endedBy === 'fault' ? ending : { code: EXIT.endedByMove };
}
