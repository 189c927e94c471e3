// A request to one machine, until that machine says what came of it.
import type { ComponentChildren, VNode } from 'preact';
import type { Order, Presence } from '../../../client/hub/views.ts';
import { useQuery } from '../state/hooks.ts';
import { visible, whyAway } from '../words.ts';
import { Note } from './states.tsx';
import { Message } from './text.tsx';

interface Props {
  order: Order;
  machine?: Presence;
  children: (outcome: NonNullable<Order['outcome']>) => ComponentChildren;
}

export function Ordered({ order, machine, children }: Props): VNode {
  const { project, id, kind } = order;
  const name = visible(order.machine.name);
  const outcome = useQuery('GET /v1/order', { project, id }).data?.outcome;
  if (outcome?.error !== undefined)
    return (
      <Note is="failed">
        {name} could not {kind} it: <Message of={outcome.error} />
      </Note>
    );
  if (outcome) return <>{children(outcome)}</>;
  return machine?.online === false ? (
    <Note is="warning" title="Not done yet.">
      {visible(whyAway(machine))}. It is asked to {kind} when it is back.
    </Note>
  ) : (
    <Note is="waiting">
      Waiting for {name} to {kind} it.
    </Note>
  );
}
