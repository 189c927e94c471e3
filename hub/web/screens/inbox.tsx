// All that waits for a person, with agents that are blocked first.

import type { VNode } from 'preact';
import { useRef, useState } from 'preact/hooks';
import { upheldTogether, waitingAtHub } from '../../../client/hub/inbox.ts';
import type { TeamItem } from '../../../client/hub/views.ts';
import { claimedIn } from '../../../model/choices.ts';
import { blockedFirst } from '../../../model/inbox.ts';
import { count } from '../../../platform/pure/text.ts';
import { hasRole } from '../../store/roles.ts';
import { Card } from '../item/card.tsx';
import { Button } from '../parts/controls.tsx';
import { ProjectFilter, Screen } from '../parts/screen.tsx';
import { Empty, Loaded } from '../parts/states.tsx';
import { Text } from '../parts/text.tsx';
import { currentFilters } from '../state/address.ts';
import { call, subjectOf } from '../state/api.ts';
import { useQuery } from '../state/hooks.ts';
import { useMayAct, useOverview } from '../state/overview.ts';
import { callSignedIn } from '../state/sign-in.ts';
import { shortProject } from '../words.ts';

const NAMED_PROJECTS = 5;
const KEPT_AFTER_LEAVING = 8;

const keyOf = ({ project, id }: TeamItem): string => `${project} ${id}`;

/** An item that stops waiting keeps its place, so that its result is seen and no button moves under a finger. */
export function Cards({ items, empty }: { items: TeamItem[]; empty?: VNode }): VNode {
  const seen = useRef({ items, left: [] as TeamItem[] }).current;
  const [, redraw] = useState({});
  const waiting = new Set(items.map(keyOf));
  seen.left = [...seen.left, ...seen.items].filter((item) => !waiting.has(keyOf(item))).slice(-KEPT_AFTER_LEAVING);
  seen.items = items;
  const clear = (item: TeamItem): void => {
    seen.left = seen.left.filter((each) => each !== item);
    redraw({});
  };
  const byId = [...items, ...seen.left].sort((a, b) => a.id.localeCompare(b.id));
  const all = blockedFirst(byId, waitingAtHub);
  return (
    <>
      {all.map((item) => (
        <Card key={keyOf(item)} item={item} onClear={waiting.has(keyOf(item)) ? undefined : () => clear(item)} />
      ))}
      {items.length === 0 && empty}
    </>
  );
}

function Claims({ items }: { items: TeamItem[] }): VNode | null {
  const { roles } = useOverview().me;
  const claimed = items.filter((item) => claimedIn(item).length > 0 && hasRole(roles, 'member', item.project));
  if (claimed.length < 2) return null;
  const confirm = async (): Promise<void> => {
    for (const project of new Set(claimed.map((item) => item.project))) {
      const ids = claimed.flatMap((item) => (item.project === project ? claimedIn(item) : []));
      await callSignedIn('confirm them', 'POST /v1/confirm', { project, ids });
    }
  };
  return (
    <div class="card row">
      <p>{claimed.length} of these were let go on one machine alone.</p>
      <Button does={confirm}>Confirm all {claimed.length}</Button>
    </div>
  );
}

function UpholdAll({ items }: { items: TeamItem[] }): VNode | null {
  const { roles } = useOverview().me;
  const seen = upheldTogether(items).filter((item) => hasRole(roles, 'member', item.project));
  if (seen.length < 2) return null;
  const uphold = async (): Promise<void> => {
    for (const item of seen) await call('POST /v1/uphold', subjectOf(item));
  };
  return (
    <div class="card row">
      <p>Nobody waits on {seen.length} of these. Upheld, they leave the inbox and their holds stay.</p>
      <Button does={uphold}>Uphold all {seen.length}</Button>
    </div>
  );
}

function Nothing(): VNode {
  const { projects } = useOverview();
  const mayAct = useMayAct();
  const machines = projects.reduce((sum, each) => sum + each.machines, 0);
  const away = projects.filter((each) => each.online < each.machines).length;
  if (machines === 0)
    return (
      <Empty icon="machine" title="No machine has joined yet">
        <p>
          An admin makes a machine's invitation in <a href="/settings/machines">Settings</a>. Agents that run there
          under <code>agency-hold run</code> then show here.
        </p>
        <p>
          If this is <code>agency-hold web</code>, start it inside a repository.
        </p>
      </Empty>
    );
  return (
    <Empty icon="check" title="Nothing waits for you">
      <p>
        When an agent asks, objects or pauses, it shows here at once. <a href="/settings/notices">Notices</a> tell you
        while you are away.
      </p>
      {projects.length <= NAMED_PROJECTS && (
        <p>
          This inbox is for <Text of={projects.map(({ name }) => shortProject(name)).join(', ')} />.
        </p>
      )}
      {mayAct && <a href="/holds/new">Place a hold</a>}
      {away > 0 && <p>In {count(away, 'project')} a machine is unreachable, so what waits there is unknown.</p>}
    </Empty>
  );
}

export function Inbox(): VNode {
  const { project } = currentFilters();
  const { inbox } = useOverview();
  const filtered = useQuery('GET /v1/inbox', project ? { project } : undefined);
  return (
    <Screen title="Inbox" tools={<ProjectFilter />}>
      <Loaded key={project} query={project ? filtered : inbox}>
        {({ items, more }) => (
          <>
            <Claims items={items} />
            <Cards items={items} empty={<Nothing />} />
            <UpholdAll items={items} />
            {more > 0 && <p class="quiet">And {count(more, 'other item')}, which show as these are dealt with.</p>}
          </>
        )}
      </Loaded>
    </Screen>
  );
}
