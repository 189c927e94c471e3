// What a running process is doing, as subjects for `decide`.
import { constants, realpathSync } from 'node:fs';
import { orElse } from '../../platform/system/facts.ts';
import { system } from '../../platform/system.ts';
import type { TreeProcess } from '../../policy/callers/conversation.ts';
import type { Exec } from '../../policy/callers/roles.ts';
import type { HoldSet } from '../../policy/match/hold-set.ts';
import type { Subject } from '../../policy/types.ts';
import { callersOf } from '../decisions/process-facts.ts';
import type { Supervision } from './supervision.ts';

type Command = Pick<Exec, 'path' | 'argv' | 'cwd'>;

/** Where the system does not tell its program or folder, its name and its parent's folder stand in. */
function presentCommand({ execs, instance }: Supervision, { pid, ppid, argv }: TreeProcess): Command {
  const link = (name: 'exe' | 'cwd', otherwise: string): string => {
    const path = system.linkOf(pid, name);
    return path === '/' && !system.supportsGate ? otherwise : path;
  };
  const cwd = link('cwd', (execs.get(pid) ?? execs.get(ppid) ?? instance.launch).cwd);
  return { path: link('exe', argv[0] ?? '/'), argv, cwd };
}

/** Without a gate, a process may have become another program since its last known exec, as `sh -c CMD` does. */
function commandsOf(supervision: Supervision, each: TreeProcess): Command[] {
  const known = supervision.execOf(each);
  if (!known) return [presentCommand(supervision, each)];
  const args = known.argv.slice(1).join(' ');
  const isCurrent = supervision.backend.seesEveryExec || (args !== '' && each.argv.join(' ').endsWith(` ${args}`));
  return isCurrent ? [known] : [known, presentCommand(supervision, each)];
}

function execOf(supervision: Supervision, each: TreeProcess, { path, argv, cwd }: Command): Subject {
  return {
    layer: 'exec',
    path,
    // The program's file may be gone, though the process still has it.
    file: orElse(undefined, () => realpathSync.native(path)) ?? system.linkOf(each.pid, 'exe'),
    argv,
    cwd,
    env: supervision.environmentOf(each.pid),
    callers: callersOf(each.ppid),
    launch: each.pid === supervision.roles.agent?.pid,
  };
}

/** A folder is open only to be listed. */
function openReads({ services }: Supervision, pid: number): string[] {
  return system
    .descriptorsOf(pid)
    .filter(({ fd, target }) => target.startsWith('/') && system.accessMode(pid, fd) !== constants.O_WRONLY)
    .flatMap(({ target }) => (services.judge.world.lstat(target)?.kind === 'file' ? target : []));
}

/** Only the kinds of subject that these holds could match. */
export function doingsOf(supervision: Supervision, each: TreeProcess, set: HoldSet): Subject[] {
  const { execs, paths, ports } = set.watch;
  const reads = set.paths.all.some(({ kind }) => kind === 'read') ? openReads(supervision, each.pid) : [];
  const writes = paths.length > 0 ? system.openWrites(each.pid) : [];
  const connections = ports === 'all' || ports.length > 0 ? system.openConnections(each.pid) : [];
  return [
    ...(execs ? commandsOf(supervision, each) : []).map((command) => execOf(supervision, each, command)),
    ...writes.map((file): Subject => ({ layer: 'file', operation: 'write', ...file })),
    ...reads.map((path): Subject => ({ layer: 'file', operation: 'read', path })),
    ...connections.map((connection): Subject => ({ layer: 'connect', ...connection })),
  ];
}
