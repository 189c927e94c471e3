// What a person is offered about an item, by the terminal and the web app alike.
import type { MoveKind } from './kinds.ts';
import { ACTIONS, type ChoiceKind, RESUME_A_FLAG } from './phrases.ts';

type Moved = { kind: MoveKind } | undefined;
type Claimable = { id: string; claim?: object };

/** A flag is answered by one of the agent's alternatives, and takes no note. */
export const takesOwnWords = (move: Moved): boolean => move?.kind !== 'flag';

export const actionLabel = (action: ChoiceKind, move: Moved): string =>
  action === 'resume' && move?.kind === 'flag' ? RESUME_A_FLAG : ACTIONS[action].label;

/** The ids of the item's move and holds that a machine says were let go there. A person confirms or turns down all. */
export function claimedIn({ move, holds }: { move?: Claimable; holds: Claimable[] }): string[] {
  return [move ?? [], holds].flat().flatMap(({ id, claim }) => (claim ? id : []));
}
