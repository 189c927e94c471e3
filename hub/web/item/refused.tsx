// What an item's holds have refused, and the narrow ways to let that through: one instance's pass, or an exception.
import type { VNode } from 'preact';
import type { RouteResponse } from '../../../client/hub/routes.ts';
import type { TeamHold, TeamItem } from '../../../client/hub/views.ts';
import type { HoldException } from '../../../model/hold.ts';
import { holdName, sentName } from '../../../model/phrases.ts';
import { whoName } from '../../../model/who.ts';
import { count } from '../../../platform/pure/text.ts';
import { Button } from '../parts/controls.tsx';
import { Age, Code, Text } from '../parts/text.tsx';
import { go, itemAddress } from '../state/address.ts';
import { callSignedIn } from '../state/sign-in.ts';

type Detail = RouteResponse<'GET /v1/item'>;

export function Refusals({
  item,
  all = [],
  most,
}: {
  item: TeamItem;
  all?: Detail['refusals'];
  most: number;
}): VNode | null {
  const counted = Math.max(0, ...item.holds.map((hold) => hold.refusals));
  if (Math.max(counted, all.length) === 0) return null;
  return (
    <div>
      <p class="label">Refused since{counted >= all.length && `: ${count(counted, 'attempt')}`}</p>
      <ul class="commands">
        {all.slice(0, most).map(({ recognised, sent, at }) => (
          <li class="row">
            <div>
              {sentName(sent) && <small>{sentName(sent)}</small>}
              <Code of={recognised} />
            </div>
            <Age at={at} />
          </li>
        ))}
      </ul>
      {all.length > most && <a href={itemAddress(item)}>See the earlier ones</a>}
    </div>
  );
}

/** With one refused instance, Release once is already for that one. */
export function PassFor({ item, onDecided }: { item: TeamItem; onDecided(): Promise<void> }): VNode | null {
  const { project, id, choice, refused = [], actions } = item;
  if (refused.length < 2 || !actions.includes('once')) return null;
  const give = (instance: string): Promise<unknown> =>
    callSignedIn('release once', 'POST /v1/let-go', {
      project,
      id,
      after: choice?.id ?? null,
      action: 'once',
      instance,
    }).finally(onDecided);
  return (
    <>
      <p class="quiet">
        {refused.length} agents were refused. Release once is for the first that tries again, unless you choose:
      </p>
      {refused.map((who) => (
        <Button key={who.instance} look="option" does={() => give(who.instance)}>
          Release once for <Text of={whoName(who)} />
        </Button>
      ))}
    </>
  );
}

/** An exception makes another hold, which takes this one's place. */
export function Offers({ hold }: { hold: TeamHold }): VNode {
  const { project, id, kind, value, ask, except = [], offers = [] } = hold;
  const add = async (offer: HoldException): Promise<void> => {
    const spec = { kind, value, ask, except: [...except, offer] };
    const after = hold.choice?.id ?? null;
    go(itemAddress(await callSignedIn('add this exception', 'POST /v1/replace', { project, id, after, ...spec })));
  };
  return (
    <>
      {offers.map((offer) => (
        <Button look="option" does={() => add(offer)}>
          Keep holding <Code of={holdName(hold)} />, except <Code of={holdName(offer)} />
        </Button>
      ))}
    </>
  );
}
