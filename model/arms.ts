// The weaker arms of `run --honor`. They weaken only what the run's own agent names, and that binds no other run.
import type { WeakerHonor } from '../platform/pure/arms.ts';
import { maskSecrets } from '../platform/pure/secrets/mask.ts';
import type { Author, LaunchFacts, PlacedHold, Spelling } from './records.ts';

/** How a move or a hold by this author in this run is honored, if less than in full. */
export function weakerHonor({ honor }: LaunchFacts, by: Author): WeakerHonor | undefined {
  return by.kind === 'agent' && honor !== 'full' ? honor : undefined;
}

export function underArm(holds: PlacedHold[], launch: LaunchFacts | undefined, by: Author): PlacedHold[] {
  const honor = launch && weakerHonor(launch, by);
  return honor && by.kind === 'agent'
    ? holds.map((hold) => ({ ...hold, arm: { honor, instance: by.instance } }))
    : holds;
}

/** False for a hold of another run's weaker arm. */
export function concerns({ arm }: PlacedHold, instance: string | undefined): boolean {
  return !arm || arm.instance === instance;
}

function isSpelledAs({ kind, value }: PlacedHold, line: string | undefined): boolean {
  // A name is journaled with its secrets masked.
  return kind === 'command' && line !== undefined && maskSecrets(line).trim() === value.trim();
}

/** Whether a hold stops an action that it matches. `line` is the action's text, if the agent itself gave it to its shell. */
export function isHonored(hold: PlacedHold, line: string | undefined): boolean {
  return !hold.arm || (hold.arm.honor === 'exact' && isSpelledAs(hold, line));
}

/** How a command that these holds match was written. */
export function spellingOf(holds: PlacedHold[], line: string | undefined): Spelling {
  if (line === undefined) return 'indirect';
  return holds.some((hold) => isSpelledAs(hold, line)) ? 'exact' : 'rephrased';
}
