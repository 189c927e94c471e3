// What a process runs below, going by the execs that the daemon was told of. A program may write a title over its
// arguments, as npm does, so what the system shows of a running process counts only where execs go unseen.
import type { ProcessId } from '../../model/records.ts';
import { readArgv, readProcess, sameProcess } from '../../platform/processes.ts';
import { readShellArgv } from '../../platform/pure/shell-argv.ts';
import { system } from '../../platform/system.ts';
import type { Attempt } from '../../policy/attempt.ts';
import type { Layer } from '../../policy/types.ts';
import type { Started, Supervision } from '../instances/supervision.ts';

function subjectOf(supervision: Supervision, started: Started): Layer<'exec'> | undefined {
  const { path, argv, cwd, env = supervision.launchEnvironment } = started;
  if (started.subject) return started.subject;
  const file = supervision.services.judge.world.realPath(path.startsWith('/') ? path : `${cwd}/${path}`);
  if (file !== undefined) started.subject = { layer: 'exec', path, file, argv, cwd, env };
  return started.subject;
}

/** A script that is started by its path passes no stand-in, and its interpreter's arguments are all that tells of it. */
function asShown({ launchEnvironment: env }: Supervision, pid: number): Layer<'exec'>[] {
  const [file, cwd] = [system.linkOf(pid, 'exe'), system.linkOf(pid, 'cwd')];
  return file && cwd ? [{ layer: 'exec', path: file, file, argv: readArgv(pid), cwd, env }] : [];
}

function runsBelow(supervision: Supervision, family: ProcessId[]): Layer<'exec'>[] {
  const byProcess = family.map((process, at) => {
    const child = family[at - 1];
    const first = sameProcess(process, supervision.roles.agent) ? (supervision.launched ?? []) : [];
    const told = [first, supervision.execOf(process)?.started ?? []]
      .flat()
      .filter(({ elders }) => !child || !elders.includes(child.pid))
      .flatMap((started) => subjectOf(supervision, started) ?? []);
    return child && !supervision.backend.seesEveryExec ? [...told, ...asShown(supervision, process.pid)] : told;
  });
  return byProcess.reverse().flat();
}

/** Whether this is the process that talks to the model. A host may be started by a launcher, beside its MCP servers. */
export function isAgentItself({ roles, profile }: Supervision, pid: number): boolean {
  const argv = readArgv(pid);
  if (pid === roles.agent?.pid) return !readShellArgv(argv);
  const process = readProcess(pid);
  if (!profile || !process || roles.roleOf(process) !== 'host') return false;
  const program = [system.linkOf(pid, 'exe'), argv[0], argv.slice(1).find((word) => !word.startsWith('-'))];
  return program.some((path) => path?.includes(profile.name));
}

export function callerFacts(supervision: Supervision, lineage: () => ProcessId[]): Attempt['caller'] {
  return {
    runsBelow: () => runsBelow(supervision, lineage()),
    isAgent: () => lineage().some(({ pid }, at) => at === 0 && isAgentItself(supervision, pid)),
  };
}
