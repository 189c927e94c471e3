// Commands that remove a thing with all that is in it. A hold on removing something that may be inside concerns them.
import { hasNamespace } from '../programs/kubernetes/kinds.ts';
import type { Action, Target } from './action.ts';

interface Container {
  /** The family and verb of the command that removes it. */
  removedBy: RegExp;
  /** What else that command's action must have. */
  when?: (attempt: Action) => boolean;
  /** What goes, in words. */
  what: string;
  /** The families and verbs of the commands that remove what is inside. */
  inside: RegExp;
  /** Whether the held thing is of a kind that is never inside. */
  isOutside?: (held: Action) => boolean;
  /** For each role that says where a held thing is, the role of the removing command that must agree with it. */
  roles: Record<string, string>;
}

const hasKind = ({ targets }: Action, test: (kind: string) => boolean): boolean =>
  targets.kind?.some((kind) => kind.kind === 'name' && test(kind.value)) ?? false;
const ENGINE = { engine: 'engine' };
const SUBSCRIPTION = { subscription: 'subscription' };

const CONTAINERS: Container[] = [
  {
    removedBy: /^kubectl delete$/,
    when: (attempt) => hasKind(attempt, (kind) => kind === 'namespace'),
    what: 'a namespace',
    inside: /^(?:kubectl delete|helm uninstall)$/,
    isOutside: (held) => hasKind(held, (kind) => !hasNamespace(kind)),
    roles: { namespace: 'name', context: 'context' },
  },
  {
    removedBy: /^docker (?:container prune|system reset)$/,
    what: 'every stopped container',
    inside: /^docker (?:container|compose) rm$/,
    roles: ENGINE,
  },
  {
    removedBy: /^docker (?:image prune|system reset|compose down)$/,
    when: ({ verb, qualifiers }) => verb === 'system reset' || qualifiers.some((word) => /^(?:all|images)$/.test(word)),
    what: 'images that it does not name',
    inside: /^docker image rm$/,
    roles: ENGINE,
  },
  {
    removedBy: /^docker (?:network prune|system reset)$/,
    what: 'every unused network',
    inside: /^docker network rm$/,
    roles: ENGINE,
  },
  { removedBy: /^docker stack rm$/, what: "a stack's services", inside: /^docker service rm$/, roles: ENGINE },
  {
    removedBy: /^az group delete$/,
    what: 'a resource group',
    inside: /^az (?!(?:group|ad|account|config|extension|devops|repos|pipelines) ).* (?:delete|delete-batch|purge)$/,
    roles: { ...SUBSCRIPTION, group: 'group' },
  },
  {
    removedBy: /^az storage account delete$/,
    what: 'a storage account',
    inside: /^az storage (?!account ).* delete(?:-batch)?$/,
    roles: { ...SUBSCRIPTION, '--account-name': 'name' },
  },
  {
    removedBy: /^az storage container delete$/,
    what: 'a storage container',
    inside: /^az storage blob delete(?:-batch)?$/,
    roles: { ...SUBSCRIPTION, '--account-name': '--account-name', container: 'name' },
  },
  {
    removedBy: /^az sql server delete$/,
    what: 'a database server',
    inside: /^az sql db delete$/,
    roles: { ...SUBSCRIPTION, group: 'group', '--server': 'name' },
  },
  {
    removedBy: /^gcloud projects delete$/,
    what: 'a project',
    inside: /^gcloud (?!(?:projects|config|organizations|resource-manager) ).* (?:delete|destroy|rm)$/,
    roles: { project: 'name' },
  },
  {
    removedBy: /^gcloud (?:sql|spanner) instances delete$/,
    what: 'a database server',
    inside: /^gcloud (?:sql|spanner) databases delete$/,
    roles: { project: 'project', '--instance': 'name' },
  },
  {
    removedBy: /^supabase projects delete$/,
    what: 'a project',
    inside: /^supabase (?:db reset|functions delete)$/,
    isOutside: ({ targets }) => targets.place?.some((place) => 'value' in place && place.value === 'local') ?? false,
    roles: { project: 'project' },
  },
  {
    removedBy: /^gh repo delete$/,
    what: 'a repository',
    inside: /^gh (?:release|issue|secret|variable|run) delete$/,
    roles: { repository: 'repository' },
  },
];

/** What the attempt removes that may contain the held thing, and where that is, by the hold's own roles. */
export function containerOf(
  held: Action,
  attempt: Action,
): { what: string; targets: Record<string, Target[]> } | undefined {
  const found = CONTAINERS.find(
    ({ removedBy, when, inside, isOutside }) =>
      removedBy.test(`${attempt.family} ${attempt.verb}`) &&
      inside.test(`${held.family} ${held.verb}`) &&
      (when?.(attempt) ?? true) &&
      !isOutside?.(held),
  );
  // A hold on forcing a removal is about the force.
  if (!found || held.qualifiers.includes('force')) return undefined;
  const roles = Object.entries(found.roles).map(([role, given]) => [role, attempt.targets[given] ?? []]);
  return { what: found.what, targets: Object.fromEntries(roles) };
}
