// A hub's routes: who may call each, with what, and what comes back. The server checks by this table, and its OpenAPI
// description is made from it. Callers import only its types.
import * as z from 'zod';
import { holdName, id, projectName as project, reading, signedEvent, text } from './events.ts';
import { LIMITS } from './limits.ts';
import { reportQuery, teamReport } from './report.ts';
import * as view from './views.ts';

/**
 * `machine`: a machine's token. `session`: a person's session or sign-in. `reader`: either of those.
 * `sign-in`: a person who has just proved it. `manager`: a sign-in, or a person at the hub's own state folder.
 */
export type Access = 'anyone' | 'machine' | 'reader' | 'session' | 'sign-in' | 'manager';

export interface Route {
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

const name = z
  .string()
  .normalize()
  .trim()
  .regex(/^[^\p{C}]{1,64}$/u, 'must be 1 to 64 printable characters');
const secret = z.string().regex(/^[\w-]{40,100}$/, 'is not whole; copy all of it');
const passphrase = z.string().max(1024);
const newPassphrase = passphrase.min(
  LIMITS.shortestPassphrase,
  `needs at least ${LIMITS.shortestPassphrase} characters`,
);
const none = z.object({});
const item = { project, id };
const knownIds = z.array(id).max(LIMITS.knownIds);
const page = {
  before: z.coerce.number<number>().int().optional(),
  limit: z.coerce.number<number>().int().min(1).max(LIMITS.pageLength).default(50),
};
const search = z.string().max(200).optional();
const newHold = holdName.extend({ reason: text.optional() });

/** WebAuthn's answers, in their JSON form. */
const bytes = z.base64url();
const credential = z.object({ id: bytes.max(1400), rawId: bytes, type: z.literal('public-key') });
const newPasskey = {
  label: name,
  credential: credential.extend({ response: z.object({ clientDataJSON: bytes, attestationObject: bytes }) }),
};
const assertion = credential.extend({
  response: z.object({ clientDataJSON: bytes, authenticatorData: bytes, signature: bytes }),
});

const targetUrl = z.string().trim().max(LIMITS.lineLength);

export const ROUTES = {
  'POST /v1/join': {
    about: 'Admits a machine by an invitation. The machine makes its own key and token, so a repeat changes nothing.',
    access: 'anyone',
    request: z.object({ invitation: secret, publicKey: z.base64url().length(43), token: secret }),
    response: z.object({ machine: id, name: z.string(), projects: z.array(z.string()), isRunner: z.boolean() }),
  },
  'POST /v1/invitation': {
    about: 'Says what an invitation is for, without using it.',
    access: 'anyone',
    request: z.object({ invitation: secret }),
    response: view.invitationView,
  },
  'POST /v1/sign-up': {
    about: "Uses a person's invitation, and sets the passphrase.",
    access: 'anyone',
    request: z.object({
      invitation: secret,
      passphrase: newPassphrase,
      wantsSession: z.boolean().optional(),
    }),
    response: view.signedIn,
  },
  'POST /v1/sign-in': {
    about: 'Signs a person in by passphrase.',
    access: 'anyone',
    request: z.object({ name, passphrase, wantsSession: z.boolean().optional() }),
    response: view.signedIn,
  },
  'POST /v1/sign-out': {
    about: 'Ends the token that it is called with.',
    access: 'session',
    request: none,
    response: none,
  },
  'GET /v1/me': { about: 'The person who calls.', access: 'session', request: none, response: view.me },
  'POST /v1/passphrase': {
    about: "Sets the caller's passphrase.",
    access: 'sign-in',
    request: z.object({ passphrase: newPassphrase }),
    response: view.me,
  },
  'POST /v1/passkeys/challenge': {
    about: 'Gives a challenge for making or using a passkey. It works once, within five minutes.',
    access: 'anyone',
    request: none,
    response: z.object({ challenge: bytes }),
  },
  'POST /v1/passkeys/sign-up': {
    about: "Uses a person's invitation, with a new passkey.",
    access: 'anyone',
    request: z.object({ invitation: secret, ...newPasskey }),
    response: view.signedIn,
  },
  'POST /v1/passkeys/sign-in': {
    about: 'Signs a person in by passkey.',
    access: 'anyone',
    request: z.object({ credential: assertion, wantsSession: z.boolean().optional() }),
    response: view.signedIn,
  },
  'POST /v1/passkeys/add': {
    about: 'Gives the caller one more passkey.',
    access: 'sign-in',
    request: z.object(newPasskey),
    response: view.me,
  },
  'POST /v1/passkeys/remove': {
    about: "Removes a passkey, and ends all the caller's sessions and sign-ins but those in the reply.",
    access: 'sign-in',
    request: z.object({ id: bytes }),
    response: view.signedIn,
  },

  'POST /v1/sync': {
    about: 'Streams all that is open in a project, and what became of the named holds and moves; then each change.',
    access: 'machine',
    role: 'member',
    request: z.object({ project, holds: knownIds, moves: knownIds }),
    response: view.syncMessage,
    streams: true,
  },
  'POST /v1/events': {
    about:
      "Takes a machine's events, each only after the one that it names as `prev`. `unread` ones are kept, and change nothing.",
    access: 'machine',
    role: 'member',
    request: z.object({ project, events: z.array(signedEvent).max(LIMITS.eventsInBatch) }),
    response: z.object({ acked: z.int(), unread: z.array(z.int()) }),
  },
  'POST /v1/applied': {
    about: 'A machine has journaled and enforced all up to `position`, but for `unplaced`. It is also the heartbeat.',
    access: 'machine',
    role: 'member',
    request: z.object({
      project,
      position: z.int().nonnegative(),
      /** Why, by hold. It replaces the last such list. */
      unplaced: z.record(id, z.string().max(LIMITS.lineLength)).optional(),
      readings: z
        .array(z.object({ hold: id, reading }))
        .max(LIMITS.idsInRecord)
        .optional(),
      outcomes: z
        .array(view.orderOutcome.extend({ order: id }))
        .max(LIMITS.idsInRecord)
        .optional(),
    }),
    response: none,
  },
  'POST /v1/pass': {
    about: "Takes a hold's single pass. Only a repeat with the same `attempt` is granted again.",
    access: 'machine',
    role: 'member',
    request: z.object({ project, hold: id, pass: id, attempt: id }),
    response: z.object({ granted: z.boolean(), hold: view.teamHold }),
  },
  'POST /v1/leave': {
    about: 'The machine no longer follows the project. Its holds and moves stay.',
    access: 'machine',
    role: 'member',
    request: z.object({ project }),
    response: none,
  },
  'GET /v1/coverage': {
    about: 'On how many machines the latest change of a hold or move is true.',
    access: 'reader',
    role: 'viewer',
    request: z.object(item),
    response: view.coverage,
  },
  'GET /v1/projects': {
    about: 'The projects that the caller may see, each with how many of its machines are online.',
    access: 'reader',
    request: none,
    response: z.array(z.object({ name: z.string(), role: view.role, machines: z.int(), online: z.int() })),
  },

  'GET /v1/live': {
    about: 'Streams the names of the projects in which something has changed.',
    access: 'session',
    request: none,
    response: z.object({ projects: z.array(z.string()) }),
    streams: true,
  },
  'GET /v1/inbox': {
    about: 'What waits for a person, oldest first. `more` counts what is left off.',
    access: 'session',
    request: z.object({ project: project.optional() }),
    response: z.object({ items: z.array(view.teamItem), more: z.int() }),
  },
  'GET /v1/item': {
    about: 'One hold, move or instance, with the latest attempts that its holds refused.',
    access: 'session',
    role: 'viewer',
    request: z.object(item),
    response: view.teamItem.extend({ refusals: z.array(view.refusal), coverage: view.coverage }),
  },
  'GET /v1/holds': {
    about: 'Holds, newest first.',
    access: 'session',
    request: z.object({
      project: project.optional(),
      state: z.enum(['open', 'dormant', 'released']).optional(),
      search,
      ...page,
    }),
    response: z.object({ holds: z.array(view.teamHold), next: z.int().optional() }),
  },
  'GET /v1/instances': {
    about: 'Instances, newest first.',
    access: 'session',
    request: z.object({ project: project.optional(), state: z.enum(['live', 'ended']).optional(), ...page }),
    response: z.object({
      instances: z.array(view.teamInstance.extend({ machine: view.presence })),
      next: z.int().optional(),
    }),
  },
  'GET /v1/report': {
    about: 'How moves and holds were honored and answered, in the runs that ended in the last `days`.',
    access: 'session',
    request: z.object({ project: project.optional(), ...reportQuery }),
    response: teamReport,
  },
  'GET /v1/history': {
    about:
      "Events and people's choices, newest first. With `project` and `after`, oldest first from that position, skipping none.",
    access: 'session',
    request: z.object({
      project: project.optional(),
      instance: id.optional(),
      item: id.optional(),
      kind: z
        .string()
        .regex(/^[a-z-]{1,20}$/)
        .optional(),
      search,
      after: z.coerce.number<number>().int().optional(),
      ...page,
    }),
    response: z.object({ entries: z.array(view.historyEntry), next: z.int().optional() }),
  },

  'POST /v1/holds': {
    about: 'Places a hold on every machine of a project.',
    access: 'session',
    role: 'member',
    request: newHold.extend({ project }),
    response: view.teamHold,
  },
  'POST /v1/uphold': {
    about: 'Marks an objection or hold as seen, takes back a pass or a time, and turns down a claim.',
    access: 'session',
    role: 'member',
    request: z.object({ ...item, text: text.optional(), after: id.nullable().optional() }),
    response: view.teamItem,
  },
  'POST /v1/orders': {
    about: 'Asks the machine that has an instance to pause or stop it, or any machine that is online to check a text.',
    access: 'session',
    role: 'member',
    request: z.object({ project, kind: view.order.shape.kind, instance: id.optional(), text: text.optional() }),
    response: view.order,
  },
  'GET /v1/order': {
    about: 'An order, with its outcome once there is one.',
    access: 'session',
    role: 'member',
    request: z.object(item),
    response: view.order,
  },
  'POST /v1/let-go': {
    about:
      'Answers, resumes, unlocks, releases, or stops a task that waits. `after` is the last choice seen, or null for none.',
    access: 'sign-in',
    role: 'member',
    request: z.object({
      ...item,
      action: view.action.exclude(['uphold']),
      text: text.optional(),
      forMs: z
        .int()
        .positive()
        .max(100 * 365 * 86_400_000)
        .optional(),
      step: z.int().positive().optional(),
      after: id.nullable().optional(),
    }),
    response: view.teamItem,
  },
  'POST /v1/replace': {
    about: 'Puts a hold in the place of another, with its reason and its move.',
    access: 'sign-in',
    role: 'member',
    request: newHold.extend({ ...item, after: id.nullable().optional() }),
    response: view.teamHold,
  },
  'POST /v1/confirm': {
    about: 'Confirms, in one step, what machines have claimed of these holds and moves.',
    access: 'sign-in',
    role: 'member',
    request: z.object({ project, ids: z.array(id).min(1).max(LIMITS.idsInRecord) }),
    response: z.object({ confirmed: z.array(id) }),
  },

  'GET /v1/notices': {
    about:
      "The caller's own targets, the webhooks of which they are an admin, and the key that a browser subscribes with.",
    access: 'session',
    request: none,
    response: z.object({ pushKey: bytes, targets: z.array(view.noticeTarget) }),
  },
  'POST /v1/notices/push': {
    about: "Sends the caller's notices to a browser. It replaces a target with the same endpoint.",
    access: 'sign-in',
    request: z.object({
      label: name,
      subscription: z.object({ endpoint: targetUrl, keys: z.object({ p256dh: bytes.max(100), auth: bytes.max(100) }) }),
    }),
    response: view.noticeTarget,
  },
  'POST /v1/notices/webhook': {
    about: 'Sends the notices of some projects, or of all, to Slack or ntfy. It replaces a target with the same URL.',
    access: 'sign-in',
    role: 'admin',
    request: z.object({
      label: name,
      kind: view.noticeTarget.shape.kind.exclude(['push']),
      url: targetUrl,
      projects: z.array(project).max(LIMITS.listLength).optional(),
    }),
    response: view.noticeTarget,
  },
  'POST /v1/notices/test': {
    about: 'Sends one notice now, with no retry. The target says how it went.',
    access: 'session',
    request: z.object({ id }),
    response: view.noticeTarget,
  },
  'POST /v1/notices/remove': {
    about: 'Removes a target, with the notices that it still had to get.',
    access: 'sign-in',
    request: z.object({ id }),
    response: none,
  },

  'GET /v1/accounts': {
    about: 'The people, machines and open invitations in the projects of which the caller is an admin.',
    access: 'session',
    role: 'admin',
    request: none,
    response: z.object({
      people: z.array(view.personView),
      machines: z.array(view.machineView),
      invitations: z.array(view.invitationView),
    }),
  },
  'POST /v1/invite': {
    about: 'Makes an invitation. One for a person who exists restores their sign-in.',
    access: 'manager',
    role: 'admin',
    request: z.object({
      kind: view.invitationView.shape.kind,
      name,
      role: view.role.optional(),
      projects: z.array(project).max(LIMITS.listLength).optional(),
      reusable: z.boolean().optional(),
      lastsMs: z
        .int()
        .positive()
        .max(100 * 365 * 86_400_000)
        .optional(),
    }),
    response: view.invitationView.extend({ url: z.string() }),
  },
  'POST /v1/roles': {
    about: "Replaces a person's roles.",
    access: 'manager',
    role: 'admin',
    request: z.object({ name, roles: view.roles }),
    response: view.personView,
  },
  'POST /v1/revoke': {
    about: 'Revokes the person, or the machines, with a name or id, and the open invitations for it.',
    access: 'manager',
    role: 'admin',
    request: z.object({ name, kind: z.enum(['person', 'machine', 'invitation']).optional() }),
    response: z.object({ people: z.array(z.string()), machines: z.array(z.string()), invitations: z.int() }),
  },
} as const satisfies Record<`${'GET' | 'POST'} /v1/${string}`, Route>;

export type RouteName = keyof typeof ROUTES;
export type StreamName = {
  [Name in RouteName]: (typeof ROUTES)[Name] extends { streams: true } ? Name : never;
}[RouteName];
/** As a caller writes it, and as the server reads it. */
export type RouteRequest<Name extends RouteName> = z.input<(typeof ROUTES)[Name]['request']>;
export type RouteParams<Name extends RouteName> = z.output<(typeof ROUTES)[Name]['request']>;
export type RouteResponse<Name extends RouteName> = z.output<(typeof ROUTES)[Name]['response']>;
