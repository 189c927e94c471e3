// A request to one machine, until that machine says what came of it.
import type { VNode } from 'preact';
import type { Order, Presence } from '../../../client/hub/views.ts';
import { useQuery } from '../state/hooks.ts';
import { Note } from './states.tsx';
import { Message, Text, Unreachable } from './text.tsx';

interface Props {
  order: Order;
  machine?: Presence;
  children: (outcome: NonNullable<Order['outcome']>) => VNode | null;
}

export function Ordered({
  order: {
    project,
    id,
    kind,
    machine: { name },
  },
  machine,
  children,
}: Props): VNode | null {
  const outcome = useQuery('GET /v1/order', { project, id }).data?.outcome;
  if (outcome?.error !== undefined)
    return (
      <Note is="failed">
        <Text of={name} /> could not {kind} it: <Message of={outcome.error} />
      </Note>
    );
  if (outcome) return children(outcome);
  return machine?.online === false ? (
    <Note is="warning">
      <strong>Not done yet.</strong> <Unreachable machine={machine} />. It is asked to {kind} when it is back.
    </Note>
  ) : (
    <Note is="waiting">
      Waiting for <Text of={name} /> to {kind} it.
    </Note>
  );
}
