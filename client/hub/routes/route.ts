// What a route is, and the fields that several share.
import * as z from 'zod';
import { id, projectName as project } from '../events.ts';
import type * as view from '../views.ts';

/**
 * `machine`: a machine's token. `session`: a person's session or sign-in. `reader`: either of those.
 * `sign-in`: a person who has just proved it. `manager`: a sign-in, or a person at the hub's own state folder.
 */
export type Access = 'anyone' | 'machine' | 'reader' | 'session' | 'sign-in' | 'manager';

export interface HubRoute {
  about: string;
  access: Access;
  /** Needed in the request's `project`, or else in some project. */
  role?: view.Role;
  /** The query of a GET, or the JSON body of a POST. */
  request: z.ZodType;
  response: z.ZodType;
  /** The response is an endless stream of server-sent events. */
  streams?: true;
}

export const name = z
  .string()
  .normalize()
  .trim()
  .regex(/^[^\p{C}]{1,64}$/u, 'must be 1 to 64 printable characters');
export const secret = z.string().regex(/^[\w-]{40,100}$/, 'is not whole; copy all of it');
export const bytes = z.base64url();
export const none = z.object({});
export const item = { project, id };
