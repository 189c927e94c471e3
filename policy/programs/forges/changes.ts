// What a request asks of a forge, however it is spelled, and the actions of the commands that would do the same.
import type { Word } from '../../../parser/types.ts';
import type { Action, Target } from '../../grammar/action.ts';
import type { CommandLine } from '../../grammar/line.ts';
import { placeOfUrl } from '../../grammar/repository-urls.ts';
import { actionsOf } from '../../grammar/summary.ts';
import { named, nameTarget, unknownFact, type Where } from '../../grammar/targets.ts';
import type { Environment } from '../../types.ts';
import { workflowNames } from '../workflows.ts';
import { Hidden, isObject, targetOf, textIn } from './values.ts';

/** Where the asker works. */
export interface Project extends Where {
  env: Environment;
}

export interface Asker {
  purpose: 'hold' | 'attempt';
  /** Tells the other names of a remote or a workflow. A hold needs none, since an attempt offers them all. */
  project?: Project;
}

/** What a `gh` command does. Values are as the request gave them. */
interface Command {
  verb: string;
  roles?: Record<string, unknown>;
  /** Each is a qualifier if it is true, and may be one if it is hidden. */
  flags?: Record<string, unknown>;
  /** A workflow's inputs. */
  inputs?: unknown;
  /** A hidden value that decides whether the request does this at all. */
  dependsOn?: Hidden;
}

interface RefChange {
  /** What goes before `name` to make it a full one. */
  folder: string;
  name: unknown;
  force?: unknown;
  deletes?: unknown;
  /** Whether the request's path names the ref. A hold on one file's contents is not one on every push. */
  isInPath?: boolean;
}

export type ForgeChange = Command | RefChange;

export interface ForgeRepository {
  isGitLab: boolean;
  /** As `github.com`. */
  server: string;
  /** `owner/name`. Empty for a hold that names none. */
  names: Target[];
}

export const BY_ID = [unknownFact('only the server knows which repository has that id')];

/** glab's words for gh's commands. */
const GLAB_VERBS: Record<string, string> = {
  'pr merge': 'mr merge',
  'pr create': 'mr create',
  'workflow run': 'ci run',
};

export const branch = (name: unknown, rest?: Partial<RefChange>): ForgeChange => ({
  folder: 'refs/heads/',
  name,
  ...rest,
});

/** A command on a pull request or an issue. Without `number`, the request does not show which. */
export const numbered = (verb: string, number?: unknown): Command => ({ verb, roles: { number } });

/** The change, if the value is the wanted one or may be. */
export function when(value: unknown, wanted: string, change: Command): ForgeChange[] {
  if (value instanceof Hidden) return [{ ...change, dependsOn: value }];
  return textIn(value)?.toLowerCase() === wanted ? [change] : [];
}

/** `owner/name`, from that or from a URL. */
function repositoryName(text: string): string {
  return text
    .toLowerCase()
    .replace(/\.git\/?$|\/$/, '')
    .split(/[/:]/)
    .slice(-2)
    .join('/');
}

export const plainRepository = (target: Target): Target =>
  target.kind === 'name' ? named(repositoryName(target.value)) : target;

/** The repository that an operand names. */
export function repositoryIn(word: Word): Target[] {
  const isOwnerless = word.known && !word.text.includes('/');
  return [nameTarget(word), ...(isOwnerless ? [unknownFact('its words do not name the owner')] : [])];
}

/** With several remotes, a client's choice depends on its own settings. */
export function ownRepository({ world, cwd, call }: CommandLine): string | undefined {
  const rows = cwd ? world.git(['config', '--get-regexp', '^remote\\..*\\.url$'], cwd, call.env) : undefined;
  const [only, other] = new Set(rows?.match(/(?<=^[^ \n]+ )[^ \n]*/gm)?.map(repositoryName));
  return other === undefined ? only : undefined;
}

