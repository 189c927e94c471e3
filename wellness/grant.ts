// Which text is the grant, and what the person has said to it. Their word binds to the text's hash.

import { createHash } from 'node:crypto';
import type { GrantView } from '../client/views.ts';
import { acceptedGrant, type GrantWord, wordOn } from '../model/wellness.ts';
import { EXIT, errorCode, Failure, messageOf } from '../platform/failure.ts';
import { readAtMost } from '../platform/files.ts';
import { GRANT } from './texts.ts';

export interface Grant {
  version: string;
  digest: string;
  text: string;
}

export interface GrantStanding extends Grant {
  status: GrantWord | 'unasked';
  /** Every run gives it, and not only one that asks for it. */
  stands: boolean;
  at?: string;
}

const OWN_VERSION = 'own-';
const MAX_BYTES = 4096;

function grantOf(text: string): Grant {
  const digest = createHash('sha256').update(text).digest('hex');
  return { version: text === GRANT.text ? GRANT.version : OWN_VERSION + digest.slice(0, 8), digest, text };
}

export function builtInGrant(): Grant {
  return grantOf(GRANT.text);
}

/** The text that the person accepted last, whatever an upgrade has made of the built-in one. Else today's built-in text. */
export function currentGrant(grants: GrantView[]): GrantStanding {
  const accepted = acceptedGrant(grants);
  if (accepted) return givenGrant(accepted);
  const grant = builtInGrant();
  const word = grants.findLast(({ digest, withdrawn }) => withdrawn || digest === grant.digest);
  return { ...grant, status: word ? wordOn(word) : 'unasked', stands: false, at: word?.at };
}

/** The text that a running instance was given, which may no longer be the current one. */
export function givenGrant({ version, digest, text, stands, at }: GrantView): GrantStanding {
  return { version, digest, text, status: 'accepted', stands, at };
}

/** Which runs give the grant, and how to change that. */
export function reachOf({ status, stands }: Pick<GrantStanding, 'status' | 'stands'>): string {
  if (status !== 'accepted') return 'to give it, run `agency-hold grant accept`';
  return stands
    ? 'every run gives it, until `agency-hold grant withdraw`'
    : 'only `run --wellness` gives it; for every run, use `agency-hold grant accept`';
}

export function readOwnGrant(file: string): Grant {
  const refuse = (cause: string): never => {
    throw new Failure(`cannot use --file ${file}: ${cause}; name a UTF-8 text file of at most 4 KB`, EXIT.usage);
  };
  let bytes: Buffer | undefined;
  try {
    bytes = readAtMost(file, MAX_BYTES);
  } catch (error) {
    const causes: Record<string, string> = { ENOENT: 'there is no such file', EISDIR: 'it is a folder' };
    const code = errorCode(error);
    return refuse((code && causes[code]) || messageOf(error));
  }
  if (!bytes) return refuse('it is too long');
  const text = bytes.toString('utf8');
  if (bytes.includes(0) || !bytes.equals(Buffer.from(text))) refuse('it is not text');
  return grantOf(text.replaceAll('\r\n', '\n').trim() || refuse('it is empty'));
}
