// An attempt that waits for a person. Its machine applies the choice, and only if that very attempt still waits.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Order, Presence, TeamInstance } from '../../../client/hub/views.ts';
import { Acting, Button } from '../parts/controls.tsx';
import { Ordered } from '../parts/order.tsx';
import { Note } from '../parts/states.tsx';
import { Age, Long } from '../parts/text.tsx';
import { call } from '../state/api.ts';
import { useMayAct } from '../state/overview.ts';
import { callSignedIn } from '../state/sign-in.ts';

/** The outcome of the latest choice stays when its attempt has gone, and until another waits. */
export function Attempts({ instance, machine }: { instance: TeamInstance; machine?: Presence }): VNode {
  const { project, id, asks = [] } = instance;
  const [order, setOrder] = useState<Order>();
  const mayAct = useMayAct(project);
  const release = (attempt: string): Promise<void> =>
    callSignedIn('let it run', 'POST /v1/let-run', { project, instance: id, attempt }).then(setOrder);
  const uphold = (attempt: string): Promise<void> =>
    call('POST /v1/orders', { project, kind: 'uphold', instance: id, text: attempt }).then(setOrder);
  const isCurrent = asks.length === 0 || asks.some((ask) => ask.id === order?.text);
  return (
    <>
      {asks.map((ask) => (
        <div key={ask.id} class="stack">
          <Long as="blockquote" of={ask.attempt} />
          <Age at={ask.at} />
          {mayAct && (
            <Acting>
              <div class="buttons">
                <Button look="primary" does={() => release(ask.id)}>
                  Let it run
                </Button>
                <Button does={() => uphold(ask.id)}>Refuse it</Button>
              </div>
            </Acting>
          )}
        </div>
      ))}
      {order && isCurrent && (
        <div role="status">
          <Ordered order={order} machine={machine}>
            {() => (
              <Note
                is="done"
                title={order.kind === 'release' ? 'It went on, and the hold stays.' : 'It was refused.'}
              />
            )}
          </Ordered>
        </div>
      )}
    </>
  );
}