/** The project's remotes that are on other machines. */
export function remotesOf(project: Project | undefined): { name: string; place: string }[] {
  if (project?.cwd === undefined) return [];
  const { world, cwd, env } = project;
  const rows = world.git(['config', '--get-regexp', '^remote\\..*url$'], cwd, env);
  const sshConfig = (): string | undefined => world.readText(`${env.HOME}/.ssh/config`);
  return [...(rows?.matchAll(/^remote\.(\S+)\.(?:push)?url (.+)$/gm) ?? [])].flatMap(([, name, url]) => {
    const place = url && placeOfUrl(url, sshConfig, () => undefined);
    return name && place ? { name, place } : [];
  });
}

/** A place under each name that a hold may have for it: forges ignore case, and a remote may be held by its name. */
export function remoteNames(place: string, project: Project | undefined): Target[] {
  const others = remotesOf(project).filter((each) => each.place.toLowerCase() === place.toLowerCase());
  return [...new Set([place, ...others.flatMap((each) => [each.place, each.name])])].map(named);
}

const isOn = (value: unknown): boolean => /^(?:true|1)$/i.test(String(textIn(value)));

function flagsOf(given: Record<string, unknown>): [flags: Record<string, boolean>, hidden: Hidden | undefined] {
  const flags = Object.fromEntries(Object.entries(given).map(([name, value]) => [name, isOn(value)]));
  return [flags, Object.values(given).find((value) => value instanceof Hidden)];
}

function commandActions(command: Command, { isGitLab, names }: ForgeRepository, asker: Asker): Action[] {
  const { verb, roles = {}, inputs, dependsOn } = command;
  const isHold = asker.purpose === 'hold';
  // A hold on a request must not grow into one on every pull request, or on every pipeline.
  if (isHold && (isGitLab || dependsOn || Object.values(roles).some((value) => textIn(value) === undefined))) return [];
  const pairs = Object.entries(isObject(inputs) ? inputs : {}).map(
    ([name, value]) => [`input ${name}`, value] as const,
  );
  const targets = Object.fromEntries(
    [...Object.entries(roles), ...pairs].map(([role, value]) => {
      const target = targetOf(role, value, role === 'name' ? (text) => text.toLowerCase() : undefined);
      return [role, role === 'workflow' && asker.project ? workflowNames(asker.project, target) : [target]];
    }),
  );
  const repository = names.map(plainRepository);
  const [flags, hidden] = flagsOf(command.flags ?? {});
  const rest = {
    ...(hidden && { unknownOption: hidden.source }),
    ...(dependsOn && { assumes: `${dependsOn.source} says so` }),
  };
  const gh = actionsOf('gh')(verb, { repository, ...targets }, flags, rest);
  return isGitLab ? [gh, actionsOf('glab')(GLAB_VERBS[verb] ?? verb, gh.targets, flags, rest)] : [gh];
}

function pushActions(change: RefChange, { server, names }: ForgeRepository, asker: Asker): Action[] {
  const isNamed = names.every(({ kind }) => kind === 'name');
  if (names.length === 0 || (asker.purpose === 'hold' && !(change.isInPath && isNamed))) return [];
  const remote = names.flatMap((each): Target | Target[] => {
    if (each.kind === 'name') return remoteNames(`${server}/${each.value}`, asker.project);
    return each.kind === 'unknown word'
      ? { ...each, prefix: `${server}/` }
      : { kind: 'name', value: server, deep: true };
  });
  const ref = [targetOf('branch', change.name, (name) => (name.startsWith('refs/') ? name : change.folder + name))];
  const [flags, hidden] = flagsOf({ force: change.force, delete: change.deletes });
  const rest = {
    ...(hidden && asker.purpose === 'attempt' && { unknownOption: hidden.source }),
    ...(names.some(({ kind }) => kind === 'unknown fact') && { assumes: 'it acts on the held repository' }),
  };
  return [actionsOf('git')('push', { remote, ref }, flags, rest)];
}

export function actionsOfChanges(changes: ForgeChange[], repository: ForgeRepository, asker: Asker): Action[] {
  return changes.flatMap((change) =>
    'verb' in change ? commandActions(change, repository, asker) : pushActions(change, repository, asker),
  );
}
