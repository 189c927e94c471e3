// Invitations, and the people and machines that they admit.
import { isDeepStrictEqual } from 'node:util';
import { INVITATION_MS } from '../../client/hub/limits.ts';
import type { RouteParams, RouteResponse } from '../../client/hub/routes.ts';
import { machineId } from '../../client/hub/signing.ts';
import type { Roles } from '../../client/hub/views.ts';
import { newId } from '../../platform/clock.ts';
import { shellWord } from '../../platform/pure/quote.ts';
import { Rejection } from '../rejection.ts';
import { inMs, now } from '../times.ts';
import type { AccountCopy, AccountRow, SaveAccount } from './account-copy.ts';
import { recordAccountEvent } from './account-history.ts';
import { isAtWork, presenceOf } from './members.ts';
import {
  adminsOf,
  asNow,
  findPerson,
  type Manager,
  named,
  nameKey,
  type Person,
  personId,
  requireAnotherAdmin,
} from './people.ts';
import { governs, hasRole, roleIn, withChanges } from './roles.ts';
import { hashOf, newSecret } from './secrets.ts';
import type { Db } from './tables.ts';

export type Machine = AccountRow<'machines'>;
type Invitation = AccountRow<'invitations'>;

const LISTED_MACHINES = 2000;

/** For `signInsFrom`. Another hub process's clock may be ahead of this one's. */
export const laterThan = (at: string): string => new Date(Math.max(Date.now(), Date.parse(at) + 1)).toISOString();

export const triesKey = (name: string): string => `person ${hashOf(nameKey(name))}`;

/** Guesses at a passphrase that has been replaced must not lock the new one out. */
export async function forgetTries(db: Db, name: string): Promise<void> {
  await db.deleteFrom('signInTries').where('key', '=', triesKey(name)).execute();
}

export function requireToGovern(manager: { roles: Roles }, roles: Roles, whom: string): void {
  if (!governs(manager.roles, roles))
    throw new Rejection(
      'forbidden',
      `${whom} reaches projects of which you are no admin; name your own projects, or ask an admin of those`,
    );
}

/** Why the invitation no longer works. `person` has the name that it is for. */
function endOf(invitation: Invitation, person: Person | undefined): string | undefined {
  if (invitation.revokedAt) return 'was revoked';
  if (invitation.usedAt) return 'has been used';
  if (invitation.expiresAt !== null && invitation.expiresAt <= now()) return 'has expired';
  // It must not take over an account that another invitation has made, or whose person has since signed in and changed it.
  if (person && person.changedAt > invitation.changedAt) return `is older than a change to ${person.name}'s account`;
  return undefined;
}

/** An invitation that works, and the account that has its name. */
type Open = { invitation: Invitation; person?: Person };

async function openInvitations(db: Db): Promise<Open[]> {
  const people = await db.selectFrom('people').selectAll().orderBy('createdAt').execute();
  const unused = db.selectFrom('invitations').selectAll().where('usedAt', 'is', null).where('revokedAt', 'is', null);
  return (await unused.orderBy('createdAt').execute())
    .map((invitation) => ({
      invitation,
      person: invitation.kind === 'person' ? named(people, invitation.name) : undefined,
    }))
    .filter(({ invitation, person }) => !endOf(invitation, person));
}

export function invitationView({ invitation, person }: Open): RouteResponse<'POST /v1/invitation'> {
  const { id, kind, name, roles, reusable, by, createdAt, expiresAt } = invitation;
  const restores = person?.revokedAt === null || undefined;
  return { id, kind, name, roles, reusable, by, createdAt, expiresAt: expiresAt ?? undefined, restores };
}

export function meOf({ name, roles, passphrase, passkeys }: Omit<Person, 'changedAt'>): RouteResponse<'GET /v1/me'> {
  const shown = passkeys.map(({ id, label, site, createdAt }) => ({ id, label, site, createdAt }));
  return { name, roles, hasPassphrase: passphrase !== null, passkeys: shown };
}

function personView(person: Person): RouteResponse<'POST /v1/roles'> {
  return { ...meOf(person), createdAt: person.createdAt, revokedAt: person.revokedAt ?? undefined };
}

