// Passkeys. Each answer must be to a challenge of this hub, from its own address, by a person whom the device verified.
import { verifyAuthenticationResponse, verifyRegistrationResponse } from '@simplewebauthn/server';
import { decodeClientDataJSON } from '@simplewebauthn/server/helpers';
import { sql } from 'kysely';
import { CHALLENGE_MS } from '../../client/hub/limits.ts';
import type { RouteParams } from '../../client/hub/routes.ts';
import { Rejection } from '../rejection.ts';
import { inMs, now } from '../times.ts';
import type { Person } from './people.ts';
import { newSecret } from './secrets.ts';
import type { Db, Passkey } from './tables.ts';

export async function newChallenge(db: Db): Promise<string> {
  const id = newSecret();
  await db.deleteFrom('challenges').where('endsAt', '<', now()).execute();
  await db
    .insertInto('challenges')
    .values({ id, endsAt: inMs(CHALLENGE_MS) })
    .execute();
  return id;
}

function challengeIn(clientDataJSON: string): string {
  try {
    return /^[\w-]+$/.exec(decodeClientDataJSON(clientDataJSON).challenge)?.[0] ?? '';
  } catch {
    return '';
  }
}

/** Uses the challenge up, whatever comes of the answer. */
async function expectations(
  db: Db,
  url: string,
  clientDataJSON: string,
): Promise<{ expectedChallenge: string; expectedOrigin: string; expectedRPID: string; requireUserVerification: true }> {
  const taken = await db
    .deleteFrom('challenges')
    .where('id', '=', challengeIn(clientDataJSON))
    .where('endsAt', '>', now())
    .returning('id')
    .executeTakeFirst();
  if (!taken) throw new Rejection('not-found', "the passkey's challenge has expired or was used; try again");
  // The origin has the port, so a page that an agent serves elsewhere on localhost cannot borrow a passkey.
  return {
    expectedChallenge: taken.id,
    expectedOrigin: url,
    expectedRPID: new URL(url).hostname,
    requireUserVerification: true,
  };
}

function notAccepted(url: string): Rejection {
  return new Rejection(
    'forbidden',
    `the passkey was not accepted; use it at ${url}, on a device that asks for a PIN, a fingerprint or a face`,
  );
}

function ownerOf(db: Db, id: string): Promise<Person | undefined> {
  return db
    .selectFrom('people')
    .selectAll()
    .where(sql<boolean>`passkeys::jsonb @> ${JSON.stringify([{ id }])}::text::jsonb`)
    .executeTakeFirst();
}

export async function readNewPasskey(
  db: Db,
  url: string,
  { label, credential }: RouteParams<'POST /v1/passkeys/add'>,
): Promise<Passkey> {
  const expected = await expectations(db, url, credential.response.clientDataJSON);
  const response = { ...credential, clientExtensionResults: {} };
  const result = await verifyRegistrationResponse({ response, ...expected }).catch(() => undefined);
  if (!result?.verified) throw notAccepted(url);
  const { id, publicKey, counter } = result.registrationInfo.credential;
  if (await ownerOf(db, id)) throw new Rejection('conflict', 'this hub has that passkey already; make another');
  const key = Buffer.from(publicKey).toString('base64url');
  return { id, label, site: expected.expectedRPID, publicKey: key, counter, createdAt: now() };
}

export async function checkPasskey(
  db: Db,
  url: string,
  { credential }: RouteParams<'POST /v1/passkeys/sign-in'>,
): Promise<Person> {
  const expected = await expectations(db, url, credential.response.clientDataJSON);
  const person = await ownerOf(db, credential.id);
  const passkey = person?.passkeys.find(({ id }) => id === credential.id);
  if (!person || !passkey || person.revokedAt)
    throw new Rejection(
      'unauthorized',
      'this hub does not know that passkey; choose another, or ask an admin for a new invitation',
    );
  const result = await verifyAuthenticationResponse({
    response: { ...credential, clientExtensionResults: {} },
    credential: { ...passkey, publicKey: new Uint8Array(Buffer.from(passkey.publicKey, 'base64url')) },
    ...expected,
  }).catch(() => undefined);
  if (!result?.verified) throw notAccepted(url);
  passkey.counter = result.authenticationInfo.newCounter;
  // This must not count as a change of the account, since that would void an invitation to restore it.
  await db
    .updateTable('people')
    .set({ passkeys: JSON.stringify(person.passkeys) })
    .where('id', '=', person.id)
    .where('changedAt', '=', person.changedAt)
    .execute();
  return person;
}
