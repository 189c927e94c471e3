// The refused reads that a host makes for itself and cannot do without. It is given an empty file instead of an error.
import { basename } from 'node:path';
import { system } from '../../platform/system.ts';
import type { Caller } from '../../policy/callers/roles.ts';
import type { Subject } from '../../policy/types.ts';
import type { Supervision } from '../instances/supervision.ts';

/**
 * Gemini's and Pi's search tools drop all results when their ripgrep cannot open one file. Gemini starts without any
 * extension, and so without our hook, when it cannot open `.env`.
 */
export function needsBlank({ instance, roles, host }: Supervision, caller: Caller, effect: Subject): boolean {
  if (effect.layer !== 'file' || effect.operation !== 'read') return false;
  if (!instance.launch.host || roles.roleOf(caller) !== 'host') return false;
  const isLoadingSettings = !host.hasPrompt && /^\.env(\.|$)/.test(basename(effect.path));
  return isLoadingSettings || basename(system.linkOf(caller.pid, 'exe')) === 'rg';
}
