// Asking the person for the grant.
import { ask } from '../client/connection.ts';
import { plainBlock } from '../platform/plain-text.ts';
import { currentGrant, type Grant, type GrantStanding } from './grant.ts';
import { askForWord, canAsk, showPerson } from './typed-word.ts';

export { PROMPT_VERSIONS } from './texts.ts';

/** Breaks long lines between words, for a terminal of 80 columns. */
function folded(text: string): string {
  return text.replace(/(?!.{0,78}$)(.{1,78}) /gm, '$1\n');
}

/** Shows the whole text and records the person's word. Input that ends without one records nothing. */
export async function putGrant({ version, text }: Grant): Promise<GrantStanding['status']> {
  const word = askForWord(
    `agency-hold: --wellness gives the agent this text as yours (version ${version}):\n\n` +
      `${folded(plainBlock(text, ''))}\n\n` +
      'Type AGREE to give it. Any other answer declines: ',
  );
  if (word === undefined) return 'unasked';
  return (await ask('grant', { version, text, word })).accepted ? 'accepted' : 'declined';
}

/**
 * For `run --wellness`: the `grant` of its launch, or undefined for a run without wellness. Asks at most once for
 * each text, and only at a terminal.
 */
export async function offerGrant(
  options: { unattended?: boolean } = {},
): Promise<{ version: string; hash: string } | undefined> {
  const { grants, caller } = await ask('wellness', {});
  // A run inside an instance joins it, with whatever that instance was given.
  if (caller) return undefined;
  const grant = currentGrant(grants);
  const asks = grant.status === 'unasked' && !options.unattended && canAsk();
  const status = asks ? await putGrant(grant) : grant.status;
  if (status === 'accepted') return { version: grant.version, hash: grant.digest };
  const cause = status === 'declined' ? 'was declined' : 'has not been accepted';
  const fix = 'to give it, run `agency-hold grant accept` at a terminal';
  showPerson(`agency-hold: the grant ${cause}, so this run has holds and moves only; ${fix}\n`);
  return undefined;
}
