// Lists processes as the model wrote them: a host's wrapper is kilobytes long, and its sandbox is half a dozen more.

import type { ProcessView } from '../../model/records.ts';
import { sameProcess } from '../../platform/processes.ts';
import type { TreeProcess } from '../../policy/callers/conversation.ts';
import { processView } from './enforcer.ts';
import type { Supervision } from './supervision.ts';

export function asWritten({ execs }: Supervision, processes: TreeProcess[]): ProcessView[] {
  const byPid = new Map(processes.map((each) => [each.pid, each]));
  const execOf = (each: TreeProcess): ReturnType<typeof execs.get> => {
    const known = execs.get(each.pid);
    return known && sameProcess(known.caller, each) ? known : undefined;
  };
  const isForkOfWrapper = (each: TreeProcess): boolean => {
    const parent = byPid.get(each.ppid);
    if (!parent || execOf(each) || `${parent.argv}` !== `${each.argv}`) return false;
    const exec = execOf(parent);
    return exec ? exec.wrapper || exec.text !== undefined : isForkOfWrapper(parent);
  };
  const own = processes.filter((each) => !execOf(each)?.wrapper && !isForkOfWrapper(each));
  return (own.length > 0 ? own : processes).map((each) => {
    const text = execOf(each)?.text;
    return processView(text === undefined ? each : { pid: each.pid, argv: ['sh', '-c', text] });
  });
}
