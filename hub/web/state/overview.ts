// What every screen knows: who is signed in, their projects, and what waits.
import { createContext } from 'preact';
import { useContext } from 'preact/hooks';
import type { RouteResponse } from '../../../client/hub/routes.ts';
import { hasRole } from '../../store/roles.ts';
import type { Query } from './hooks.ts';

export type Me = RouteResponse<'GET /v1/me'>;

interface Facts {
  me: Me;
  projects: RouteResponse<'GET /v1/projects'>;
  inbox: Query<RouteResponse<'GET /v1/inbox'>>;
}

export const Overview = createContext({} as Facts);

export const useOverview = (): Facts => useContext(Overview);

/** Without a project: in any. */
export const useMayAct = (project?: string): boolean => hasRole(useOverview().me.roles, 'member', project);
