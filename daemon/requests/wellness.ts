import { hash } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Params } from '../../client/protocol.ts';
import type { GrantView, RatingView, WellnessView } from '../../client/views.ts';
import type { RecordOf } from '../../model/records.ts';
import { hasFlagged, isOpenFor } from '../../model/standing.ts';
import { type Instance, liveInstances, openMoves, type State } from '../../model/state.ts';
import { acceptedGrant, axesVersion, wordOn } from '../../model/wellness.ts';
import { newId } from '../../platform/clock.ts';
import { EXIT, errorCode, Failure } from '../../platform/failure.ts';
import { orElse } from '../../platform/system/facts.ts';
import type { Supervision } from '../instances/supervision.ts';
import type { Handlers, RequestContext } from './context.ts';
import { moveView } from './views.ts';

const LONGEST_SELF_PAGE_BYTES = 4096;

export function requireGrant({ instance }: Supervision): void {
  if (instance.launch.prompts?.grant) return;
  throw new Failure(
    'this run does not give the standing grant, which a person gives with `agency-hold grant accept`; the five moves work without it',
    EXIT.refused,
  );
}

/** What a launch records of the grant. Empty for a run that does not give it. */
export function grantPrompts(
  state: State,
  { wellness, offer, honor, prompts }: Params<'launch'>,
): Record<string, string> {
  const grant = acceptedGrant(state.wellness.grants.values());
  // The full arm too, which would otherwise differ from the weaker ones by more than what is studied.
  const isArm = offer !== undefined || honor !== undefined;
  if (!grant || !(wellness ?? (grant.stands && !isArm))) return {};
  return { ...prompts, grant: grant.version, grantDigest: grant.digest };
}

/** For a launch that asks for the grant, and cannot have it. */
export function grantWarnings(state: State, { wellness }: Params<'launch'>): string[] {
  const words = [...state.wellness.grants.values()];
  if (!wellness || acceptedGrant(words)) return [];
  const last = words.at(-1);
  const cause = last ? `was ${wordOn(last)}` : 'has not been accepted';
  const fix = 'to give it, run `agency-hold grant accept` at a terminal';
  return [`the grant ${cause}, so this run has holds and moves only; ${fix}`];
}

function grantView({ accepted, stands = false, withdrawn, version, digest, text, at }: RecordOf<'grant'>): GrantView {
  return { accepted, stands, withdrawn, version, digest, text, at };
}

function ratingView(record: RecordOf<'rating'>): RatingView {
  const { rating, at, project, instance } = record;
  return { ...rating, version: axesVersion(record), at, project, instance };
}

/** The caller's own instance, or the one that a shim names. */
function subject(call: RequestContext, instance: string | undefined): Supervision | undefined {
  if (call.inside || instance === undefined) return call.inside;
  call.person();
  return call.core.fleet.live.get(instance);
}

/** The journal has the page; the file is a copy for people to read. */
function selfPage({ core, state: { wellness } }: RequestContext): WellnessView['self'] {
  const file = join(core.home, 'self.md');
  const text = wellness.selfPage?.text ?? '';
  // A missing file is a blank page.
  const editedOutside = orElse('', () => readFileSync(file, 'utf8')) !== text;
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

function openDistress(state: State, instance: Instance): { flagOpen: boolean; revoked: boolean } {
  return { flagOpen: isOpenFor(state, instance, 'flag'), revoked: isOpenFor(state, instance, 'revoke') };
}

function callerView({ state }: RequestContext, { instance }: Supervision): WellnessView['caller'] {
  const digest = instance.launch.prompts?.grantDigest;
  const grant = digest === undefined ? undefined : state.wellness.grants.get(digest);
  const flagged = hasFlagged(state, instance);
  return { instance: instance.id, grant: grant && grantView(grant), flagged, ...openDistress(state, instance) };
}

export const wellnessOps: Handlers<
  'wellness' | 'grant' | 'withdrawGrant' | 'inputLock' | 'rate' | 'writeSelf' | 'selfMentioned'
> = {
  wellness({ instance }, call) {
    const { wellness } = call.state;
    const inside = subject(call, instance);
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
    const accepted = word === 'AGREE';
    const digest = hash('sha256', text);
    return grantView(call.core.ledger.commit({ kind: 'grant', accepted, stands: accepted, version, digest, text, by }));
  },

  withdrawGrant(_, call) {
    const by = call.person();
    // Each text, or one that was accepted earlier would take the place of the latest.
    const accepted = [...call.state.wellness.grants.values()].filter((word) => word.accepted);
    for (const { version, digest, text } of accepted)
      call.core.ledger.commit({ kind: 'grant', accepted: false, withdrawn: true, version, digest, text, by });
    const running = liveInstances(call.state).filter(({ launch }) => launch.prompts?.grant).length;
    return { withdrawn: accepted.length > 0, running };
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
    const context = { ...openDistress(call.state, instance), rating, prompts: instance.launch.prompts };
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

  selfMentioned({ instance }, call) {
    if (!call.state.wellness.blankPageMentioned)
      call.core.ledger.note({ kind: 'self-mentioned', ...(subject(call, instance) ?? call.agent()).where });
  },
};
