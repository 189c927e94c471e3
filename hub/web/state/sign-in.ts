// Letting go takes a fresh sign-in, which lives in this page's memory alone.
import { SIGN_IN_MS } from '../../../client/hub/limits.ts';
import type { RouteRequest, RouteResponse } from '../../../client/hub/routes.ts';
import type { SignedIn } from '../../../client/hub/views.ts';
import { type CallName, call, Problem, session } from './api.ts';
import { cell } from './cell.ts';
import { forgetAll } from './storage.ts';

/** `endsAt` is by this device's clock, which may differ from the hub's. */
export const signIn = cell<{ token: string; endsAt: number } | undefined>(undefined);

/** Set while an action waits for the person to sign in again. */
export const proofWanted = cell<{ purpose: string; reply(isGiven: boolean): void } | undefined>(undefined);

session.readers.add(() => {
  signIn.set(undefined);
  proofWanted.value?.reply(false);
});

export function accept(signedIn: SignedIn): void {
  if (signedIn.session) session.set(signedIn.session);
  signIn.set({ token: signedIn.signIn, endsAt: Date.now() + SIGN_IN_MS });
  proofWanted.value?.reply(true);
}

/** `purpose` completes "Sign in to …". */
export async function freshToken(purpose: string): Promise<string> {
  if (!signIn.value || signIn.value.endsAt < Date.now()) {
    proofWanted.value?.reply(false);
    const isGiven = await new Promise<boolean>((reply) => proofWanted.set({ purpose, reply }));
    proofWanted.set(undefined);
    if (!isGiven || !signIn.value) throw new Problem('cancelled');
  }
  return signIn.value.token;
}

/** Asks for the passkey or passphrase if need be, and then carries the call out. */
export async function callSignedIn<Name extends CallName>(
  purpose: string,
  route: Name,
  params: RouteRequest<Name>,
): Promise<RouteResponse<Name>> {
  const token = await freshToken(purpose);
  return call(route, params, token).catch(async (problem: Problem) => {
    if (problem.code !== 'unauthorized' && problem.code !== 'sign-in-needed') throw problem;
    signIn.set(undefined);
    return call(route, params, await freshToken(purpose));
  });
}

export async function endSignIn(): Promise<void> {
  const token = signIn.value?.token;
  signIn.set(undefined);
  // Only this page had the token, so it is gone even if the hub does not hear of that.
  if (token) await call('POST /v1/sign-out', {}, token).catch(() => {});
}

export async function signOut(): Promise<void> {
  const worker = await navigator.serviceWorker?.getRegistration();
  // This browser forgets its tokens, whether or not the hub and the push service can be told.
  await Promise.allSettled([
    endSignIn(),
    call('POST /v1/sign-out', {}),
    worker?.pushManager?.getSubscription().then((subscription) => subscription?.unsubscribe()),
  ]);
  session.set(undefined);
  forgetAll();
}
