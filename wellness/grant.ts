// Which text is the grant, and what the person has said to it. Their word binds to the text's hash.

import { createHash } from 'node:crypto';
import type { GrantView } from '../client/views.ts';
import { EXIT, errorCode, Failure, messageOf } from '../platform/failure.ts';
import { readAtMost } from '../platform/files.ts';
import { GRANT } from './texts.ts';

export interface Grant {
  version: string;
  digest: string;
  text: string;
}

export interface GrantStanding extends Grant {
  status: 'accepted' | 'declined' | 'unasked';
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

/** The user's own text if they accepted one last, else today's built-in text. */
export function currentGrant(grants: GrantView[]): GrantStanding {
  const latest = grants.filter(({ accepted }) => accepted).at(-1);
  const grant = latest?.version.startsWith(OWN_VERSION) ? grantOf(latest.text) : builtInGrant();
  const word = grants.find(({ digest }) => digest === grant.digest);
  if (!word) return { ...grant, status: 'unasked' };
  return { ...grant, status: word.accepted ? 'accepted' : 'declined', at: word.at };
}

/** The text that a running instance was given, which may no longer be the current one. */
export function givenGrant({ version, digest, text, at }: GrantView): GrantStanding {
  return { version, digest, text, status: 'accepted', at };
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
