// What has become of a team's pass or timed release, in words.
import type { HoldSpec } from './hold.ts';
import type { OwnPass } from './own-pass.ts';
import type { HoldStanding } from './pass.ts';
import { type ChoiceKind, holderNames, holdName, releaseExtent } from './phrases.ts';

type Given = { by: string; step?: number; until?: string };
type Choice = { id: string; action: ChoiceKind };
type ShowTime = (at: string) => string;
type Machine = { name: string };

interface HoldAtHub extends HoldSpec {
  reading?: { steps?: string[] };
  standing?: HoldStanding;
  pass?: Given & {
    steps?: number[];
    open?: number[];
    takenBy?: Machine;
    shares?: { machine: Machine; steps: number[] }[];
  };
  ownPasses?: (Given & OwnPass & { used: number[] })[];
  lifted?: Given;
  released?: object;
  upheld?: { by: string };
  choice?: Choice;
}

/** The hold's name, or that of some of its steps. */
function nameOfSteps(hold: HoldAtHub, steps?: number[]): string {
  const texts = hold.reading?.steps;
  return steps && texts && steps.length < texts.length
    ? steps.map((step) => texts[step - 1]).join(' and ')
    : holdName(hold);
}

/** What has become of the hold's latest pass or timed release, in a sentence that names the hold. */
export function releaseLine(hold: HoldAtHub, showTime: ShowTime): string | undefined {
  const own = (hold.ownPasses ?? []).map((pass) => {
    const left = pass.steps.filter((step) => !pass.used.includes(step));
    return `${pass.by}'s pass for ${nameOfSteps(hold, left)} is still open, for ${holderNames([pass])} alone.`;
  });
  return [...own, sharedReleaseLine(hold, showTime) ?? []].flat().join(' ') || undefined;
}

function sharedReleaseLine(hold: HoldAtHub, showTime: ShowTime): string | undefined {
  const { pass, lifted, standing: state } = hold;
  const given = pass ?? lifted;
  if (!given) return undefined;
  const until = given.until && showTime(given.until);
  const name = nameOfSteps(hold, pass?.steps ?? (given.step ? [given.step] : undefined));
  if (pass?.takenBy && pass.open?.length && state !== 'held')
    return `${pass.by}'s pass for ${nameOfSteps(hold, pass.open)} is still open, on ${pass.takenBy.name} alone.`;
  const used = (pass?.shares ?? [])
    .map(({ steps, machine }) => `The pass for ${nameOfSteps(hold, steps)} was used on ${machine.name}. `)
    .join('');
  if (pass?.takenBy) return `${used}The pass for ${name} was used on ${pass.takenBy.name}. The hold stays.`;
  if (state === 'held') return `The release of ${name} has ended, and it is held again.`;
  return pass
    ? `${used}${pass.by}'s pass for ${name} is still open.`
    : `${given.by} has released ${name}${releaseExtent({ until })}.`;
}

/** What has become of a pass or a time, and which holds the choice left alone. */
export function linesSince(choice: Choice, holds: HoldAtHub[], showTime: ShowTime): string[] {
  return holds.flatMap((hold) => {
    if (hold.released) return [];
    if (hold.choice?.id !== choice.id) return `That was not about ${holdName(hold)}.`;
    const line = releaseLine(hold, showTime);
    if (line !== undefined) return line;
    if (hold.upheld && choice.action !== 'uphold')
      return `${hold.upheld.by} has upheld ${holdName(hold)} since, so it is held again.`;
    // One instance's own pass leaves the hold's row once it is used, or its instance has ended.
    return choice.action === 'once' ? `The pass for ${holdName(hold)} is used or has ended. The hold stays.` : [];
  });
}

/** How far a release that a machine claims goes, as the rest of a sentence that says "released". */
export function claimExtent({ steps, until }: { steps?: number[]; until?: string }, showTime: ShowTime): string {
  return releaseExtent({ once: steps !== undefined, until: until && showTime(until) });
}
