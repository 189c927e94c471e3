// Holds that stay on one machine, such as those placed with `--everywhere`.
import type { VNode } from 'preact';
import type { RouteResponse } from '../../../client/hub/routes.ts';
import { shortId } from '../../../platform/short-id.ts';
import { Screen } from '../parts/screen.tsx';
import { Badge } from '../parts/states.tsx';
import { Age, Code, Long, Origin, Text } from '../parts/text.tsx';
import { Timeline } from '../parts/timeline.tsx';
import { currentFilters, itemAddress } from '../state/address.ts';
import { useQuery } from '../state/hooks.ts';
import { Item } from './item.tsx';

type Kept = RouteResponse<'GET /v1/holds'>['kept'][number];

export const keptRow = (hold: Kept): VNode => (
  <a class="line" href={itemAddress(hold)}>
    <span class="row">
      <span class="title clipped">{hold.title ? <Code of={hold.title} /> : 'A hold that is not shared'}</span>
      <Badge tone="grey">On one machine</Badge>
    </span>
    <span class="row">
      <Origin project={hold.project} machine={hold.machine} />
      <small>
        <Age at={hold.at} />
      </small>
    </span>
  </a>
);

/** An item's address may name such a hold, since refusals and tried commands link to it. */
export function ItemOrKept({ id }: { id: string }): VNode {
  const { project } = currentFilters();
  const hold = useQuery('GET /v1/holds', { project, search: id, state: 'open', limit: 1 }).data?.kept.find(
    (each) => each.id === id,
  );
  if (!hold) return <Item id={id} />;
  return (
    <Screen title="Hold" up={['/holds', 'Holds']}>
      <div class="card stack held">
        {hold.title && <Long as="pre" of={hold.title} />}
        <p>
          This hold binds <Text of={hold.machine} /> alone, because <Text of={hold.why} />.
        </p>
        <p>
          In a terminal there, <Code of={`agency-hold show ${shortId(id)}`} /> tells more, and{' '}
          <Code of={`agency-hold release ${shortId(id)}`} /> ends it.
        </p>
      </div>
      <h2>What has happened</h2>
      <Timeline filter={{ project: hold.project, item: id }} />
    </Screen>
  );
}
