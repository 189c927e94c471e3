// Lists processes as the model wrote them: a host's wrapper is kilobytes long, and its sandbox is half a dozen more.

import type { ProcessView } from '../../model/records.ts';
import type { TreeProcess } from '../../policy/callers/conversation.ts';
import { processView } from './enforcer.ts';
import type { Supervision } from './supervision.ts';

export function asWritten(supervision: Supervision, processes: TreeProcess[]): ProcessView[] {
  const byPid = new Map(processes.map((each) => [each.pid, each]));
  const isForkOfWrapper = (each: TreeProcess): boolean => {
    const parent = byPid.get(each.ppid);
    if (!parent || supervision.execOf(each) || `${parent.argv}` !== `${each.argv}`) return false;
    const exec = supervision.execOf(parent);
    return exec ? exec.wrapper || exec.text !== undefined : isForkOfWrapper(parent);
  };
  const own = processes.filter((each) => !supervision.execOf(each)?.wrapper && !isForkOfWrapper(each));
  return (own.length > 0 ? own : processes).map((each) => {
    const text = supervision.execOf(each)?.text;
    return processView(text === undefined ? each : { pid: each.pid, argv: ['sh', '-c', text] });
  });
}
