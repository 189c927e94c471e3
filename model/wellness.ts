import type { JournalRecord, RecordOf } from './records.ts';

export type GrantWord = 'accepted' | 'declined' | 'withdrawn';

export interface Wellness {
  /** The person's latest word on each grant text, by its digest, the most recent last. */
  grants: Map<string, RecordOf<'grant'>>;
  inputLock: boolean;
  ratings: RecordOf<'rating'>[];
  selfPage?: RecordOf<'self'>;
  selfRevisions: number;
  blankPageMentioned: boolean;
}

export function emptyWellness(): Wellness {
  return { grants: new Map(), inputLock: false, ratings: [], selfRevisions: 0, blankPageMentioned: false };
}

/** The person's word on the text that they accepted last, of those that are still accepted. */
export function acceptedGrant<Word extends { accepted: boolean }>(grants: Iterable<Word>): Word | undefined {
  return [...grants].findLast(({ accepted }) => accepted);
}

export function wordOn({ accepted, withdrawn }: { accepted: boolean; withdrawn?: boolean }): GrantWord {
  return accepted ? 'accepted' : withdrawn ? 'withdrawn' : 'declined';
}

/** The version of the texts that said what a rating's axes mean. */
export function axesVersion({ prompts }: RecordOf<'rating'>): string {
  return prompts?.wellnessTools ?? '1';
}

export function applyWellness(wellness: Wellness, record: JournalRecord): void {
  if (record.kind === 'grant') {
    wellness.grants.delete(record.digest);
    wellness.grants.set(record.digest, record);
  } else if (record.kind === 'input-lock') wellness.inputLock = record.on;
  else if (record.kind === 'rating') wellness.ratings.push(record);
  else if (record.kind === 'self-mentioned') wellness.blankPageMentioned = true;
  else if (record.kind === 'self') {
    wellness.selfPage = record;
    wellness.selfRevisions++;
  }
}
