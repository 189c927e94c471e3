// The browser's side of passkeys.
import {
  browserSupportsWebAuthn,
  bufferToBase64URLString,
  startAuthentication,
  startRegistration,
} from '@simplewebauthn/browser';
import { CHALLENGE_MS } from '../../../client/hub/limits.ts';
import type { RouteRequest } from '../../../client/hub/routes.ts';
import type { SignedIn } from '../../../client/hub/views.ts';
import { call, Problem } from './api.ts';

type Passkeys = SignedIn['person']['passkeys'];

/** Ed25519, ES256 and RS256, as COSE numbers them. */
const ALGORITHMS = [-8, -7, -257];
/** By a word in the browser's user agent. Android's has `Linux` too. */
const DEVICES = ['iPhone', 'iPad', 'Android', 'Mac', 'Windows', 'CrOS', 'Linux'];

const declaredUrl = document.querySelector<HTMLMetaElement>('meta[name=hub-url]')?.content;
const hubUrl = declaredUrl ? decodeURIComponent(declaredUrl) : location.origin;
const isAddress = (url: string): boolean => /^[\d.]+$|:/.test(new URL(url).hostname);

const device = DEVICES.find((word) => navigator.userAgent.includes(word)) ?? 'Browser';
export const deviceName = device === 'CrOS' ? 'Chromebook' : device;

/** Why passkeys cannot be used on this page, and the address of this page where they can. */
export function passkeyObstacle(): { why: string; elsewhere?: string } | undefined {
  const elsewhere = isAddress(hubUrl) ? undefined : hubUrl + location.pathname + location.search + location.hash;
  if (isAddress(location.href))
    return { why: 'Passkeys need localhost or an HTTPS name, never an IP address.', elsewhere };
  if (location.origin !== hubUrl) return { why: "Passkeys work only at the hub's own address.", elsewhere };
  return browserSupportsWebAuthn() ? undefined : { why: 'This browser has no passkeys.' };
}

export const usableHere = (passkeys: Passkeys): Passkeys =>
  passkeyObstacle() ? [] : passkeys.filter(({ site }) => site === location.hostname);

const described = (passkeys: Passkeys): { id: string; type: 'public-key' }[] =>
  passkeys.map(({ id }) => ({ id, type: 'public-key' }));

async function challenge(): Promise<{ challenge: string; timeout: number }> {
  return { ...(await call('POST /v1/passkeys/challenge', {}, null)), timeout: CHALLENGE_MS };
}

function explain({ name, message }: Error): never {
  if (name === 'AbortError') throw new Problem('cancelled');
  const known: Record<string, string> = {
    NotAllowedError: 'the device gave no passkey, or its prompt was closed; try again',
    InvalidStateError: 'this device has one of your passkeys already',
  };
  throw new Problem('device', known[name] ?? message);
}

export async function makePasskey(name: string, others: Passkeys): Promise<RouteRequest<'POST /v1/passkeys/add'>> {
  // A device keeps one passkey for each site and user id, and all hubs on localhost are one site.
  const id = bufferToBase64URLString(crypto.getRandomValues(new Uint8Array(16)).buffer);
  const credential = await startRegistration({
    optionsJSON: {
      ...(await challenge()),
      rp: { id: location.hostname, name: 'agency-hold' },
      user: { id, name: `${name} at ${location.host}`, displayName: name },
      pubKeyCredParams: ALGORITHMS.map((alg) => ({ alg, type: 'public-key' })),
      authenticatorSelection: { residentKey: 'required', requireResidentKey: true, userVerification: 'required' },
      excludeCredentials: described(others),
    },
  }).catch(explain);
  return { label: deviceName, credential };
}

/** With `own`, only that person's passkeys are offered, and their session goes on. */
export async function signInByPasskey(own?: Passkeys): Promise<SignedIn> {
  const credential = await startAuthentication({
    optionsJSON: {
      ...(await challenge()),
      rpId: location.hostname,
      userVerification: 'required',
      allowCredentials: own && described(own),
    },
  }).catch(explain);
  return call('POST /v1/passkeys/sign-in', { credential, wantsSession: !own }, null);
}
