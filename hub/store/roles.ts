import type { Role, Roles } from '../../client/hub/views.ts';

const RANKS: Role[] = ['viewer', 'member', 'admin'];

export function roleIn(roles: Roles, project: string): Role | undefined {
  return Object.hasOwn(roles, project) ? roles[project] : roles['*'];
}

/** Without a project: in at least one. */
export function hasRole(roles: Roles, needed: Role, project?: string): boolean {
  const held = project === undefined ? Object.values(roles) : [roleIn(roles, project)];
  return held.some((role) => role !== undefined && RANKS.indexOf(role) >= RANKS.indexOf(needed));
}

/** Whether `roles` is an admin's everywhere that `others` reaches. */
export function governs(roles: Roles, others: Roles): boolean {
  const reached = ['*', ...Object.keys(others), ...Object.keys(roles)].filter((project) => roleIn(others, project));
  return reached.every((project) => hasRole(roles, 'admin', project));
}

/** `null` takes a project's role away. */
export type RoleChanges = Record<string, Role | null>;

export const withChanges = (roles: Roles, changes: RoleChanges): Roles =>
  Object.fromEntries(Object.entries({ ...roles, ...changes }).filter(([, role]) => role)) as Roles;

/** The projects, `*` among them, of which `before` is an admin and `after` is not. */
export const adminLostIn = (before: Roles, after: Roles): string[] =>
  Object.keys({ ...before, ...after }).filter(
    (project) => hasRole(before, 'admin', project) && !hasRole(after, 'admin', project),
  );

export const reachText = (project: string): string => (project === '*' ? 'all projects' : project);
