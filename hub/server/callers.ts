// Who calls, and whether they may. Every route goes through here.
import { RateLimiterMemory } from 'rate-limiter-flexible';
import { LIMITS } from '../../client/hub/limits.ts';
import type { Access, HubRoute } from '../../client/hub/routes.ts';
import type { Roles } from '../../client/hub/views.ts';
import { Rejection } from '../rejection.ts';
import { hasRole } from '../store/roles.ts';
import { hashOf, newSecret } from '../store/secrets.ts';
import { type Holder, holderOf } from '../store/sign-ins.ts';
import type { Db } from '../store/tables.ts';

/** `owner` is a person at the hub's own state folder. */
export type HubCaller = (Holder | { kind: 'owner'; id: string; name: string; roles: Roles }) & { tokenHash: string };

const KINDS: Record<Exclude<Access, 'anyone'>, HubCaller['kind'][]> = {
  machine: ['machine'],
  reader: ['machine', 'session', 'sign-in'],
  session: ['session', 'sign-in'],
  'sign-in': ['sign-in'],
  manager: ['sign-in', 'owner'],
};
const OWNER = { kind: 'owner', id: 'owner', name: "the hub's owner", roles: { '*': 'admin' } } as const;
const REMEMBERED_MACHINES = 50_000;

export function requireAccess(caller: HubCaller, { access }: HubRoute): void {
  if (access === 'anyone' || KINDS[access].includes(caller.kind)) return;
  if (caller.kind === 'session' && KINDS[access].includes('sign-in'))
    throw new Rejection('sign-in-needed', 'this takes a fresh sign-in; sign in again');
  if (caller.kind === 'machine')
    throw new Rejection(
      'forbidden',
      "a machine's key can report and tighten, and nothing else; a person can sign in with `agency-hold hub login`",
    );
  throw new Rejection(
    'forbidden',
    access === 'machine'
      ? 'only a machine can call this'
      : 'this takes a person who has signed in; use `agency-hold hub login`',
  );
}

export function requireRole(caller: HubCaller, role: HubRoute['role'], project: string | undefined): void {
  const needed = role ?? (project === undefined ? undefined : 'viewer');
  if (needed === undefined || hasRole(caller.roles, needed, project)) return;
  const lack = caller.kind === 'machine' ? 'was not invited to' : `is no ${needed} of`;
  throw new Rejection(
    'forbidden',
    `${caller.name} ${lack} ${project ?? 'any project'}; ask an admin for an invitation to it`,
  );
}

export class Callers {
  readonly ownerToken = newSecret();
  readonly #owner = { ...OWNER, tokenHash: hashOf(this.ownerToken) };
  readonly #db: Db;
  /** A new hold makes every machine call at once, so callers are cached until any account changes. */
  #machines = new Map<string, HubCaller>();
  readonly #rates = {
    known: new RateLimiterMemory({ points: LIMITS.requestsPerMinute, duration: 60 }),
    stranger: new RateLimiterMemory({ points: LIMITS.strangerRequestsPerMinute, duration: 60 }),
  };

  constructor(db: Db) {
    this.#db = db;
  }

  forget(): void {
    this.#machines = new Map();
  }

  async byHash(tokenHash: string): Promise<HubCaller | undefined> {
    const machines = this.#machines;
    const known = tokenHash === this.#owner.tokenHash ? this.#owner : machines.get(tokenHash);
    if (known) return known;
    const holder = await holderOf(this.#db, tokenHash);
    const caller = holder && { ...holder, tokenHash };
    if (caller?.kind === 'machine' && machines.size < REMEMBERED_MACHINES) machines.set(tokenHash, caller);
    return caller;
  }

  /** Throws for a token that is not known, and counts that against the address. */
  async identify(authorization: string | undefined, address: string): Promise<HubCaller> {
    const token = /^Bearer ([\w-]{1,200})$/i.exec(authorization ?? '')?.[1];
    const caller = token === undefined ? undefined : await this.byHash(hashOf(token));
    await this.count(caller, address);
    if (caller) return caller;
    throw new Rejection(
      'unauthorized',
      'the hub does not know this caller: it has expired or was revoked; sign in or join again',
    );
  }

  async count(caller: HubCaller | undefined, address: string): Promise<void> {
    const rate = caller ? this.#rates.known : this.#rates.stranger;
    await rate.consume(caller?.id ?? address).catch(() => {
      throw new Rejection('rate-limited', `over ${rate.points} requests in a minute; wait a minute`);
    });
  }
}
