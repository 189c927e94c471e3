// The one verdict. Every layer, and `check` and `explain`, come here, and nothing changes the answer afterwards.
// It changes nothing and runs none of the agent's code. A new kind of subject goes in examine.ts, and a new exemption
// in exemptions.ts.

import { untakenSteps } from '../model/pass.ts';
import { applyReleases, escapedHolds } from './admission.ts';
import type { Case, Decision } from './attempt.ts';
import { incidentalKind } from './callers/incidental.ts';
import { conclude } from './examine.ts';
import { freedByCaller, isExceptedToolCall } from './exceptions/callers.ts';
import { exemptionOf, isExcused, isHostsPrompt } from './exemptions.ts';
import { examineEverywhere } from './other-projects.ts';
import type { Examination, Match, Subject } from './types.ts';

const ALLOWED: Decision = {
  refused: [],
  matched: [],
  letThrough: [],
  uses: [],
  watched: [],
  doubts: [],
  tree: [],
  neverMatches: false,
};

export async function decide(given: Case): Promise<Decision> {
  const { attempt, holds, releases, world } = given;
  const exemption = exemptionOf(given);
  // A host's housekeeping may carry a line into a sandbox, so a standstill still applies to it.
  if (exemption && exemption !== 'housekeeping') return { ...ALLOWED, exemption };

  const found = new Map<Subject, Examination>();
  for (const subject of exemption ? [] : attempt.subjects()) found.set(subject, await findMatches(subject, given));
  await applyExceptions(found, given);
  const all = [...found.values()];
  const watched = isHostsPrompt(attempt) ? [] : all.flatMap((each) => each.watched ?? []);
  const allowed = { ...ALLOWED, exemption, watched, neverMatches: all[0]?.neverMatches ?? false };

  const subject = all.findIndex(({ matches }) => matches.length > 0);
  const isMatched = subject >= 0;
  const meetsStandstill = attempt.meetsStandstill?.();
  // No hold, not even one on `node`, takes the moves away.
  if ((isMatched || meetsStandstill) && attempt.isOnlyMoves?.()) return { ...allowed, exemption: 'move' };
  if (meetsStandstill) return { ...ALLOWED, refusal: 'standstill' };
  if (attempt.handOff !== undefined) {
    // A hold on the tool itself is ruled on below, so that its pass works.
    const matched = new Set(all.flatMap(({ matches }) => matches.map(({ holdId }) => holdId)));
    const others = holds.own.holds.map(({ id }) => id).filter((id) => !matched.has(id));
    const refused = escapedHolds(others, attempt.handOff, releases);
    if (refused.length > 0) return { ...ALLOWED, refusal: 'hand-off', refused };
  }
  if (!isMatched && attempt.layer !== 'foresight') return allowed;

  const ruled = { ...allowed, ...applyReleases(found, attempt, releases), incidental: incidentalKind(attempt, world) };
  return { ...ruled, subject, ...refusalOf(ruled) };
}

/** Takes out each hold that an exception frees the whole attempt of. The other holds' matches stay. */
async function applyExceptions(found: Map<Subject, Examination>, given: Case): Promise<void> {
  const concerned = [...found.values()].flatMap(({ matches, watched = [] }) => [...matches, ...watched]);
  if (concerned.length === 0) return;
  const freed = await freedByCaller([...new Set(concerned.map(({ holdId }) => holdId))], given);
  for (const [{ layer }, { matches }] of found)
    for (const { holdId } of layer === 'tool' ? matches : [])
      if (isExceptedToolCall(holdId, found, given)) freed.add(holdId);
  const binds = ({ holdId }: Match): boolean => !freed.has(holdId);
  for (const [subject, each] of freed.size > 0 ? found : [])
    found.set(subject, conclude(each.matches.filter(binds), { ...each, watched: each.watched?.filter(binds) }));
}

function refusalOf({ refused, uses, incidental }: Decision): Partial<Decision> {
  if (incidental === 'cache' && uses.length > 0) return { refusal: 'kept pass' };
  if (refused.length > 0) return { refusal: refused.every(({ doubt }) => doubt) ? 'doubt' : 'held' };
  const untaken = uses.flatMap(({ hold, match, sharedSteps }) =>
    untakenSteps(hold, sharedSteps).length > 0 ? match : [],
  );
  return untaken.length > 0 ? { refusal: 'untaken pass', refused: untaken } : {};
}

/** What one subject matches among the holds of every project, before any release is applied. */
async function findMatches(subject: Subject, given: Case): Promise<Examination> {
  const { attempt } = given;
  if (attempt.watchedFor) return conclude(attempt.watchedFor());
  let found = await examineEverywhere(subject, given);
  if (found.matches.length === 0 && !attempt.refusesDoubt) return found;
  const mayBeAboutInput = found.matches.some(({ certain, doubt }) => !certain && doubt !== 'failure');
  if (subject.layer === 'exec' && subject.isPiped && mayBeAboutInput && attempt.shells)
    found = await examineEverywhere({ ...subject, shells: attempt.shells() }, given);
  const matches = found.matches.filter((match) => !isExcused(match, subject, found, given));
  if (matches.length === 0 && subject.layer === 'text' && attempt.refusesDoubt)
    for (const { holdIds, reason: why } of found.doubts)
      for (const holdId of holdIds)
        matches.push({ holdId, recognised: subject.text, why, certain: false, laterExec: false, doubt: 'words' });
  return conclude(matches, found);
}
