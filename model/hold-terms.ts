// A hold's terms: its exceptions, and whether it asks. They are part of what a hold is, wherever it travels.
import { maskSecrets } from '../platform/pure/secrets/mask.ts';
import type { HoldSpec } from './hold.ts';

export type Terms = Pick<HoldSpec, 'except' | 'ask'>;

/** No exceptions and not asking each have one spelling, which is no field. */
export function termsOf({ except, ask }: Terms): Terms {
  return { ...(except?.length && { except }), ...(ask && { ask }) };
}

/** The spec alone, from a record, entry or row that has more. */
export function specOf(hold: HoldSpec): HoldSpec {
  return { kind: hold.kind, value: hold.value, ...termsOf(hold) };
}

/** Whether two holds have one name and the same terms, in whatever order their exceptions were given. */
export function isSameSpec(one: HoldSpec, other: HoldSpec): boolean {
  const keyOf = ({ kind, value, ask = false, except = [] }: HoldSpec): string =>
    JSON.stringify([kind, value, ask, except.map((each) => `${each.kind} ${each.value}`).sort()]);
  return keyOf(one) === keyOf(other);
}

/** The name and each exception. */
export function namesIn(hold: HoldSpec): HoldSpec[] {
  return [hold, ...(hold.except ?? [])];
}

export function withSecretsMasked<Hold extends HoldSpec>(hold: Hold): Hold {
  const except = hold.except?.map(({ kind, value }) => ({ kind, value: maskSecrets(value) }));
  return { ...hold, value: maskSecrets(hold.value), ...termsOf({ except }) };
}

/** A masked name no longer says what was meant, so such a hold cannot be placed anywhere else. */
export function seemsSecret(hold: HoldSpec): boolean {
  return namesIn(hold).some(({ value }) => maskSecrets(value).includes('***'));
}
