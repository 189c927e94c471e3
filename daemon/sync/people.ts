// Who may speak to a hub as a person: those who have signed in, and the owner of a hub in this state folder.
// Their tokens are in this daemon's memory alone, and every use comes after a check that the caller is a person.

import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { maskedRequest } from '../../client/hub/door.ts';
import { callHub, type HubAddress, HubFailure } from '../../client/hub/http.ts';
import { SIGN_IN_MS } from '../../client/hub/limits.ts';
import type { RouteName, RouteRequest, RouteResponse, StreamName } from '../../client/hub/routes.ts';
import type { Params, Results } from '../../client/protocol.ts';
import { Failure, type FailureCode } from '../../platform/failure.ts';
import { brief } from '../words/phrases.ts';
import type { Keys } from './keys.ts';
import { readInvitation } from './names.ts';
import { adoptNetwork } from './network.ts';

/** A hub that is running hands its token to a new daemon within this time. */
const OWNER_PATIENCE_MS = 3000;
const CODES: Partial<Record<HubFailure['code'], FailureCode>> = {
  'bad-request': 'usage',
  'not-found': 'not-found',
  forbidden: 'refused',
  unauthorized: 'refused',
  'sign-in-needed': 'refused',
};

export interface SignIn extends HubAddress {
  name: string;
  until: string;
  /** By `performance.now()`, which no one can set back. */
  endsAt: number;
}

/** A call whose failure is for a person to read. */
export function askHub<Name extends Exclude<RouteName, StreamName>>(
  hub: HubAddress,
  route: Name,
  params: RouteRequest<Name>,
  options?: { timeoutMs: number },
): Promise<RouteResponse<Name>> {
  return callHub(hub, route, maskedRequest(route, params), options).catch((error: unknown) => {
    if (!(error instanceof HubFailure)) throw error;
    const fix = error.code === 'unreachable' && !error.hasFix ? '; check that it is running, and try again' : '';
    throw Object.assign(new Failure(brief(error.message, 1000) + fix, CODES[error.code]), { cause: error });
  });
}

export class People {
  readonly #owners = new Set<Params<'hubOwner'>>();
  readonly #arrivals = new EventEmitter().setMaxListeners(0);
  readonly #signIns = new Map<string, SignIn>();
  readonly #home: string;
  readonly #keys: Keys;

  constructor(home: string, keys: Keys) {
    this.#home = home;
    this.#keys = keys;
  }

  get signIns(): SignIn[] {
    for (const [url, { endsAt, until }] of this.#signIns)
      if (performance.now() > endsAt || Date.now() > Date.parse(until)) this.#signIns.delete(url);
    return [...this.#signIns.values()];
  }

  at(url: string): SignIn | undefined {
    return this.signIns.find((each) => each.url === url);
  }

  /** `joined` is the hub of the caller's project. */
  async logIn(
    { who, passphrase, ...shell }: Params<'hubLogin'>,
    joined: string | undefined,
  ): Promise<Results['hubLogin']> {
    const invitation = who?.includes('://') ? readInvitation(who, 'the invitation') : undefined;
    const url = invitation?.url ?? joined ?? this.#onlyHub();
    const name = (invitation ? undefined : who) ?? this.#keys.at(url).person ?? userInfo().username;
    const keys = this.#keys;
    await adoptNetwork(keys, url, shell);
    const { person, signIn: token } = await (invitation?.secret
      ? askHub(keys.address(url), 'POST /v1/sign-up', { invitation: invitation.secret, passphrase })
      : askHub(keys.address(url), 'POST /v1/sign-in', { name, passphrase }));
    const until = new Date(Date.now() + SIGN_IN_MS).toISOString();
    this.#signIns.set(url, {
      url,
      token,
      name: person.name,
      until,
      endsAt: performance.now() + SIGN_IN_MS,
      // A `hub join` may change it during the sign-in.
      get network() {
        return keys.address(url).network;
      },
    });
    this.#keys.change(url, { person: person.name });
    return { url, name: person.name, roles: person.roles, until };
  }

  async logOut(): Promise<string[]> {
    const { signIns } = this;
    this.#signIns.clear();
    // Nobody else has the token, so it is gone even if the hub does not hear of it.
    await Promise.allSettled(signIns.map((each) => callHub(each, 'POST /v1/sign-out', {}, { timeoutMs: 2000 })));
    return signIns.map(({ name }) => name);
  }

  /** Gives the function that takes the owner's token back. */
  addOwner(owner: Params<'hubOwner'>): () => void {
    this.#owners.add(owner);
    this.#arrivals.emit('owner');
    return () => this.#owners.delete(owner);
  }

  /** Whoever may manage accounts: the owner of this folder's hub, unless the project's is another, else an admin. */
  async manager(joined: string | undefined): Promise<HubAddress> {
    if (this.#owners.size === 0 && this.signIns.length === 0 && existsSync(join(this.#home, 'hub')))
      await once(this.#arrivals, 'owner', { signal: AbortSignal.timeout(OWNER_PATIENCE_MS) }).catch(() => {});
    const owners = [...this.#owners].map((each) => ({ hub: each.url, url: each.localUrl, token: each.ownerToken }));
    const all = [...owners, ...this.signIns.map((each) => ({ ...each, hub: each.url }))];
    const chosen = all.find(({ hub }) => hub === joined) ?? all[0];
    if (chosen) return chosen;
    const fix = 'run this where `agency-hold hub serve` runs, or sign in as an admin with `agency-hold hub login`';
    throw new Failure(`no hub is running in this state folder, and nobody is signed in; ${fix}`, 'refused');
  }

  #onlyHub(): string {
    const urls = new Set([...Object.keys(this.#keys.read()), ...[...this.#owners].map(({ url }) => url)]);
    const [url, other] = urls;
    if (url !== undefined && other === undefined) return url;
    const fix = 'give your invitation, or run this in a project that has joined one';
    throw new Failure(`${other ? 'this machine knows several hubs' : 'this machine knows no hub'}; ${fix}`, 'usage');
  }
}
