// Where notices go, and who may have them there.
import type { Selectable } from 'kysely';
import type { NoticeTarget, Roles } from '../../client/hub/views.ts';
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

/** The projects that a webhook is for, by their names in its person's roles, where `*` stands for the unnamed ones. */
const namesIn = ({ projects, roles }: Target): string[] =>
  projects.includes('*') ? [...new Set(['*', ...Object.keys(roles)])] : projects;

export const lostProjects = (target: Target): string[] =>
  namesIn(target).filter((project) => !hasRole(target.roles, 'admin', project));

/** A target lasts no longer than its person's right to it. A push ends with their sessions, since a device may be lost. */
export function whyGone(target: Target): NoticeTarget['whyGone'] {
  if (target.hasEnded) return target.kind === 'push' ? 'unsubscribed' : 'revoked';
  if (target.revokedAt !== null) return 'revoked';
  if (target.kind === 'push') return target.createdAt < target.signInsFrom ? 'signed-out' : undefined;
  return lostProjects(target).length === namesIn(target).length ? 'demoted' : undefined;
}

export function reaches(target: Target, project: string): boolean {
  if (whyGone(target)) return false;
  if (target.kind === 'push') return hasRole(target.roles, 'viewer', project);
  return hasRole(target.roles, 'admin', project) && target.projects.some((each) => each === '*' || each === project);
}
