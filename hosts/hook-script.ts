// Every host's hook runs one small script in the instance's folder, so the hook's own text is the same for every run.
import { distFile, gateBinary } from '../platform/paths.ts';
import { shellLine } from '../platform/pure/quote.ts';
import { RUN_VARIABLE, type Run } from './run-file.ts';

export const HOOK_SCRIPT = 'hook.sh';

/** How to start this installation, whatever is on the host's PATH. */
export function ownCommand(...args: string[]): [string, ...string[]] {
  return [process.execPath, distFile('agency-hold.cjs'), ...args];
}

/** Hosts hand this to the user's shell, so it is written for fish as well as sh. */
export function hookCommand(host: string, purpose: 'judge' | 'context'): string {
  const line = `/bin/sh "$${RUN_VARIABLE}/${HOOK_SCRIPT}" ${host}`;
  return purpose === 'judge' ? `${line} || exit 2` : `${line} context`;
}

/** One entry of a host's table of hooks. */
export function hookGroup(
  command: string,
  timeout: number,
): { hooks: { type: 'command'; command: string; timeout: number }[] } {
  return { hooks: [{ type: 'command', command, timeout }] };
}

export function hookScript({ home, instance }: Run, enforce: 'gate' | 'text'): string {
  const fromNode = shellLine(ownCommand('hook'));
  const fromGate = shellLine([gateBinary(), 'hook', '--home', home, '--instance', instance]);
  // Codex runs the tool after an exit code of 2 that comes without a reason.
  return `[ "$2" = context ] && exec ${fromNode} "$1"
${enforce === 'gate' ? fromGate : fromNode} "$1"
status=$?
[ $status = 0 ] && exit 0
[ $status = 2 ] || echo "agency-hold: the call was refused because the hook failed ($status). A person can run: agency-hold doctor" >&2
exit 2
`;
}
