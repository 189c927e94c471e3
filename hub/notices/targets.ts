// Where notices go, and who may have them there.
import type { Selectable } from 'kysely';
import type { Roles } from '../../client/hub/views.ts';
import { hasRole } from '../store/roles.ts';
import type { Db, Tables } from '../store/tables.ts';

/** With the person who set it, as they now are. */
export type Target = Selectable<Tables['targets']> & {
  by: string;
  roles: Roles;
  revokedAt: string | null;
  signInsFrom: string;
};

export function targetsOf(db: Db, id?: string): Promise<Target[]> {
  return db
    .selectFrom('targets')
    .innerJoin('people', 'people.id', 'targets.person')
    .selectAll('targets')
    .select(['people.name as by', 'roles', 'revokedAt', 'signInsFrom'])
    .$if(id !== undefined, (query) => query.where('targets.id', '=', id as string))
    .orderBy('targets.createdAt')
    .execute();
}

/** A target lasts no longer than its person's right to it. A push ends with their sessions, since a device may be lost. */
export function isGone({ kind, hasEnded, revokedAt, createdAt, signInsFrom, roles }: Target): boolean {
  return hasEnded || revokedAt !== null || (kind === 'push' ? createdAt < signInsFrom : !hasRole(roles, 'admin'));
}

export function reaches(target: Target, project: string): boolean {
  if (isGone(target)) return false;
  if (target.kind === 'push') return hasRole(target.roles, 'viewer', project);
  return hasRole(target.roles, 'admin', project) && target.projects.some((each) => each === '*' || each === project);
}
