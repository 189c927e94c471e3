// Asking the person for the grant.
import { ask } from '../client/connection.ts';
import { wordOn } from '../model/wellness.ts';
import { plainBlock } from '../platform/plain-text.ts';
import { count } from '../platform/pure/text.ts';
import { currentGrant, type Grant, type GrantStanding } from './grant.ts';
import { askForWord, canAsk } from './typed-word.ts';

/** Breaks long lines between words, for a terminal of 80 columns. */
function folded(text: string): string {
  return text.replace(/(?!.{0,78}$)(.{1,78}) /gm, '$1\n');
}

/** The whole text, and what it means to agree to it. */
function grantQuestion({ version, text }: Grant): string {
  return (
    `agency-hold: the grant gives the agent this text as yours (version ${version}):\n\n` +
    `${folded(plainBlock(text, ''))}\n\n` +
    'It stands for every later run, in every project, until you withdraw it.\n' +
    'Type AGREE to give it. Any other answer declines: '
  );
}

/** Asks the person, and records their word. Input that ends without one records nothing. */
export async function putGrant(grant: Grant): Promise<GrantStanding['status']> {
  const word = askForWord(grantQuestion(grant));
  if (word === undefined) return 'unasked';
  return wordOn(await ask('grant', { version: grant.version, text: grant.text, word }));
}

/** For `run --wellness`. Asks at most once for each text, and only at a terminal. */
export async function offerGrant(): Promise<void> {
  const { grants, caller } = await ask('wellness', {});
  const grant = currentGrant(grants);
  // A run inside an instance joins it, with whatever that instance was given.
  if (!caller && grant.status === 'unasked' && canAsk()) await putGrant(grant);
}

/** Gives what the person is to be told. */
export async function withdrawGrant(): Promise<string> {
  const { withdrawn, running } = await ask('withdrawGrant', {});
  if (!withdrawn) return 'No grant is accepted, so there is nothing to withdraw.';
  const kept = running > 0 ? ` It stays in the ${count(running, 'run')} under way.` : '';
  return `Withdrawn, and on record. No later run gives the grant.${kept}`;
}
