// Which holds a machine or a hub can take. Each end states its format, and one that states none has the first.
import type { HoldSpec } from '../../model/hold.ts';
import { shortId } from '../../platform/short-id.ts';

export const FIRST_HOLD_FORMAT = 1;
/** It adds held reads, exceptions and asking. */
export const HOLD_FORMAT = 2;

export const TOO_OLD = 'its agency-hold is too old for held reads, exceptions and asking; upgrade it there';

export const hubTooOld = (id: string): string =>
  `hold ${shortId(id)} is not shared, and binds this machine alone, because the hub is too old for it; upgrade the hub`;

interface Described extends Partial<HoldSpec> {
  reading?: { readAs?: HoldSpec[] };
}

/** The lowest format that says all of the hold. */
export function formatOf({ kind, except, ask, reading }: Described): number {
  const names = [{ kind }, ...(reading?.readAs ?? [])];
  return except?.length || ask || names.some((name) => name.kind === 'read') ? HOLD_FORMAT : FIRST_HOLD_FORMAT;
}

export function formatOfAll(holds: Described[]): number {
  return holds.reduce((format, hold) => Math.max(format, formatOf(hold)), FIRST_HOLD_FORMAT);
}
