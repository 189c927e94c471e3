// An attempt that waits for a person. Its machine applies the choice, and only if that very attempt still waits.
import type { VNode } from 'preact';
import { useRef } from 'preact/hooks';
import { askingUnder, ordersToShow, whoRuns } from '../../../client/hub/inbox.ts';
import type { Order, Presence, TeamHold, TeamInstance } from '../../../client/hub/views.ts';
import { Acting, Button } from '../parts/controls.tsx';
import { Ordered } from '../parts/order.tsx';
import { Note } from '../parts/states.tsx';
import { Age, Long, Origin } from '../parts/text.tsx';
import { itemAddress } from '../state/address.ts';
import { call } from '../state/api.ts';
import { useQuery } from '../state/hooks.ts';
import { useMayAct, useOverview } from '../state/overview.ts';
import { callSignedIn } from '../state/sign-in.ts';

interface Props {
  instance: TeamInstance;
  machine?: Presence;
  /** Shows only the attempts that wait under this hold. */
  under?: string;
}

/** The outcome of the latest choice stays when its attempt has gone, and until something else waits. */
export function Attempts({ instance, machine, under }: Props): VNode {
  const { project, id, question } = instance;
  const asks = instance.asks?.filter(({ holds }) => !under || holds.includes(under)) ?? [];
  const mayAct = useMayAct(project);
  const release = (attempt: string): Promise<Order> =>
    callSignedIn('let it run', 'POST /v1/let-run', { project, instance: id, attempt });
  const uphold = (attempt: string): Promise<Order> =>
    call('POST /v1/orders', { project, kind: 'uphold', instance: id, text: attempt });
  const orders = ordersToShow(instance, 'release', 'uphold');
  const result = (order?: Order): VNode => (
    <div role="status">
      {order && (
        <Ordered order={order} machine={machine}>
          <Note is="done" title={order.kind === 'release' ? 'It went on, and the hold stays.' : 'It was refused.'} />
        </Ordered>
      )}
    </div>
  );
  return (
    <>
      {asks.map((ask) => {
        const order = orders.find(({ text }) => text === ask.id);
        return (
          <div key={ask.id} class="stack">
            <Long as="blockquote" of={ask.attempt} />
            <div class="row">
              <Age at={ask.at} />
              {!under && ask.holds.map((hold) => <a href={itemAddress({ project, id: hold })}>See the hold</a>)}
            </div>
            {mayAct && (!order || order.outcome?.error) && (
              <Acting>
                <div class="buttons">
                  <Button look="primary" does={() => release(ask.id)}>
                    Let it run
                  </Button>
                  <Button does={() => uphold(ask.id)}>Refuse it</Button>
                </div>
              </Acting>
            )}
            {result(order)}
          </div>
        );
      })}
      {result(instance.asks || question ? undefined : orders.at(-1))}
    </>
  );
}

function Asker({ hold: { project, id: under }, id }: { hold: TeamHold; id: string }): VNode | null {
  const { instance, machine } = useQuery('GET /v1/item', { project, id }).data ?? {};
  if (!instance) return null;
  return (
    <div class="stack">
      <Origin agent={whoRuns(instance)} />
      <Attempts instance={instance} machine={machine} under={under} />
      {instance.asks && <p class="quiet">That decides this one attempt. The choices below are about the hold.</p>}
    </div>
  );
}

/** For a hold's own page. An instance stays listed once it has asked, so that the outcome is seen. */
export function AttemptsUnder({ hold }: { hold: TeamHold }): VNode {
  const askers = useRef(new Set<string>()).current;
  for (const { id } of askingUnder(hold.id, hold.project, useOverview().inbox.data?.items ?? [])) askers.add(id);
  return (
    <>
      {[...askers].map((id) => (
        <Asker key={id} hold={hold} id={id} />
      ))}
    </>
  );
}
