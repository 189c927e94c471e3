// An engine has no request that ends an exec. So each exec gets a variable that names its instance, and a second exec
// signals the processes that have it, and their descendants.
import { orElse } from '../../platform/system/facts.ts';
import type { Supervision } from '../instances/supervision.ts';
import { askEngine } from './engine.ts';

/**
 * Takes the mark and a signal's name, or 0. It uses only what is built into every `sh`. Each process is stopped when it
 * is found, so that it makes no child unseen, and a killed one is waited for.
 */
const SIGNAL_MARKED = `
found=' ' more=1 outcome=none
lives() { read -r stat < /proc/$1/stat && set -- \${stat##*) } && parent=$2 && [ $1 != Z ]; }
has_mark() { while read -r line || [ "$line" ]; do case $line in *"$1"*) return 0;; esac; done; return 1; }
while [ "$more" ]; do
  more=
  for folder in /proc/[0-9]*; do
    pid=\${folder#/proc/}
    case $found in *" $pid "*) continue;; esac
    lives $pid || continue
    case $found in *" $parent "*) ;; *) has_mark "$1" < $folder/environ || continue;; esac
    found="$found$pid " more=1 outcome=signalled
    case $2 in KILL|STOP) kill -STOP $pid;; esac
  done
done
for pid in $found; do kill -$2 $pid || ! lives $pid || outcome=failed; done
tries=0
[ $2 = KILL ] && [ $outcome = signalled ] && for pid in $found; do
  while lives $pid; do [ $((tries += 1)) -gt 20000 ] && outcome=failed && break; done
done
echo "outcome=$outcome"`;

const markOf = ({ instance }: Supervision): string => `AGENCY_HOLD_EXEC=${instance.id}`;

/** The body of a request that makes an exec, with the mark. Undefined for one that the engine will reject. */
export function marked(supervision: Supervision, body: string): string | undefined {
  return orElse(undefined, () => {
    const exec = JSON.parse(body);
    // Engines read a field's name in either case.
    const key = Object.keys(exec).findLast((each) => /^env$/i.test(each)) ?? 'Env';
    return JSON.stringify({ ...exec, [key]: (exec[key] ?? []).concat(markOf(supervision)) });
  });
}

/** Gives whether there were any. Only the same user may read a process's environment. */
export async function signalExecs(
  supervision: Supervision,
  { engine, id, user, isPrivileged }: { engine: string; id: string; user?: string; isPrivileged?: boolean },
  signal: 'KILL' | 'STOP' | 'CONT' | '0',
): Promise<boolean> {
  const Cmd = ['sh', '-c', SIGNAL_MARKED, 'sh', markOf(supervision), signal];
  const exec = { Cmd, User: user, Privileged: isPrivileged, AttachStdout: true };
  const made = await askEngine(engine, 'POST', `/containers/${id}/exec`, exec);
  if (made.status !== 201) throw new Error(`the engine answered with status ${made.status}`);
  const { text } = await askEngine(engine, 'POST', `/exec/${JSON.parse(made.text).Id}/start`, { Detach: false });
  const outcome = /outcome=(none|signalled)/.exec(text)?.[1];
  if (!outcome) throw new Error('its container has no sh, or that may not signal it');
  return outcome === 'signalled';
}
