// Every host's hook runs one small script in the instance's folder, so the hook's own text is the same for every run.
import { exitUnlessInstalled } from '../platform/installed.ts';
import { distFile, gateBinary } from '../platform/paths.ts';
import { shellLine } from '../platform/pure/quote.ts';
import { RUN_VARIABLE, type Run } from './run-file.ts';

export const HOOK_SCRIPT = 'hook.sh';

/** How to start this installation, whatever is on the host's PATH. */
export function ownCommand(...args: string[]): [string, ...string[]] {
  return [process.execPath, distFile('agency-hold.cjs'), ...args];
}

/** `judge` may refuse a tool, `context` prints text for the model, `report` only tells the daemon, and `wake` waits for news. */
export type HookPurpose = keyof typeof ENDINGS;

const ENDINGS = { judge: '|| exit 2', context: 'context', report: 'report || true', wake: 'wake' };

/** Hosts hand this to the user's shell, so it is written for fish as well as sh. */
export function hookCommand(host: string, purpose: HookPurpose): string {
  return `/bin/sh "$${RUN_VARIABLE}/${HOOK_SCRIPT}" ${host} ${ENDINGS[purpose]}`;
}

/** Prints a reply that the launch has left in the run's folder, as one line, under this name. */
export function replyCommand(host: string, name: string): string {
  return `/bin/sh "$${RUN_VARIABLE}/${HOOK_SCRIPT}" ${host} reply ${name}`;
}

/** One entry of a host's table of hooks. */
export function hookGroup(command: string, timeout: number): object {
  return { hooks: [{ type: 'command', command, timeout }] };
}

export function hookScript({ home, instance }: Run, hasGate: boolean): string {
  const fromNode = shellLine(ownCommand('hook'));
  const fromGate = shellLine([gateBinary(), 'hook', '--home', home, '--instance', instance]);
  const quickest = hasGate ? fromGate : fromNode;
  const files = [distFile('agency-hold.cjs'), ...(hasGate ? [gateBinary()] : [])];
  // Codex runs the tool after an exit code of 2 that comes without a reason. From any other hook, 2 would not refuse a
  // tool but drop the person's prompt, or wake the agent.
  return `[ "$2" = reply ] && { read -r reply < "\${0%/*}/$3"; printf '%s\\n' "$reply"; exit 0; }
case $2 in context | wake | report) gone=1 ;; *) gone=2 ;; esac
${exitUnlessInstalled(files, 'no tool call can be checked, so none runs', '$gone')}
[ "$2" = context ] && exec ${fromNode} "$1"
[ "$2" = wake ] && exec ${fromNode} --wake "$1"
[ "$2" = report ] && exec ${quickest} "$1" >/dev/null 2>&1
${quickest} "$1"
status=$?
[ $status = 0 ] && exit 0
[ $status = 2 ] || echo "agency-hold: the call was refused because the hook failed ($status). A person can run: agency-hold doctor" >&2
exit 2
`;
}