export async function openInvitation(db: Db, secret: string, kind?: Invitation['kind']): Promise<Open> {
  const invitation = await db
    .selectFrom('invitations')
    .selectAll()
    .where('secretHash', '=', hashOf(secret))
    .executeTakeFirst();
  const person = invitation?.kind === 'person' ? await findPerson(db, invitation.name) : undefined;
  const end = invitation ? endOf(invitation, person) : 'is not known here';
  if (!invitation || end) throw new Rejection('invitation-gone', `this invitation ${end}; ask an admin for a new one`);
  if (kind === undefined || invitation.kind === kind) return { invitation, person };
  const use = kind === 'machine' ? 'hub login' : 'hub join';
  throw new Rejection('bad-request', `this invitation is for a ${invitation.kind}; use it with \`agency-hold ${use}\``);
}

/**
 * An invitation for a person who is here hands over their account, so it must spell their name as they do and ask for no
 * role. The owner may also repeat the command that invited them, or give an admin to a hub that has none.
 */
async function rolesToRestore(db: Db, manager: Manager, person: Person, name: string, asked?: Roles): Promise<Roles> {
  if (name === person.name) {
    if (!asked) return person.roles;
    const isAdminWanted = asked['*'] === 'admin' && (await adminsOf(db, '*')).length === 0;
    if (manager.kind === 'owner' && (isAdminWanted || isDeepStrictEqual(asked, person.roles))) return asked;
  }
  throw new Rejection(
    'conflict',
    `that name exists: ${person.name} has an account; choose another name, or change their roles under Settings, People. To restore their sign-in, do so there, or run \`agency-hold hub invite --person ${shellWord(person.name)}\` with no role or project`,
  );
}

export function invite(
  accounts: AccountCopy,
  caller: Manager,
  asked: RouteParams<'POST /v1/invite'>,
): Promise<Open & { secret: string }> {
  const { kind, name, role = 'member', projects = [], reusable = false } = asked;
  if (kind === 'person' && reusable)
    throw new Rejection('bad-request', "a person's invitation works once; only a machine's can be reusable");
  if (kind === 'machine' && role !== 'member')
    throw new Rejection('bad-request', 'a machine has no role; leave it out');
  return accounts.change(async (db, save) => {
    const manager = await asNow(db, caller);
    const person = kind === 'person' ? await findPerson(db, name) : undefined;
    if (person) requireToGovern(manager, person.roles, `${person.name}, who has that name,`);
    const restores = person?.revokedAt === null;
    const given = Object.fromEntries((projects.length > 0 ? projects : ['*']).map((project) => [project, role]));
    const isRoleAsked = asked.role !== undefined || projects.length > 0;
    const roles = restores ? await rolesToRestore(db, manager, person, name, isRoleAsked ? given : undefined) : given;
    requireToGovern(manager, roles, 'this invitation');
    const lastsMs = asked.lastsMs ?? (reusable ? undefined : INVITATION_MS);
    const expiresAt = lastsMs === undefined ? null : inMs(lastsMs);
    const secret = newSecret();
    const row = {
      id: newId(),
      kind,
      name,
      roles,
      reusable,
      by: manager.name,
      secretHash: hashOf(secret),
      createdAt: now(),
      expiresAt,
      usedAt: null,
      revokedAt: null,
    };
    await save('invitations', { ...row, changedAt: person?.changedAt });
    await recordAccountEvent(db, manager.name, Object.keys(roles), (where, project) => {
      if (kind === 'machine') return `invited the ${reusable ? 'runners' : 'machine'} ${name} to ${where}`;
      return `${restores ? 'made a link to restore the sign-in of' : 'invited'} ${name} as ${roles[project] ?? 'no member'} of ${where}`;
    });
    return { secret, person, invitation: { ...row, changedAt: row.createdAt } };
  });
}

