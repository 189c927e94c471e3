// What the command line asks of the daemon about hubs. The daemon has the keys and the sign-ins, and makes the calls.
import * as z from 'zod';
import type { RouteResponse } from './hub/routes.ts';
import type { Roles } from './hub/views.ts';

const cwd = z.string().startsWith('/');
/** The caller's variables, which name a proxy and authorities. */
const env = z.record(z.string(), z.string()).optional();
const flag = z.boolean().optional();

export const hubRequests = {
  /** `url` is a machine's invitation, or the address of a hub that has admitted this machine. */
  hubJoin: z.strictObject({ cwd, env, url: z.string(), as: z.string().optional(), all: flag }),
  hubLeave: z.strictObject({ cwd, all: flag }),
  hubStatus: z.strictObject({ cwd, all: flag }),
  /** `who` is a person's invitation, or a name. */
  hubLogin: z.strictObject({ cwd, env, who: z.string().optional(), passphrase: z.string() }),
  hubLogout: z.strictObject({}),
  /** Without `ids`, every claim of the project. */
  hubConfirm: z.strictObject({ cwd, ids: z.array(z.string().min(1)).optional() }),
  hubInvite: z.strictObject({
    cwd,
    kind: z.enum(['person', 'machine']),
    name: z.string(),
    role: z.enum(['viewer', 'member', 'admin']).optional(),
    projects: z.array(z.string()).optional(),
    reusable: flag,
  }),
  hubRevoke: z.strictObject({ cwd, name: z.string() }),
  hubPrune: z.strictObject({ cwd, olderThanMs: z.number(), project: z.string().optional() }),
  /** A hub of this state folder lends its owner's token, for as long as this connection lasts. */
  hubOwner: z.strictObject({ url: z.string(), localUrl: z.string(), ownerToken: z.string() }),
};

/** A machine has let this go for itself. It binds the others until a person confirms that. */
export interface ClaimView {
  id: string;
  /** The hold's name, or the move's kind and text. */
  what: string;
  how: string;
  /** The steps that a pass frees, and the end of a time limit. A release with neither is for good. */
  steps?: number[];
  until?: string;
  text?: string;
  by: string;
  machine: string;
  at: string;
}

/** One project at one hub, as this machine sees it. */
export interface HubView {
  url: string;
  /** The project's name there, and this machine's. */
  name: string;
  machine?: string;
  /** Its clones on this machine. */
  projects: string[];
  connected: boolean;
  downSince?: string;
  /** Whether some events do not get through although it is connected. `problems` says why. */
  isStuck?: boolean;
  /** The proxy that it is reached through, without a password. */
  proxy?: string;
  /** How many events wait to be sent. */
  queued: number;
  signedIn?: { name: string; until: string };
  claims: ClaimView[];
  /** Ready to print. */
  problems: string[];
}

export interface HubResults {
  /** `all` is the hub that every project joins. */
  hubJoin: { hubs: HubView[]; all?: string; warnings: string[] };
  hubLeave: { left: string[]; warnings: string[] };
  hubStatus: { hubs: HubView[]; all?: string; warnings?: string[] };
  hubLogin: { url: string; name: string; roles: Roles; until: string };
  hubLogout: { names: string[] };
  hubConfirm: { confirmed: ClaimView[]; warnings: string[] };
  hubInvite: RouteResponse<'POST /v1/invite'>;
  hubRevoke: RouteResponse<'POST /v1/revoke'>;
  hubPrune: RouteResponse<'POST /v1/prune'>;
  hubOwner: null;
}
