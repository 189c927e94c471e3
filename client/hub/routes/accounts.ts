// Getting in, and managing who may.
import * as z from 'zod';
import { id, projectName as project } from '../events.ts';
import { LIMITS } from '../limits.ts';
import * as view from '../views.ts';
import { bytes, type HubRoute, name, none, secret } from './route.ts';

const passphrase = z.string().max(1024);
const newPassphrase = passphrase.min(
  LIMITS.shortestPassphrase,
  `needs at least ${LIMITS.shortestPassphrase} characters`,
);

/** WebAuthn's answers, in their JSON form. */
const credential = z.object({ id: bytes.max(1400), rawId: bytes, type: z.literal('public-key') });
const newPasskey = {
  label: name,
  credential: credential.extend({ response: z.object({ clientDataJSON: bytes, attestationObject: bytes }) }),
};
const assertion = credential.extend({
  response: z.object({ clientDataJSON: bytes, authenticatorData: bytes, signature: bytes }),
});

export const ACCOUNT_ROUTES = {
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
    about:
      "Sets the caller's passphrase. Replacing one ends all their pushes, sessions and sign-ins, except the calling one and `keepSession`.",
    access: 'sign-in',
    request: z.object({ passphrase: newPassphrase, keepSession: secret.optional() }),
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
  'POST /v1/passkeys/rename': {
    about: "Names one of the caller's passkeys.",
    access: 'sign-in',
    request: z.object({ id: bytes, label: name }),
    response: view.me,
  },
  'POST /v1/passkeys/remove': {
    about: "Removes a passkey, and ends all the caller's sessions and sign-ins but those in the reply.",
    access: 'sign-in',
    request: z.object({ id: bytes }),
    response: view.signedIn,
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
    about:
      'Makes an invitation. One for a person who exists restores their sign-in, and takes their exact name and no role or project.',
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
    about:
      "Replaces a person's `roles`, or makes only the `changes`, where null takes a role away. The last admin stays one.",
    access: 'manager',
    role: 'admin',
    request: z
      .object({
        name,
        roles: view.roles.optional(),
        changes: z.record(view.roles.keyType, view.role.nullable()).optional(),
      })
      .refine(({ roles, changes }) => roles ?? changes, 'needs roles or changes'),
    response: view.personView,
  },
  'POST /v1/revoke': {
    about: 'Revokes the person, or the machines, with a name or id, and the open invitations for it.',
    access: 'manager',
    role: 'admin',
    request: z.object({ name, kind: z.enum(['person', 'machine', 'invitation']).optional() }),
    response: z.object({ people: z.array(z.string()), machines: z.array(z.string()), invitations: z.int() }),
  },
} as const satisfies Record<`${'GET' | 'POST'} /v1/${string}`, HubRoute>;
