// Without a gate, a process that clears its environment and outlives its parent shows no tie to its instance. It can
// only be told from a person by what it lacks: a terminal of its own, or an ancestor from before the instance.

import type { Instance } from '../../model/state.ts';
import { lineage, type ProcessFacts, sameProcess } from '../../platform/processes.ts';
import { system } from '../../platform/system.ts';
import { backendOf } from '../instances/backend.ts';
import type { Fleet } from '../instances/fleet.ts';
import { markOf } from '../instances/loose-tree.ts';

/** macOS starts each application as a child of pid 1. Python's framework has one inside it, which any script runs. */
const APPLICATION = /^(?!.*\.framework\/).*\.app\/Contents\/MacOS\//;

/** The caller's oldest ancestor, if that may be an orphan of this user's, and the caller is at no terminal below it. */
function orphanAbove(family: ProcessFacts[]): ProcessFacts | undefined {
  const top = family.find(({ ppid }) => ppid === 1);
  if (!top) return undefined;
  const terminal = system.terminalOf((family[0] ?? top).pid);
  if (terminal !== undefined && terminal !== system.terminalOf(top.pid)) return undefined;
  return APPLICATION.test(system.linkOf(top.pid, 'exe')) ? undefined : top;
}

/** For a caller, given with its ancestors, that is in no live instance. */
export function mayBeLeftByAgent({ all, ledger }: Fleet, family: ProcessFacts[]): boolean {
  const top = orphanAbove(family);
  if (!top) return false;
  const couldHaveLeft = (instance: Instance | undefined): boolean =>
    instance !== undefined &&
    !backendOf(instance).hasGate &&
    top.start >= instance.launch.shim.start &&
    !lineage(instance.launch.shim.pid)?.some((each) => sameProcess(each, top));
  // What was not found at an instance's end is known only by its variable.
  const marked = (): Instance | undefined => {
    const id = markOf((family[0] ?? top).pid);
    return id === undefined ? undefined : ledger.state.instances.get(id);
  };
  const isSuspect = all.some(({ instance }) => couldHaveLeft(instance)) || couldHaveLeft(marked());
  return isSuspect && system.ownPids().includes(top.pid);
}
