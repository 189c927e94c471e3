// Files that a host makes in the project for itself. Refusing them would stop every sandboxed command while a folder is held.
import { lstatSync, readdirSync } from 'node:fs';
import { basename } from 'node:path';
import { readArgv } from '../../platform/processes.ts';
import { system } from '../../platform/system.ts';
import type { Caller } from '../../policy/callers/roles.ts';
import type { Subject } from '../../policy/types.ts';
import type { Supervision } from '../instances/supervision.ts';

/** What each host has made, and may take away again while it is empty. */
const madeBy = new WeakMap<Supervision, Set<string>>();

function isEmpty(path: string): boolean {
  try {
    const facts = lstatSync(path);
    return facts.isDirectory() ? readdirSync(path).length === 0 : facts.isFile() && facts.size === 0;
  } catch {
    return false;
  }
}

export function isHostsOwnChange(supervision: Supervision, caller: Caller, effect: Subject): boolean {
  const { roles, profile } = supervision;
  if (!profile || effect.layer !== 'file') return false;
  const { operation, path } = effect;
  const role = roles.roleOf(caller);
  const program = system.linkOf(caller.pid, 'exe');
  // MCP servers share the host's session.
  const own = role === 'host' && profile.ownFiles?.program.test(program) ? profile.ownFiles : undefined;
  // A snapshot's git borrows the project's objects, and gives each a new date so that it is not collected.
  if (operation === 'mode') {
    const isOnObject = role === 'service' && basename(program) === 'git' && path.includes('/.git/objects/');
    return isOnObject && profile.isHousekeeping(system.linkOf(caller.sid, 'exe'), readArgv(caller.sid), true);
  }
  if (operation === 'write') return own?.rewrites?.test(path) ?? false;
  const made = madeBy.get(supervision) ?? new Set<string>();
  madeBy.set(supervision, made);
  if (operation === 'delete') return role !== 'command' && made.has(path) && isEmpty(path);
  if (operation !== 'create' || effect.identity !== undefined) return false;
  const isSandbox = basename(program) === 'bwrap' && roles.isHostsSandbox(caller, readArgv(caller.pid));
  if (!isSandbox && !own?.creates.test(path)) return false;
  made.add(path);
  return true;
}
