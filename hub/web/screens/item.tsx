// One hold or move, at an address of its own.
import type { VNode } from 'preact';
import { Card } from '../item/card.tsx';
import { Screen } from '../parts/screen.tsx';
import { Loaded } from '../parts/states.tsx';
import { KINDS, Timeline } from '../parts/timeline.tsx';
import { currentFilters } from '../state/address.ts';
import { useQuery } from '../state/hooks.ts';

export function Item({ id }: { id: string }): VNode {
  const { project } = currentFilters();
  const query = useQuery('GET /v1/item', { project, id });
  const kind = query.data?.move?.kind ?? (query.data?.holds.length === 0 ? 'clarify' : 'hold');
  return (
    <Screen
      title={(query.data && KINDS[kind]?.[0]) ?? 'Item'}
      up={query.data && kind === 'hold' ? ['/holds', 'Holds'] : ['/', 'Inbox']}
    >
      <Loaded query={query}>
        {(item) => (
          <>
            <Card item={item} isWhole />
            <h2>What has happened</h2>
            <Timeline
              filter={{ project: item.project, [item.move || item.holds.length > 0 ? 'item' : 'instance']: id }}
            />
          </>
        )}
      </Loaded>
    </Screen>
  );
}
