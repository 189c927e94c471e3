// Who asks for a sudo command, and whether it is refused before sudo hears of it.
import { lineage, type ProcessId, readArgv } from '../../platform/processes.ts';
import { scanOptions } from '../../platform/pure/options.ts';
import { system } from '../../platform/system.ts';

/** From sudo 1.9's help. */
const VALUED =
  '-C -D -g -p -R -r -t -T -U -u --close-from --chdir --group --host --prompt --chroot --role --type --command-timeout --other-user --user'.split(
    ' ',
  );

export interface SudoCaller extends ProcessId {
  argv: string[];
  cwd: string;
  /** False for `sudo -n`. */
  mayAsk: boolean;
}

/** sudo takes any unique start of a long option. */
const spells = (given: string, name: string): boolean => given === name || (given.length > 2 && name.startsWith(given));

function optionsOf(argv: string[]): string[] {
  const names: string[] = [];
  const isValued = (name: string): boolean => VALUED.some((each) => spells(name, each));
  scanOptions(argv.slice(1), {
    stopAtOperand: true,
    // Options may follow a variable.
    isOption: (word) => /^(-.|\w+=)/.test(word),
    isWhole: (word) => !word.startsWith('-'),
    takesRest: (name) => name === '-h' || isValued(name),
    found({ name, endsWord }) {
      names.push(name);
      return endsWord && isValued(name) ? 1 : 0;
    },
  });
  return names;
}

/** The command would run outside any namespace or filter that the caller has and the gate has not. */
function isSandboxed(pid: number, gate: number): boolean {
  const hasOnlyOurFilter = system.filterCount(pid) === (system.filterCount(gate) ?? Number.NaN) + 1;
  return !hasOnlyOurFilter || system.namespacesOf(pid) !== system.namespacesOf(gate);
}

/** The caller, or why it is refused. */
export function admit(pid: number | undefined, gate: number): SudoCaller | string {
  const [relay, ...ancestors] = (pid && lineage(pid)) || [];
  if (!relay || !ancestors.some((each) => each.pid === gate)) return 'this sudo was not started in the instance';
  if (isSandboxed(relay.pid, gate))
    return 'sudo was started inside a sandbox, which its command would leave. Run it outside the sandbox, or ask a person to run this step';
  const argv = readArgv(relay.pid);
  const options = optionsOf(argv);
  const has = (...names: string[]): boolean => options.some((given) => names.some((name) => spells(given, name)));
  if (has('-S', '--stdin', '-A', '--askpass'))
    return "a password never passes through the agent. Leave out sudo's -S or -A: the person is asked at their terminal";
  const cwd = system.linkOf(relay.pid, 'cwd');
  return { pid: relay.pid, start: relay.start, argv, cwd, mayAsk: !has('-n', '--non-interactive') };
}
