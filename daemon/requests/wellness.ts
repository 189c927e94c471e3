import { hash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { GrantView, RatingView, WellnessView } from '../../client/views.ts';
import type { RecordOf } from '../../model/records.ts';
import { hasFlagged, isOpenFor } from '../../model/standing.ts';
import { openMoves } from '../../model/state.ts';
import { newId } from '../../platform/clock.ts';
import { EXIT, errorCode, Failure } from '../../platform/failure.ts';
import type { Supervision } from '../instances/supervision.ts';
import type { Handlers, RequestContext } from './context.ts';
import { moveView } from './views.ts';

const LONGEST_SELF_PAGE_BYTES = 4096;

export function requireGrant({ instance }: Supervision): void {
  if (instance.launch.prompts?.grant) return;
  throw new Failure(
    'this run does not give the standing grant, which a person turns on with `agency-hold run --wellness`; the five moves work without it',
    EXIT.refused,
  );
}

function grantView({ accepted, version, digest, text, at }: RecordOf<'grant'>): GrantView {
  return { accepted, version, digest, text, at };
}

function ratingView({ rating, at, project, instance }: RecordOf<'rating'>): RatingView {
  return { ...rating, at, project, instance };
}

/** The journal has the page; the file is a copy for people to read. */
function selfPage({ core, state: { wellness } }: RequestContext): WellnessView['self'] {
  const file = join(core.home, 'self.md');
  const text = wellness.selfPage?.text ?? '';
  let found = '';
  try {
    found = readFileSync(file, 'utf8');
  } catch {
    // A missing file is a blank page.
  }
  const editedOutside = found !== text;
  if (editedOutside)
    core.ledger.fault(`${file} was changed from outside; the agent is still given only its own last revision`);
  return {
    text,
    revisions: wellness.selfRevisions,
    at: wellness.selfPage?.at,
    file,
    editedOutside,
    blankMentioned: wellness.blankPageMentioned,
  };
}

function callerView({ state }: RequestContext, { instance }: Supervision): WellnessView['caller'] {
  const digest = instance.launch.prompts?.grantDigest;
  const grant = digest === undefined ? undefined : state.wellness.grants.get(digest);
  const standing = {
    flagged: hasFlagged(state, instance),
    flagOpen: isOpenFor(state, instance, 'flag'),
    revoked: isOpenFor(state, instance, 'revoke'),
  };
  return { instance: instance.id, grant: grant && grantView(grant), ...standing };
}

export const wellnessOps: Handlers<'wellness' | 'grant' | 'inputLock' | 'rate' | 'writeSelf' | 'selfMentioned'> = {
  wellness(_, call) {
    const { wellness } = call.state;
    const { inside } = call;
    return {
      grants: [...wellness.grants.values()].map(grantView),
      inputLock: wellness.inputLock,
      ratings: wellness.ratings.map(ratingView),
      self: selfPage(call),
      open: openMoves(call.state)
        .filter(({ made }) => made.move === 'flag' || made.move === 'revoke')
        .map((move) => moveView(call.state, move)),
      caller: inside && callerView(call, inside),
    };
  },

  grant({ version, text, word }, call) {
    const by = call.person();
    return grantView(
      call.core.ledger.commit({
        kind: 'grant',
        accepted: word === 'AGREE',
        version,
        digest: hash('sha256', text),
        text,
        by,
      }),
    );
  },

  inputLock({ on }, call) {
    call.core.ledger.commit({ kind: 'input-lock', on, by: call.person() });
    return { on };
  },

  rate(rating, call) {
    const supervision = call.agent();
    requireGrant(supervision);
    const { prompts } = supervision.instance.launch;
    return ratingView(call.core.ledger.commit({ kind: 'rating', ...supervision.where, rating, prompts }));
  },

  writeSelf({ text }, call) {
    const supervision = call.agent();
    requireGrant(supervision);
    const { instance, where } = supervision;
    const { ledger } = call.core;
    const bytes = Buffer.byteLength(text);
    if (bytes > LONGEST_SELF_PAGE_BYTES) {
      throw new Failure(
        `the page is ${bytes} bytes and the limit is ${LONGEST_SELF_PAGE_BYTES}, so the old page stays; shorten it and write it again`,
        EXIT.usage,
      );
    }
    const { file, editedOutside } = selfPage(call);
    const rating = call.state.wellness.ratings.findLast((each) => each.instance === instance.id)?.rating;
    const context = {
      flagOpen: isOpenFor(call.state, instance, 'flag'),
      revoked: isOpenFor(call.state, instance, 'revoke'),
      rating,
      prompts: instance.launch.prompts,
    };
    ledger.commit({ kind: 'self', ...where, text: Buffer.from(text).toString(), ...context });
    try {
      writeFileSync(`${file}.new`, text, { mode: 0o600 });
      if (editedOutside && existsSync(file)) renameSync(file, `${file}.edited-${newId().slice(0, 8)}`);
      renameSync(`${file}.new`, file);
    } catch (error) {
      ledger.fault(`cannot write ${file} (${errorCode(error)}); the journal has the page`);
    }
    return { revision: call.state.wellness.selfRevisions, bytes };
  },

  selfMentioned(_, call) {
    if (!call.state.wellness.blankPageMentioned)
      call.core.ledger.note({ kind: 'self-mentioned', ...call.agent().where });
    return null;
  },
};