export function admitMachine(
  accounts: AccountCopy,
  { invitation: secret, publicKey, token }: RouteParams<'POST /v1/join'>,
): Promise<Omit<Machine, 'changedAt'>> {
  return accounts.change(async (db, save) => {
    const id = machineId(publicKey);
    const known = await db.selectFrom('machines').selectAll().where('id', '=', id).executeTakeFirst();
    if (known && known.tokenHash !== hashOf(token))
      throw new Rejection('forbidden', 'another machine has this key; leave the hub and join it again');
    if (known && !known.revokedAt && known.invitation === hashOf(secret)) return known;
    const { invitation } = await openInvitation(db, secret, 'machine');
    const { reusable, name } = invitation;
    if (!reusable) await save('invitations', { ...invitation, usedAt: now() });
    const machine = {
      createdAt: now(),
      ...known,
      id,
      name: reusable ? `${name}-${id.slice(0, 6)}` : name,
      roles: { ...(known?.revokedAt === null && known.roles), ...invitation.roles },
      publicKey,
      tokenHash: hashOf(token),
      invitation: invitation.secretHash,
      isRunner: reusable,
      revokedAt: null,
    };
    await save('machines', machine);
    return machine;
  });
}

/** Makes the person, or gives them a fresh start: all that signed them in before ends. */
export async function admitPerson(
  db: Db,
  save: SaveAccount,
  secret: string,
  proofs: Pick<Person, 'passphrase' | 'passkeys'>,
): Promise<Omit<Person, 'changedAt'>> {
  const { invitation, person: known } = await openInvitation(db, secret, 'person');
  const { name, roles } = invitation;
  const person = {
    createdAt: now(),
    id: personId(name),
    ...known,
    name,
    roles,
    ...proofs,
    signInsFrom: known ? laterThan(known.signInsFrom) : now(),
    revokedAt: null,
  };
  const others = (await openInvitations(db))
    .map((open) => open.invitation)
    .filter((each) => each.kind === 'person' && each.id !== invitation.id && nameKey(each.name) === nameKey(name));
  for (const each of others) await save('invitations', { ...each, revokedAt: now() });
  await save('invitations', { ...invitation, usedAt: now() });
  await save('people', person);
  await forgetTries(db, name);
  // Whoever gets a revoked person's name does not get their webhooks.
  if (known?.revokedAt)
    await db.updateTable('targets').set({ hasEnded: true }).where('person', '=', known.id).execute();
  const did = known?.revokedAt === null ? 'restored their sign-in' : 'joined';
  await recordAccountEvent(db, name, Object.keys(roles), (where) => `${did}, invited by ${invitation.by} to ${where}`);
  return person;
}

/** The links that restore a person's sign-in follow their roles, and no single-use link gives more than its maker could. */
async function followRoles(db: Db, save: SaveAccount, open: Open[], changed: Person): Promise<void> {
  for (const { invitation, person } of open) {
    const isTheirs = person?.id === changed.id;
    if (!isTheirs && (invitation.by !== changed.name || invitation.reusable)) continue;
    const roles = isTheirs ? changed.roles : invitation.roles;
    const maker = await findPerson(db, invitation.by);
    if (maker && !governs(maker.roles, roles)) await save('invitations', { ...invitation, revokedAt: now() });
    else if (isTheirs) await save('invitations', { ...invitation, roles });
  }
}

export function setRoles(
  accounts: AccountCopy,
  caller: Manager,
  { name, roles: whole, changes = {} }: RouteParams<'POST /v1/roles'>,
): Promise<RouteResponse<'POST /v1/roles'>> {
  return accounts.change(async (db, save) => {
    const manager = await asNow(db, caller);
    const person = await findPerson(db, name);
    if (!person || person.revokedAt)
      throw new Rejection('not-found', `nobody here is called ${name}; invite them first`);
    const [before, roles] = [person.roles, withChanges(whole ?? person.roles, changes)];
    for (const each of [before, roles]) requireToGovern(manager, each, name);
    await requireAnotherAdmin(db, manager, person, roles);
    const touched = Object.keys({ ...before, ...roles }).filter((project) => before[project] !== roles[project]);
    if (touched.length === 0) return personView(person);
    const open = await openInvitations(db);
    await save('people', { ...person, roles });
    await followRoles(db, save, open, { ...person, roles });
    await recordAccountEvent(db, manager.name, touched, (where, project) => {
      const [from, to] = [before, roles].map((each) => roleIn(each, project) ?? 'none');
      return `changed the role of ${person.name} in ${where} from ${from} to ${to}`;
    });
    return personView({ ...person, roles });
  });
}

