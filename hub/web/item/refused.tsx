// What an item's holds have refused.
import type { VNode } from 'preact';
import type { RouteResponse } from '../../../client/hub/routes.ts';
import type { TeamItem } from '../../../client/hub/views.ts';
import { sentName } from '../../../model/phrases.ts';
import { count } from '../../../platform/pure/text.ts';
import { Age, Code } from '../parts/text.tsx';
import { itemAddress } from '../state/address.ts';

interface Props {
  item: TeamItem;
  all?: RouteResponse<'GET /v1/item'>['refusals'];
  most: number;
}

export function Refusals({ item, all = [], most }: Props): VNode | null {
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
