// Whether a host on the PATH would get everything at launch.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { callerContext } from '../../client/connection.ts';
import { isFailure } from '../../platform/failure.ts';
import { ADAPTERS } from '../adapters.ts';
import { codexWouldRunHook } from '../codex/trust.ts';
import { detectHost, type HostName } from '../detect.ts';
import { TESTED } from '../tested.ts';
import { attempt, type Finding, failed, ok, skipped, warning } from './check.ts';

/** What a launch here would warn of, or be refused for. Each such message ends with its fix. */
function launchFault(host: HostName): Finding | undefined {
  const split = (message: string): [string, string] => {
    const at = message.lastIndexOf('; ');
    return [message.slice(0, at), message.slice(at + 2)];
  };
  try {
    const kit = { ...callerContext(), args: [], briefing: '', write: (name: string): string => name };
    const [first] = ADAPTERS[host](kit).warnings;
    return first === undefined ? undefined : warning(...split(first));
  } catch (error) {
    if (isFailure(error)) return failed(...split(error.message));
    throw error;
  }
}

export async function checkHost(host: HostName): Promise<Finding> {
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  const program = folders.map((folder) => join(folder, host)).find(existsSync);
  if (!program || detectHost([host], program) !== host) return skipped('not installed');
  const tested = TESTED[host];
  const install = `\`npm install -g ${tested.package}@${tested.version}\``;
  const { succeeded, stdout, cause } = await attempt([program, '--version']);
  const version = /\d+\.\d+\.\d+/.exec(stdout)?.[0];
  if (!succeeded || !version) {
    const fix = `${host === 'pi' ? 'use Node 22.19 or later, or ' : ''}run ${install}`;
    return failed(`\`${program} --version\` failed: ${succeeded ? 'it printed no version' : cause}`, fix);
  }
  const fault = launchFault(host);
  if (fault) return fault;
  if (host === 'codex' && !(await codexWouldRunHook(program))) {
    return failed(
      `${version} would skip the hook, so MCP tools cannot be held`,
      `allow hooks in its settings, or run ${install}`,
    );
  }
  if (version === tested.version) return ok(`${version}, as tested`);
  const isOlder = version.localeCompare(tested.version, 'en', { numeric: true }) < 0;
  return isOlder
    ? warning(`${version} is older than the tested ${tested.version}`, `run ${install}`)
    : ok(`${version}, newer than the tested ${tested.version}`);
}
