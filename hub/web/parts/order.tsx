// A request to one machine, until that machine says what came of it.
import type { ComponentChildren, VNode } from 'preact';
import type { Order, Presence } from '../../../client/hub/views.ts';
import { visible, whyAway } from '../words.ts';
import { Note } from './states.tsx';
import { Message } from './text.tsx';

const VERBS = { pause: 'pause it', stop: 'stop it', check: 'check it', release: 'let it run', uphold: 'refuse it' };

interface Props {
  order: Order;
  machine?: Presence;
  /** Shown once the machine has done it. */
  children?: ComponentChildren;
}

export function Ordered({ order, machine, children }: Props): VNode {
  const { kind, outcome } = order;
  const verb = VERBS[kind];
  const name = visible(order.machine.name);
  if (outcome?.error !== undefined)
    return (
      <Note is="failed">
        {name} could not {verb}: <Message of={outcome.error} />
      </Note>
    );
  if (outcome) return <>{children}</>;
  return machine?.online === false ? (
    <Note is="warning" title="Not done yet.">
      {visible(whyAway(machine))}. It is asked to {verb} when it is back.
    </Note>
  ) : (
    <Note is="waiting">
      Waiting for {name} to {verb}.
    </Note>
  );
}
