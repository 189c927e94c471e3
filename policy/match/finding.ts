import type { Comparison } from '../grammar/action.ts';

/** How one command or effect compares with one hold. */
export interface Finding extends Comparison {
  holdId: string;
  /** What shows it again under the gate, when that is not the command's own exec. */
  seenBy?: 'kernel' | 'nothing';
  /** Whether nothing but an unknown word ties it to the hold. */
  isUnfounded?: boolean;
  step?: number;
  retriable?: boolean;
  /** Whether this one command does the held thing several times. */
  repeats?: boolean;
}

/** For a name in words that no grammar reads: the gate will see whether anything is done to what it names. */
export const ONLY_NAMED = { seenBy: 'kernel', isUnfounded: true } as const;

/** Doubt about a hold, if there is one. */
export function doubtAbout(holdId: string | undefined, why: string, more?: Partial<Finding>): Finding[] {
  return holdId === undefined ? [] : [{ holdId, result: 'unknown word', why, ...more }];
}
