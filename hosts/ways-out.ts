// Flags and subcommands that would leave the agent's work unsupervised while the launch looked supervised.
import { EXIT, Failure } from '../platform/failure.ts';
import { readArguments } from './arguments.ts';
import { type HostName, isHostName, splitAtProgram } from './detect.ts';

const CLOUD = 'runs the work in the cloud';
const SERVER = 'hands the work to a server that is already running';
const BACKGROUND = 'hands the work to a background service';
export const CONTAINER = 'runs the work in a container';
export const NO_HOOK = 'turns off the hook that refuses held tools';

/** A key is an option, an option with its value, or a subcommand. */
const WAYS_OUT: Record<HostName, Record<string, string>> = {
  pi: {},
  codex: {
    '--remote': SERVER,
    '--cloud': CLOUD,
    '--disable hooks': NO_HOOK,
    '--disable codex_hooks': NO_HOOK,
    '-c features.hooks=false': NO_HOOK,
    '--config features.hooks=false': NO_HOOK,
    cloud: CLOUD,
    'cloud-tasks': CLOUD,
    agents: BACKGROUND,
    queue: SERVER,
    'remote-control': BACKGROUND,
    'app-server daemon': BACKGROUND,
    'app-server proxy': SERVER,
  },
  claude: {
    '--bg': BACKGROUND,
    '--background': BACKGROUND,
    '--cloud': CLOUD,
    '--remote': CLOUD,
    '--environment': CLOUD,
    '--desktop': 'hands the work to the desktop app',
    '--tmux': 'hands the work to a tmux server',
    '--teammate-mode tmux': 'hands teammates to a tmux server',
    '--bare': NO_HOOK,
    '--safe-mode': NO_HOOK,
    agents: BACKGROUND,
    attach: SERVER,
    respawn: BACKGROUND,
    ultrareview: CLOUD,
  },
  gemini: { '--sandbox': CONTAINER, '-s': CONTAINER },
  opencode: { '--attach': SERVER, attach: SERVER, '--pure': NO_HOOK },
};

export function refuseLaunch(what: string, effect: string, fix: string): never {
  throw new Failure(`not started: ${what} ${effect}, so holds and moves would not bind it; ${fix}`, EXIT.refused);
}

export function checkLaunch(host: string, argv: string[]): void {
  if (!isHostName(host)) return;
  const { args } = splitAtProgram(argv);
  const { options, operands } = readArguments(host, args);
  const [first, second] = operands.map(({ word }) => word);
  const switchedOn = options.filter(({ value, end }) => (value ?? (host === 'gemini' && args[end])) !== 'false');
  const candidates = [
    ...switchedOn.flatMap(({ name, value }) => [name, `${name} ${value}`]),
    first,
    `${first} ${second}`,
  ];
  for (const candidate of candidates) {
    if (candidate === undefined || !Object.hasOwn(WAYS_OUT[host], candidate)) continue;
    refuseLaunch(
      `\`${host} ${candidate}\``,
      WAYS_OUT[host][candidate] ?? '',
      'leave it out, or run it without agency-hold',
    );
  }
}
