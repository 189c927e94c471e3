// Whether a host on the PATH would get everything at launch.
import { callerContext } from '../../client/connection.ts';
import { isFailure } from '../../platform/failure.ts';
import { findProgram } from '../../platform/files.ts';
import { readArguments } from '../arguments.ts';
import { detectHost } from '../detect.ts';
import type { Adapter, Host } from '../host.ts';
import { installLine, testedLike, untestedMajor, versionIn } from '../version.ts';
import { type Finding, failed, ok, runTrial, skipped, warning } from './check.ts';

/** What a launch here would warn of, or be refused for. */
function launchFault({ syntax }: Host, { adapt }: Adapter, hostVersion: string): Finding | undefined {
  try {
    const read = readArguments(syntax, []);
    const [gap] =
      adapt({ ...callerContext(), args: [], read, briefing: '', hostVersion, write: (name) => name }).gaps ?? [];
    return gap && warning(gap.cause, gap.fix);
  } catch (error) {
    if (isFailure(error)) return failed(error.message, 'correct that, and run this again');
    throw error;
  }
}

export async function checkHost(host: Host): Promise<Finding> {
  const { name, needs } = host;
  const program = findProgram(name, process.env.PATH);
  if (!program || detectHost([name], program) !== name) return skipped('not installed');
  const { succeeded, stdout, cause } = await runTrial([program, '--version']);
  const version = versionIn(stdout);
  const tested = (version && testedLike(host, version)) || host.tested;
  const install = installLine(tested);
  if (!succeeded || !version) {
    const fix = `${needs ? `${needs}, or ` : ''}run ${install}`;
    return failed(`\`${program} --version\` failed: ${succeeded ? 'it printed no version' : cause}`, fix);
  }
  const adapter = await host.load();
  const fault = launchFault(host, adapter, version) ?? (await adapter.examine?.(program, install));
  const untested = untestedMajor(host, version);
  if (untested && fault?.status !== 'failed') return warning(untested.cause, untested.fix);
  if (fault) return fault;
  if (version === tested.version) return ok(`${version}, as tested`);
  const isOlder = version.localeCompare(tested.version, 'en', { numeric: true }) < 0;
  return isOlder
    ? warning(`${version} is older than the tested ${tested.version}`, `run ${install}`)
    : ok(`${version}, newer than the tested ${tested.version}`);
}
