// A hub's routes: who may call each, with what, and what comes back. The server checks by this table, and its OpenAPI
// description is made from it. Callers import only its types.
import type * as z from 'zod';
import { ACCOUNT_ROUTES } from './routes/accounts.ts';
import { MACHINE_ROUTES } from './routes/machines.ts';
import { NOTICE_ROUTES } from './routes/notices.ts';
import { WORK_ROUTES } from './routes/work.ts';

export type { Access, HubRoute } from './routes/route.ts';

export const ROUTES = { ...ACCOUNT_ROUTES, ...MACHINE_ROUTES, ...WORK_ROUTES, ...NOTICE_ROUTES };

export type RouteName = keyof typeof ROUTES;
export type StreamName = {
  [Name in RouteName]: (typeof ROUTES)[Name] extends { streams: true } ? Name : never;
}[RouteName];
/** As a caller writes it, and as the server reads it. */
export type RouteRequest<Name extends RouteName> = z.input<(typeof ROUTES)[Name]['request']>;
export type RouteParams<Name extends RouteName> = z.output<(typeof ROUTES)[Name]['request']>;
export type RouteResponse<Name extends RouteName> = z.output<(typeof ROUTES)[Name]['response']>;