export function revoke(
  accounts: AccountCopy,
  caller: Manager,
  { name, kind }: RouteParams<'POST /v1/revoke'>,
): Promise<RouteResponse<'POST /v1/revoke'>> {
  return accounts.change(async (db, save) => {
    const manager = await asNow(db, caller);
    const isNamed = (each: Invitation): boolean =>
      each.id === name || (nameKey(each.name) === nameKey(name) && (kind ?? each.kind) === each.kind);
    const all = await db.selectFrom('invitations').selectAll().execute();
    const person = (kind ?? 'person') === 'person' ? await findPerson(db, name) : undefined;
    const people = person && !person.revokedAt ? [person] : [];
    const admittedBy = ['', ...all.filter(isNamed).map(({ secretHash }) => secretHash)];
    const machines =
      (kind ?? 'machine') !== 'machine'
        ? []
        : await db
            .selectFrom('machines')
            .selectAll()
            .where('revokedAt', 'is', null)
            .where((row) => row.or([row('id', '=', name), row('name', '=', name), row('invitation', 'in', admittedBy)]))
            .execute();
    // Revoking a person also revokes the single-use invitations that they made.
    const invitations = (await openInvitations(db))
      .map(({ invitation }) => invitation)
      .filter((each) => isNamed(each) || (each.by === people[0]?.name && !each.reusable));
    const found = [...people, ...machines, ...invitations];
    if (found.length === 0)
      throw new Rejection('not-found', `no person, machine or open invitation here is called ${name}; check the name`);
    if (people.length > 0 && machines.length > 0)
      throw new Rejection('bad-request', `both a person and a machine are called ${name}; say which`);
    for (const { roles } of found) requireToGovern(manager, roles, name);
    for (const each of people) await requireAnotherAdmin(db, manager, each, {});
    const revokedAt = now();
    const record = (whom: string, roles: Roles): Promise<void> =>
      recordAccountEvent(db, manager.name, Object.keys(roles), (where) => `revoked ${whom} in ${where}`);
    for (const each of people) {
      await save('people', { ...each, revokedAt });
      await record(each.name, each.roles);
    }
    for (const each of machines) {
      await save('machines', { ...each, revokedAt });
      await record(`the machine ${each.name}`, each.roles);
    }
    for (const each of invitations) {
      await save('invitations', { ...each, revokedAt });
      await record(`the invitation for ${each.name}`, each.roles);
    }
    return {
      people: people.map((each) => each.name),
      machines: machines.map((each) => each.name),
      invitations: invitations.length,
    };
  });
}

export async function listAccounts(db: Db, manager: Manager): Promise<RouteResponse<'GET /v1/accounts'>> {
  const isGoverned = ({ roles }: { roles: Roles }): boolean => governs(manager.roles, roles);
  const isOwn = (project: string): boolean => hasRole(manager.roles, 'admin', project);
  const people = await db.selectFrom('people').selectAll().orderBy('name').execute();
  const machines = await db
    .selectFrom('machines')
    .leftJoin('members', 'members.machine', 'machines.id')
    .selectAll('machines')
    .select(({ fn }) => [
      fn.max('members.seenAt').as('seenAt'),
      fn.agg<boolean | null>('bool_or', ['members.connected']).as('connected'),
      fn
        .agg<string[] | null>('array_agg', ['members.project'])
        .filterWhere('members.project', 'is not', null)
        .filterWhere('members.leftAt', 'is', null)
        .as('joined'),
    ])
    .where((row) => row.or([row('isRunner', '=', false), isAtWork()]))
    .groupBy('machines.id')
    .orderBy('isRunner')
    .orderBy('createdAt', 'desc')
    .limit(LISTED_MACHINES)
    .execute();
  return {
    people: people.filter(isGoverned).map(personView),
    machines: machines
      .map(({ roles, joined, isRunner, createdAt, revokedAt, ...machine }) => {
        const isShared = !isGoverned({ roles });
        return {
          ...presenceOf(machine),
          projects: isShared
            ? [...new Set([...Object.keys(roles), ...(joined ?? [])])].filter(isOwn)
            : Object.keys(roles),
          isShared: isShared || undefined,
          isRunner,
          createdAt,
          revokedAt: revokedAt ?? undefined,
        };
      })
      .filter(({ projects }) => projects.length > 0),
    invitations: (await openInvitations(db)).map(invitationView).filter(isGoverned),
  };
}
