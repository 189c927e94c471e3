// A push over git's smart HTTP: the ref updates that come before the pack, as gitprotocol-pack(5) lays them out.

import { placeOfUrl } from '../grammar/repository-urls.ts';
import { actionsOf } from '../grammar/summary.ts';
import { unknownFact } from '../grammar/targets.ts';
import { remoteNames } from '../programs/forges/changes.ts';
import { pushesOf, type RefUpdate } from '../programs/forges/ref-updates.ts';
import { holdsAny } from './as-command.ts';
import type { HttpMessage, HttpService, Interest } from './message.ts';

/** Room for some 8,000 ref updates. */
const MOST_BYTES = 1 << 20;
/** In characters. A status line must fit one packet of 65,520 bytes. */
const LONGEST_REASON = 4000;
const SERVICE = /\/git-receive-pack\/?(?:\?.*)?$/s;
const UPDATE = /^([\da-f]{40,64}) ([\da-f]{40,64}) (.+)$/gim;
const FLUSH = '0000';

export const holdsPush = (interest: Interest): boolean => holdsAny(interest, 'git', /^(?:push|)$/);
const isPush = ({ method, url }: HttpMessage): boolean => method === 'POST' && SERVICE.test(url);

/** Undefined if the list of updates does not end within the body. */
function readRequest({ body }: HttpMessage): { updates: RefUpdate[]; capabilities: string[] } | undefined {
  if (!body) return undefined;
  const bytes = Buffer.from(body.text);
  const lines: string[] = [];
  for (let at = 0; ; ) {
    const digits = bytes.toString('latin1', at, at + 4);
    if (digits === FLUSH) break;
    const end = at + Number.parseInt(digits, 16);
    if (!/^[\da-f]{4}$/i.test(digits) || end < at + 4 || end > bytes.length) return undefined;
    lines.push(bytes.toString('utf8', at + 4, end));
    at = end;
  }
  // A replaced byte has changed the lengths that the packets were cut by.
  if (lines.some((line) => line.includes('\ufffd'))) return undefined;
  const capabilities = lines.flatMap((line) => line.split('\0')[1]?.trim().split(' ') ?? []);
  const commands = lines.map((line) => line.split('\0', 1)).join('\n');
  const updates = [...commands.matchAll(UPDATE)].flatMap(([, from, to, ref]) => (ref ? { ref, from, to } : []));
  return { updates, capabilities };
}

const packet = (text: string): string => (Buffer.byteLength(text) + 4).toString(16).padStart(4, '0') + text;

export const receivePack: HttpService = {
  headers: ['user-agent'],
  mayConcern: (message, interest) => isPush(message) && holdsPush(interest),
  bodyBytes: () => MOST_BYTES,

  describe(message, { cwd, env }, world) {
    const nowhere = (): undefined => undefined;
    const place = isPush(message) && placeOfUrl(message.url.replace(SERVICE, ''), nowhere, nowhere);
    if (!place) return [];
    const updates = readRequest(message)?.updates;
    if (updates?.length === 0) return [];
    const remote = remoteNames(place, { cwd, env, world });
    if (updates) return pushesOf(updates, remote, (...args) => world.git(args, cwd, env));
    const ref = [unknownFact('the refs that it pushes cannot be read')];
    return [actionsOf('git')('push', { remote, ref }, { force: true, delete: true }, { assumes: 'its refs say so' })];
  },

  refusal(message, reason) {
    const request = isPush(message) ? readRequest(message) : undefined;
    if (!request?.capabilities.some((each) => each.startsWith('report-status'))) return undefined;
    const line = reason.replace(/\s+/g, ' ').slice(0, LONGEST_REASON);
    const report = [packet('unpack ok\n'), ...request.updates.map(({ ref }) => packet(`ng ${ref} ${line}\n`)), FLUSH];
    const hasBands = request.capabilities.some((each) => each.startsWith('side-band'));
    // libgit2 tells a rejected ref only to a callback that few programs set, so that the push would seem to have worked.
    const body = message.headers['user-agent']?.includes('libgit2')
      ? packet(`ERR ${line}`)
      : hasBands
        ? report.map((each) => packet(`\x01${each}`)).join('') + FLUSH
        : report.join('');
    return { status: 200, type: 'application/x-git-receive-pack-result', body };
  },
};
