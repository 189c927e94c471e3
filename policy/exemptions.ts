// All that a hold would match and yet leaves free: whole attempts in `exemptionOf`, and single matches in `isExcused`.
import { basename } from 'node:path';
import type { Attempt, Case, Decision, Places } from './attempt.ts';
import { treeAround } from './effects/worktrees.ts';
import { workOf } from './grammar/running.ts';
import { isOnlyLookup } from './match/held-words.ts';
import type { Examination, Match, Subject, World } from './types.ts';
import { isSurely } from './world-failure.ts';

export function exemptionOf({ attempt, places, world }: Case): Decision['exemption'] {
  const { isMoveTool, isHousekeeping, layer, watchedFor, subjects } = attempt;
  if (isMoveTool) return 'move';
  if (isHousekeeping) return 'housekeeping';
  if (layer === 'effect' && subjects().every((each) => isHostsOwnChange(each, attempt, world))) return 'host file';
  if (watchedFor && subjects().every((each) => isHarmlessConnection(each, places))) return 'harmless connection';
  return undefined;
}

/** A host's own arguments are its prompt, so a held command among them is no reason to watch it. */
export function isHostsPrompt({ host }: Attempt): boolean {
  return host !== undefined && host.role !== 'command';
}

export function isExcused(match: Match, subject: Subject, { reached }: Examination, given: Case): boolean {
  const { attempt, releases, places } = given;
  const { newHolds, process, isHandedOn } = attempt;
  const hold = releases.state.holds.get(match.holdId);
  const work = (): ReturnType<typeof workOf> => workOf(process?.callers());
  if (isHandedOn?.(match)) return true;
  // A running wrapper is left alone: what it wraps is either running too, or is refused when it comes.
  if (newHolds && (match.laterExec || !newHolds.includes(match.holdId))) return true;
  // The pull that brings a hold may finish. Killed, it would leave its locks and half a merge.
  if (newHolds && hold?.by.kind === 'file' && (work() === 'moves tree' || work() === 'brings files')) return true;

  // Making, moving or removing another worktree is not the change to its copy of a path that was held.
  if (!hold || !(hold.placed.compiled.readAs ?? [hold.placed]).some(({ kind }) => kind === 'path')) return false;
  const others = places.treesOf(hold.project).filter((tree) => tree !== hold.project && tree !== hold.placed.root);
  if (subject.layer === 'file') {
    const tree = treeAround(subject.path, others);
    return tree !== undefined && (places.isBeingMade(tree) || work() === 'moves worktree');
  }
  const swept = reached?.swept ?? [];
  return match.movesWorktree === true && swept.length > 0 && swept.every((folder) => others.includes(folder));
}

/** Neither a name lookup nor the daemon's socket, through which the moves come, can run a command for a program. */
function isHarmlessConnection(subject: Subject, { stateFolder }: Places): boolean {
  if (subject.layer !== 'connect') return false;
  return isOnlyLookup(subject.address, subject.port) || subject.address.startsWith(`${stateFolder}/`);
}

function isEmpty(path: string, world: World): boolean {
  const facts = world.lstat(path);
  return facts?.kind === 'folder' ? world.readFolder(path)?.length === 0 : facts?.kind === 'file' && facts.size === 0;
}

/** A host makes some files in the project for itself. Refusing them would stop every sandboxed command. */
function isHostsOwnChange(subject: Subject, { host, process }: Attempt, world: World): boolean {
  if (!host || !process || subject.layer !== 'file') return false;
  const [{ operation, path }, { profile, role }] = [subject, host];
  if (operation === 'delete') return role !== 'command' && host.made.has(path) && isSurely(() => isEmpty(path, world));
  const program = process.file();
  // A snapshot's git borrows the project's objects, and gives each a new date so that it is not collected.
  if (subject.isTimesOnly && role === 'service' && basename(program) === 'git' && path.includes('/.git/objects/')) {
    const { file, argv } = host.sessionLeader();
    return profile.isSnapshot?.(file, argv) ?? false;
  }
  // MCP servers share the host's session, so the role alone does not show that this is the host.
  const own = role === 'host' && profile.ownFiles?.program.test(program) ? profile.ownFiles : undefined;
  if (operation === 'write') return own?.rewrites?.test(path) ?? false;
  if (operation !== 'create' || subject.identity !== undefined) return false;
  return own?.creates.test(path) || (basename(program) === 'bwrap' && host.isSandbox());
}
