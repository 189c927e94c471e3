// Which command lines of a host start no work, and so are never a retry of a declined task.
import { readArguments } from './arguments.ts';
import { splitAtProgram } from './detect.ts';
import { hostNamed } from './known-hosts.ts';

interface Details {
  /** Options, besides `--help`, `-h` and `--version`, with which the host does one small thing and exits. */
  exits: string[];
  /** Further errands, which a launch still adapts. */
  idle?: string[];
  /** The same, from the host's second major version on. */
  idleInSecond?: string[];
  /** Those of the host's errands that run a command, a tool or a model. */
  working?: string[];
}

const DETAILS: Record<string, Details> = {
  claude: { exits: ['-v'], working: ['mcp serve', 'plugin eval', 'plugins eval', 'plugin test', 'plugins test'] },
  codex: {
    exits: ['-V'],
    idle: ['exec help', 'e help', 'migrate-rollouts', 'migrate-nfs-db'],
    working: ['sandbox', 'debug app-server'],
  },
  gemini: { exits: ['-v', '-l', '--list-extensions', '--list-models', '--list-sessions', '--delete-session'] },
  opencode: {
    exits: ['-v'],
    idle: ['debug'],
    idleInSecond: ['service', 'reload', 'pair', 'update'],
    working: ['agent create', 'debug agent'],
  },
  pi: { exits: ['-v', '--list-models', '--export'] },
};

export function startsNoWork(name: string | undefined, argv: string[], version: string | undefined): boolean {
  const host = hostNamed(name);
  if (!host) return false;
  const { exits = [], idle = [], idleInSecond = [], working = [] } = DETAILS[host.name] ?? {};
  const { args } = splitAtProgram(argv);
  const { options, operands } = readArguments(host.syntax, args);
  const [first, second] = operands;
  const isOneOf = (commands: string[]): boolean =>
    commands.some((command) => command === first?.word || command === `${first?.word} ${second?.word}`);
  // An option counts only as a word of its own, since a prompt may begin with a dash.
  const exiting = options.find(
    ({ name, value, at }) =>
      ['--help', '-h', '--version', ...exits].includes(name) && args[at]?.split('=')[0] === name && value !== 'false',
  );
  // Anywhere but right after such an errand, an option may belong to the command that it runs.
  if (isOneOf(working)) return exiting?.end === args.length && working.includes(args.slice(0, -1).join(' '));
  if (exiting) return true;
  // Pi reads a subcommand only from its first word, and Claude Code reads none in print mode.
  const isPrompt =
    (host.syntax.style === 'words' && first?.at !== 0) ||
    options.some(({ name, value }) => ['-p', '--print'].includes(name) && value === undefined);
  const later = version !== undefined && Number.parseInt(version, 10) >= 2 ? idleInSecond : [];
  return !isPrompt && isOneOf([...host.errands.split(/\s+/), ...idle, ...later]);
}
