// The routes for passkeys, and for changing how a person proves who they are.
import { LIMITS } from '../../client/hub/limits.ts';
import type { RouteName } from '../../client/hub/routes.ts';
import { Rejection } from '../rejection.ts';
import { admitPerson, forgetTries, laterThan, meOf, openInvitation } from '../store/accounts.ts';
import { checkPasskey, newChallenge, readNewPasskey } from '../store/passkeys.ts';
import type { Person } from '../store/people.ts';
import { hashOf, hashPassphrase } from '../store/secrets.ts';
import { holderOf, issueTokens } from '../store/sign-ins.ts';
import type { Db } from '../store/tables.ts';
import type { HubCaller } from './callers.ts';
import type { Handlers, Hub } from './context.ts';

/** The caller is looked up again under the lock, so that this never undoes a revocation or a restored sign-in. */
function changeOwn(
  hub: Hub,
  caller: HubCaller,
  change: (person: Person, db: Db) => Partial<Person> | Promise<Partial<Person>>,
): Promise<Person> {
  return hub.accounts.change(async (db, save) => {
    if (!(await holderOf(db, caller.tokenHash)))
      throw new Rejection('unauthorized', 'this sign-in has ended; sign in again');
    const person = await db.selectFrom('people').selectAll().where('id', '=', caller.id).executeTakeFirstOrThrow();
    const changed = { ...person, ...(await change(person, db)) };
    await save('people', changed);
    return changed;
  });
}

export const PROOF_HANDLERS: Handlers<Extract<RouteName, `POST /v1/pass${'phrase' | `keys/${string}`}`>> = {
  async 'POST /v1/passphrase'(params, { hub, caller }) {
    const passphrase = await hashPassphrase(params.passphrase);
    const kept = [caller.tokenHash, ...(params.keepSession ? [hashOf(params.keepSession)] : [])];
    const person = await changeOwn(hub, caller, async (person, db) => {
      await forgetTries(db, person.name);
      if (person.passphrase === null) return { passphrase };
      // Someone else may know the old one, and have signed in with it.
      const signInsFrom = laterThan(person.signInsFrom);
      await db
        .updateTable('tokens')
        .set({ createdAt: signInsFrom })
        .where('person', '=', person.id)
        .where('hash', 'in', kept)
        .where('createdAt', '>=', person.signInsFrom)
        .execute();
      return { passphrase, signInsFrom };
    });
    return meOf(person);
  },
  'POST /v1/passkeys/challenge': async (_, { hub }) => ({ challenge: await newChallenge(hub.db) }),
  async 'POST /v1/passkeys/sign-up'(params, { hub }) {
    await openInvitation(hub.db, params.invitation, 'person');
    const proofs = { passphrase: null, passkeys: [await readNewPasskey(hub.db, hub.url, params)] };
    const person = await hub.accounts.change((db, save) => admitPerson(db, save, params.invitation, proofs));
    return issueTokens(hub.db, person, true);
  },
  'POST /v1/passkeys/sign-in': async (params, { hub }) =>
    issueTokens(hub.db, await checkPasskey(hub.db, hub.url, params), params.wantsSession),
  async 'POST /v1/passkeys/add'(params, { hub, caller }) {
    const passkey = await readNewPasskey(hub.db, hub.url, params);
    const person = await changeOwn(hub, caller, ({ passkeys }) => {
      if (passkeys.length >= LIMITS.passkeysPerPerson)
        throw new Rejection('bad-request', `you have ${passkeys.length} passkeys, which is the most; remove one first`);
      return { passkeys: [...passkeys, passkey] };
    });
    return meOf(person);
  },
  async 'POST /v1/passkeys/rename'({ id, label }, { hub, caller }) {
    const person = await changeOwn(hub, caller, ({ passkeys }) => {
      if (!passkeys.some((each) => each.id === id)) throw new Rejection('not-found', 'you have no such passkey');
      return { passkeys: passkeys.map((each) => (each.id === id ? { ...each, label } : each)) };
    });
    return meOf(person);
  },
  async 'POST /v1/passkeys/remove'({ id }, { hub, caller }) {
    const person = await changeOwn(hub, caller, ({ passkeys, passphrase, signInsFrom }) => {
      const kept = passkeys.filter((each) => each.id !== id);
      if (kept.length === passkeys.length) throw new Rejection('not-found', 'you have no such passkey');
      if (passphrase === null && !kept.some(({ site }) => site === new URL(hub.url).hostname))
        throw new Rejection('bad-request', 'this is your only way to sign in; add a passkey or a passphrase first');
      // The device may be lost, with a session on it.
      return { passkeys: kept, signInsFrom: laterThan(signInsFrom) };
    });
    return issueTokens(hub.db, person, true);
  },
};
