// The holds that a command names in words which no grammar reads.
import type { Invocation } from '../../parser/types.ts';
import type { World } from '../types.ts';
import type { Finding } from './finding.ts';
import type { HoldSet } from './hold-set.ts';
import { namedHosts } from './named-hosts.ts';
import { namedInCode } from './named-in-code.ts';
import { isOnOtherFiles, type Run } from './runs.ts';
import { sqliteInCode } from './sqlite-in-code.ts';

export function namedInWords(run: Run, invocation: Invocation, set: HoldSet, world: World): Finding[] {
  const isLocal = !isOnOtherFiles(invocation);
  const inCode = namedInCode(run, isLocal, set, world);
  if (!isLocal) return inCode;
  return [...inCode, ...namedHosts(run, invocation, set, world), ...sqliteInCode(run, set, world)];
}
