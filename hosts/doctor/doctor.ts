import { messageOf } from '../../platform/failure.ts';
import { HOSTS } from '../known-hosts.ts';
import { type Check, type Finding, failed } from './check.ts';
import { checkHost } from './installed.ts';
import { checkDaemon, checkFilter, checkRefusal, checkTerminal } from './machine.ts';

type Step = [name: string, run: () => Promise<Finding>, fixIfItThrows: string];

const STEPS: Step[] = [
  ['filter', checkFilter, 'reinstall agency-hold'],
  ['terminal', checkTerminal, 'reinstall agency-hold, and check that /dev/pts is mounted'],
  ['daemon', checkDaemon, 'set AGENCY_HOLD_HOME to a folder of your own, or run `agency-hold daemon stop`'],
  ['refusal', checkRefusal, 'reinstall agency-hold'],
  ...HOSTS.map((host): Step => [host.name, () => checkHost(host), `reinstall ${host.name}`]),
];

export async function* examine(): AsyncGenerator<Check> {
  for (const [name, run, fix] of STEPS) {
    yield { name, ...(await run().catch((error) => failed(messageOf(error).split('\n')[0] ?? '', fix))) };
  }
}
