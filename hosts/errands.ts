// Which command lines of a host start no work, and so are never a retry of a declined task.
import { readArguments } from './arguments.ts';
import { splitAtProgram } from './detect.ts';
import type { Host } from './host.ts';
import { hostNamed } from './known-hosts.ts';

/** The errands that only this version of the host has. */
export function laterErrandsOf({ laterErrands = [] }: Host, version: string | undefined): string[] {
  return version !== undefined && Number.parseInt(version, 10) >= 2 ? laterErrands : [];
}

export function startsNoWork(name: string | undefined, argv: string[], version: string | undefined): boolean {
  const host = hostNamed(name);
  if (!host) return false;
  const { exits, adaptedErrands = [], workingErrands: working = [] } = host;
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
  return !isPrompt && isOneOf([...host.errands.split(/\s+/), ...adaptedErrands, ...laterErrandsOf(host, version)]);
}
