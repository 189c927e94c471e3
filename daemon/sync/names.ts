// The names that a hub goes by: its address, a project's, and those of holds and moves.
import { execFile } from 'node:child_process';
import { hash } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { pathsOf } from '../../model/projects.ts';
import { type Hold, isIdTaken, type Move, type State, type Things } from '../../model/state.ts';
import type { Lookup } from '../../model/table.ts';
import { Failure } from '../../platform/failure.ts';
import { realOrGiven } from '../../platform/files.ts';
import { orElse } from '../../platform/system/facts.ts';
import { placeOfUrl } from '../../policy/grammar/repository-urls.ts';
import { gitFolderOf } from '../project.ts';

const GIT_PATIENCE_MS = 10_000;

/** The error never repeats the text, which may be a secret. */
export function readInvitation(text: string, what: string): { url: string; secret?: string } {
  const url = URL.canParse(text.trim()) ? new URL(text.trim()) : undefined;
  if (!url || !/^https?:$/.test(url.protocol))
    throw new Failure(`${what} is no hub's URL; give all that \`agency-hold hub invite\` printed`, 'usage');
  return { url: url.origin, secret: url.hash.slice(1) || undefined };
}

/** A folder's path must not leave the machine, so its digest stands for it. */
function folderName(project: string, path: string): string {
  const given = resolve(project, path.replace(/^~(?=\/)/, homedir()));
  const folder = realOrGiven(existsSync(given) ? given : `${given}.git`).replace(/\/\.git$/, '');
  return `local/${basename(folder, '.git').slice(0, 100)}-${hash('sha256', folder).slice(0, 8)}`;
}

const spelled = (name: string): string => name.replace(/[\s\p{C}]/gu, '-').slice(0, 200);

/** Its `origin` in one spelling. Undefined when it has none. */
export async function projectName(project: string): Promise<string | undefined> {
  const folder = gitFolderOf(project);
  if (!folder) return undefined;
  const argv = ['--git-dir', folder, 'remote', 'get-url', 'origin'];
  const url = (
    await promisify(execFile)('git', argv, { timeout: GIT_PATIENCE_MS }).catch(() => undefined)
  )?.stdout.trim();
  if (!url) return undefined;
  const sshConfig = (): string => orElse('', () => readFileSync(join(homedir(), '.ssh', 'config'), 'utf8'));
  const name = placeOfUrl(url, sshConfig, (path) => folderName(project, path));
  return name && spelled(name);
}

/** For a project that has no origin. */
export const ownName = (project: string): string => spelled(folderName(project, '.'));

/** Whether it is the hub on this machine that all of a person's projects join, as that of `agency-hold web` is. */
export const isOwnHub = ({ team }: State, hub: string): boolean =>
  team.all?.hub === hub && new URL(hub).hostname === 'localhost';

export const isHold = (thing: Hold | Move): thing is Hold => 'placed' in thing;
export const projectOf = (thing: Hold | Move): string => (isHold(thing) ? thing.project : thing.made.project);

export function hubIdOf(thing: Hold | Move): string {
  return isHold(thing) ? (thing.placed.sharedAs ?? thing.placed.id) : (thing.sharedAs ?? thing.made.id);
}

const aliasIn = (project: string, id: string): string => hash('sha256', `${project}\0${id}`).slice(0, 20);

export const isFromOwnFile = ({ by }: Hold): boolean => by.kind === 'file' && by.machine === undefined;

/** The hold or move that stands for one of the hub's in this clone. A copy from the hub comes before a holds file's. */
export function findIn<K extends 'holds' | 'moves'>(
  state: State,
  kind: K,
  project: string,
  id: string,
): Things[K] | undefined {
  const things = state[kind] as Lookup<Hold | Move> as Lookup<Things[K]>;
  const own = things.get(id);
  const here = own && projectOf(own) === project ? own : undefined;
  if (here && !(isHold(here) && isFromOwnFile(here))) return here;
  const copies = pathsOf(state, project).map((path) => things.get(aliasIn(path, id)));
  return copies.find(Boolean) ?? here;
}

/** Each clone has a copy of its own, and only the first can have the hub's id. */
export function idsFor(state: State, project: string, id: string): { id: string; sharedAs?: string } {
  return isIdTaken(state, id) ? { id: aliasIn(project, id), sharedAs: id } : { id };
}
