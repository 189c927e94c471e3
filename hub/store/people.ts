// Finding a person by name, and who may manage whom.
import type { Roles } from '../../client/hub/views.ts';
import { Rejection } from '../rejection.ts';
import type { AccountRow } from './account-copy.ts';
import { adminLostIn, hasRole, reachText } from './roles.ts';
import { hashOf } from './secrets.ts';
import type { Db } from './tables.ts';

export type Person = AccountRow<'people'>;

/** Whoever manages accounts. The `owner` is a person at the hub's own state folder, and has no account. */
export interface Manager {
  kind: string;
  name: string;
  roles: Roles;
}

/** The same for names that differ only in case, spacing, Unicode form or characters that do not show. */
export const nameKey = (name: string): string =>
  name
    .normalize('NFKD')
    .toLowerCase()
    .toUpperCase()
    .replace(/[\s\p{Default_Ignorable_Code_Point}]+/gu, '');

export const personId = (name: string): string => hashOf(name.toLowerCase());

/** A hub may have two accounts whose names have one key. Each is then found by its own spelling. */
export function named<Row extends Pick<Person, 'id' | 'name'>>(people: Row[], name: string): Row | undefined {
  const [id, key] = [personId(name), nameKey(name)];
  return people.find((each) => each.id === id) ?? people.find((each) => nameKey(each.name) === key);
}

export async function findPerson(db: Db, name: string): Promise<Person | undefined> {
  const found = named(await db.selectFrom('people').select(['id', 'name']).orderBy('createdAt').execute(), name);
  return found && db.selectFrom('people').selectAll().where('id', '=', found.id).executeTakeFirst();
}

/** The manager's rights under the accounts' lock, since another admin may just have taken them. */
export async function asNow(db: Db, manager: Manager): Promise<Manager> {
  if (manager.kind === 'owner') return manager;
  const person = await findPerson(db, manager.name);
  if (person && !person.revokedAt && hasRole(person.roles, 'admin')) return { ...manager, roles: person.roles };
  throw new Rejection('forbidden', 'you are no longer an admin; ask one to do this');
}

export async function adminsOf(db: Db, project: string): Promise<string[]> {
  const people = await db.selectFrom('people').select(['id', 'roles']).where('revokedAt', 'is', null).execute();
  return people.filter(({ roles }) => hasRole(roles, 'admin', project)).map(({ id }) => id);
}

/** The owner may shut out the last admin, whose sign-in may be stolen, since the owner can always invite another. */
export async function requireAnotherAdmin(db: Db, manager: Manager, person: Person, after: Roles): Promise<void> {
  if (manager.kind === 'owner') return;
  for (const project of adminLostIn(person.roles, after))
    if ((await adminsOf(db, project)).every((id) => id === person.id))
      throw new Rejection(
        'conflict',
        `${person.name} is the only admin of ${reachText(project)}; make someone else an admin first`,
      );
}
