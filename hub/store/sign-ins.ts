// Who a token belongs to, and how a person gets one.
import { sql } from 'kysely';
import { LIMITS, SESSION_MS, SIGN_IN_MS } from '../../client/hub/limits.ts';
import type { SignedIn } from '../../client/hub/views.ts';
import { Rejection } from '../rejection.ts';
import { inMs, now } from '../times.ts';
import { type Machine, meOf, triesKey } from './accounts.ts';
import { findPerson, type Person } from './people.ts';
import { hashOf, isPassphrase, newSecret } from './secrets.ts';
import type { Db } from './tables.ts';

export type Holder = ({ kind: 'machine' } & Machine) | ({ kind: 'session' | 'sign-in'; endsAt: string } & Person);

export async function holderOf(db: Db, tokenHash: string): Promise<Holder | undefined> {
  const machine = await db
    .selectFrom('machines')
    .selectAll()
    .where('tokenHash', '=', tokenHash)
    .where('revokedAt', 'is', null)
    .executeTakeFirst();
  if (machine) return { kind: 'machine', ...machine };
  const person = await db
    .selectFrom('tokens')
    .innerJoin('people', 'people.id', 'tokens.person')
    .selectAll('people')
    .select(['letsGo', 'endsAt'])
    .where('hash', '=', tokenHash)
    .where('endsAt', '>', now())
    .where('revokedAt', 'is', null)
    .whereRef('tokens.createdAt', '>=', 'people.signInsFrom')
    .executeTakeFirst();
  return person && { kind: person.letsGo ? 'sign-in' : 'session', ...person };
}

/** For a person who has just proved who they are. */
export async function issueTokens(db: Db, person: Omit<Person, 'changedAt'>, wantsSession = false): Promise<SignedIn> {
  // A token dates from the proofs that were checked, so it is void if they were replaced during the check.
  const createdAt = person.signInsFrom;
  const issue = async (letsGo: boolean, endsAt: string): Promise<string> => {
    const token = newSecret();
    await db
      .insertInto('tokens')
      .values({ hash: hashOf(token), person: person.id, letsGo, createdAt, endsAt })
      .execute();
    return token;
  };
  for (const table of ['tokens', 'signInTries'] as const)
    await db.deleteFrom(table).where('endsAt', '<', now()).execute();
  const signInEndsAt = inMs(SIGN_IN_MS);
  const session = wantsSession ? await issue(false, inMs(SESSION_MS)) : undefined;
  return { person: meOf(person), signIn: await issue(true, signInEndsAt), signInEndsAt, session };
}

/** A try counts before it is checked, so that many at once cannot pass the limit. */
async function countTry(db: Db, key: string, most: number): Promise<void> {
  const isOver = sql`sign_in_tries.ends_at < ${now()}`;
  const { count, endsAt } = await db
    .insertInto('signInTries')
    .values({ key, count: 1, endsAt: inMs(SIGN_IN_MS) })
    .onConflict((conflict) =>
      conflict.column('key').doUpdateSet({
        count: sql`case when ${isOver} then 1 else sign_in_tries.count + 1 end`,
        endsAt: sql`case when ${isOver} then excluded.ends_at else sign_in_tries.ends_at end`,
      }),
    )
    .returning(['count', 'endsAt'])
    .executeTakeFirstOrThrow();
  if (count <= most) return;
  const minutes = Math.ceil((Date.parse(endsAt) - Date.now()) / 60_000);
  throw new Rejection('rate-limited', `too many sign-ins have failed; try again in ${minutes} min`);
}

export async function checkPassphrase(db: Db, name: string, passphrase: string, address: string): Promise<Person> {
  const keys = [`address ${address}`, triesKey(name)] as const;
  await countTry(db, keys[0], LIMITS.failuresPerAddress);
  await countTry(db, keys[1], LIMITS.failuresPerName);
  const person = await findPerson(db, name);
  if (!(await isPassphrase(passphrase, person?.passphrase)) || !person || person.revokedAt)
    throw new Rejection(
      'unauthorized',
      'the name or the passphrase is wrong; an admin can restore a lost sign-in with a new invitation',
    );
  await db
    .updateTable('signInTries')
    .set((row) => ({ count: row('count', '-', 1) }))
    .where('key', 'in', keys)
    .execute();
  return person;
}
