import { ask, callerContext } from '../../client/connection.ts';
import { messageOf } from '../../platform/failure.ts';
import { system } from '../../platform/system.ts';
import { HOSTS } from '../known-hosts.ts';
import { type Check, type Finding, failed, ok, skipped, warning } from './check.ts';
import { checkHost } from './installed.ts';
import { checkDaemon, checkFilter, checkRefusal, checkTerminal } from './machine.ts';
import { checkProcesses } from './processes.ts';

type Examination = [name: string, run: () => Promise<Finding>, fixIfItThrows: string];

async function checkAgents(): Promise<Finding> {
  // The check of the daemon reports one that does not answer.
  const status = await ask('status', { cwd: callerContext().cwd }).catch(() => undefined);
  if (!status) return skipped('the daemon could not be asked');
  if (status.warnings.length === 0) return ok('no known host is running unsupervised in this project');
  return warning(status.warnings.join('; '), 'run `agency-hold setup shell`, and start it again in a new shell');
}

const EXAMINATIONS: Examination[] = [
  ['filter', checkFilter, 'reinstall agency-hold'],
  ...(system.supportsGate ? [] : [['processes', checkProcesses, 'run it outside any sandbox'] satisfies Examination]),
  ['terminal', checkTerminal, 'reinstall agency-hold, and check that /dev/pts is mounted'],
  ['daemon', checkDaemon, 'set AGENCY_HOLD_HOME to a folder of your own, or run `agency-hold daemon stop`'],
  ['refusal', checkRefusal, 'reinstall agency-hold'],
  ['agents', checkAgents, 'reinstall agency-hold'],
  ...HOSTS.map((host): Examination => [host.name, () => checkHost(host), `reinstall ${host.name}`]),
];

export async function* examine(): AsyncGenerator<Check> {
  for (const [name, run, fix] of EXAMINATIONS) {
    yield { name, ...(await run().catch((error) => failed(messageOf(error).replace(/\n.*/s, ''), fix))) };
  }
}
