// The inbox on the agent's own terminal.

import type { Input } from '../terminal/keys.ts';
import type { Outer } from '../terminal/outer.ts';
import { type ListPlan, OFFER_KEY } from './item-list.ts';
import { LiveList } from './live-list.ts';
import { keyHint } from './page.ts';

export interface Leaving {
  /** A key that is meant for the agent. */
  key?: Extract<Input, { kind: 'key' }>;
  takesOffer?: boolean;
}

export class InPlaceInbox extends LiveList {
  private readonly leave: (leaving: Leaving) => void;
  private isUntouched = true;

  constructor(
    outer: Outer,
    home: string,
    plan: Pick<ListPlan, 'task' | 'instance' | 'offer'>,
    leave: (leaving: Leaving) => void,
  ) {
    const hint = keyHint('Ctrl-] twice', 'send the agent that key');
    // The key that opens it lies beside Enter, so the rest of a sentence may follow.
    const own = { ...plan, exits: { escape: 'back to the agent' }, hint, isUnasked: true };
    super(outer, own, (key) => leave({ takesOffer: key === OFFER_KEY }), home);
    this.leave = leave;
  }

  override take(input: Input): void {
    const key = input.kind === 'key' ? input : undefined;
    if (key?.name === 'ctrl-z' || (key?.name === 'ctrl-]' && this.isUntouched)) this.leave({ key });
    else if (key?.name === 'ctrl-c' || key?.name === 'ctrl-]') this.leave({});
    else super.take(input);
    this.isUntouched = false;
  }
}
