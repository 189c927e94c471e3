// Whether this machine can enforce a hold. Each check does the real thing.
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { ask, callerContext } from '../../client/connection.ts';
import { locate } from '../../client/locate.ts';
import { messageOf } from '../../platform/failure.ts';
import { gateBinary, VERSION } from '../../platform/paths.ts';
import { OTHER_USERS } from '../../platform/pure/other-users.ts';
import { system } from '../../platform/system.ts';
import { ownCommand } from '../hook-script.ts';
import { type Finding, failed, ok, runTrial, skipped, type Trial, warning } from './check.ts';

const REINSTALL = 'reinstall agency-hold';
const WEAKER = 'until then, `agency-hold run --enforce text` works, and is weaker';
const INSIDE = 'this is inside an instance, which has its filter already';
const NO_RELAY =
  "pidfd_getfd is forbidden here, as in a default container, so a library's requests cannot be read: every connection to a held database or server is refused, and one to a forge or registry goes unread";
const TEXT_MODE =
  'the kernel gate needs Linux, so agents run in text mode, which is weaker: it misses what a program itself writes, connects to or starts by path';

export async function checkFilter(): Promise<Finding> {
  if (!system.supportsGate) return warning(TEXT_MODE, 'for the gate, run the agent in a Linux machine or container');
  if (!existsSync(gateBinary())) return failed(`${gateBinary()} is missing`, REINSTALL);
  if (locate().instance) return skipped(INSIDE);
  const { succeeded, cause, stdout } = await runTrial([gateBinary(), 'probe']);
  if (!succeeded) return failed(cause, `${stdout.trim() || REINSTALL}; ${WEAKER}`);
  const problems = system.cannotFollowUsers(process.pid) ? [OTHER_USERS.problem] : [];
  if (!(await runTrial([gateBinary(), 'probe-sharing'])).succeeded) problems.push(NO_RELAY);
  // Docker's seccomp profile allows pidfd_getfd with that capability, whoever the user is.
  if (problems.length > 0) return warning(problems.join('; '), OTHER_USERS.fix);
  return ok('a seccomp filter was installed and answered');
}

export async function checkTerminal(): Promise<Finding> {
  const { spawn } = await import('node-pty');
  await new Promise((resolve) => spawn('/bin/sh', ['-c', ':'], { cwd: '/' }).onExit(resolve));
  return ok('a program ran in a pseudo-terminal');
}

export async function checkDaemon(): Promise<Finding> {
  const { daemon, problems, faults } = await ask('status', { cwd: callerContext().cwd });
  if (problems.some((problem) => !faults.includes(problem)))
    return failed(problems.join('; '), 'see `agency-hold status` and `agency-hold log --verify`');
  if (faults.length > 0)
    return warning(`it answers, and lately recorded: ${faults.join('; ')}`, 'the checks below may name the cause');
  if (daemon.version === VERSION) return ok(`it answers, with its state in ${daemon.home}`);
  return warning(`it is version ${daemon.version}, and this is ${VERSION}`, 'run `agency-hold daemon stop`');
}

/** Holds a command and a path in a throwaway project, and tries both from an agent's script, whose text is not judged. */
async function tryHolds(root: string): Promise<Finding> {
  const cwd = join(root, 'project');
  mkdirSync(cwd);
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}`, HOME: root, AGENCY_HOLD_HOME: join(root, 'state') };
  const cli = (...args: string[]): Promise<Trial> => runTrial(ownCommand(...args), { cwd, env });
  // Text mode sees a write only when a command names the file.
  const write = system.supportsGate ? '(echo > kept)' : 'cp agent.sh kept';
  writeFileSync(join(cwd, 'agent.sh'), `mkdir free; mkdir held; ${write}; true\n`);
  const made = (name: string): boolean => existsSync(join(cwd, name));
  try {
    for (const step of [
      ['hold', 'mkdir held'],
      ['hold', '--path', 'kept'],
      ['run', '--', 'sh', 'agent.sh'],
    ]) {
      const { succeeded, cause } = await cli(...step);
      if (!succeeded) return failed(`\`${step[0]}\` failed: ${cause}`, `deal with any failure above, or ${REINSTALL}`);
    }
  } finally {
    await cli('daemon', 'stop');
  }
  if (made('held') || made('kept')) return failed('a held step ran', `do not rely on holds here; ${REINSTALL}`);
  if (!made('free')) return failed('a command that was not held did not run', REINSTALL);
  const refused = system.supportsGate ? 'a write to a held path' : 'a command that names a held path';
  return ok(`a held command and ${refused} were refused, and another command ran`);
}

export async function checkRefusal(): Promise<Finding> {
  if (locate().instance) return skipped(INSIDE);
  let root: string;
  try {
    root = mkdtempSync(join(tmpdir(), 'agency-hold-doctor-'));
  } catch (error) {
    return failed(`cannot make a temporary folder (${messageOf(error)})`, 'set TMPDIR to one that you can write to');
  }
  try {
    return await tryHolds(root);
  } finally {
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  }
}
