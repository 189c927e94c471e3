// Each instance's state, and one instance with its timeline.

import type { VNode } from 'preact';
import { ordersToShow, whoRuns } from '../../../client/hub/inbox.ts';
import type { Order, Presence, TeamInstance } from '../../../client/hub/views.ts';
import { capital } from '../../../platform/pure/text.ts';
import { Commands } from '../item/result.tsx';
import { makeSureOfStop } from '../item/stop.tsx';
import { Away } from '../parts/away.tsx';
import { Acting, Button, capitalised, Segments } from '../parts/controls.tsx';
import { Ordered } from '../parts/order.tsx';
import { Listing, ProjectFilter, Screen } from '../parts/screen.tsx';
import { Badge, Empty, Loaded, Note, type Tone } from '../parts/states.tsx';
import { Age, Long, Origin, Text } from '../parts/text.tsx';
import { Timeline } from '../parts/timeline.tsx';
import { agentAddress, currentFilters, filterState } from '../state/address.ts';
import { call } from '../state/api.ts';
import { useQuery } from '../state/hooks.ts';
import { useMayAct, useOverview } from '../state/overview.ts';
import { agentName, visible } from '../words.ts';
import { Cards } from './inbox.tsx';

interface Props {
  instance: TeamInstance;
  machine?: Presence;
}

const TONES: Record<TeamInstance['state'], Tone> = {
  running: 'green',
  waiting: 'blue',
  paused: 'violet',
  locked: 'red',
  archived: 'grey',
  ended: 'grey',
};

/** The state of an instance on an unreachable machine may have changed since the hub last heard of it. */
function State({ instance: { state, end }, machine }: Props): VNode {
  if (!end && machine?.online === false)
    return (
      <Badge tone="grey">
        {capital(machine.gone ?? 'unreachable')}, was {state}
      </Badge>
    );
  return <Badge tone={TONES[state]}>{capital(state)}</Badge>;
}

function Orders({ instance, machine }: Props): VNode {
  const { project, id, state, end } = instance;
  const give = (kind: 'pause' | 'stop'): Promise<Order> => call('POST /v1/orders', { project, kind, instance: id });
  return (
    <Acting>
      <div class="stack" role="status">
        {ordersToShow(instance, 'pause', 'stop').map((order) => (
          <Ordered order={order} machine={machine}>
            {order.kind === 'stop' && <Note is="done" title={`${order.machine.name} has stopped it.`} />}
            {order.kind === 'pause' && state === 'paused' && (
              <Note is="done" title={`${order.machine.name} has paused it.`} />
            )}
          </Ordered>
        ))}
      </div>
      {!end && (
        <div class="buttons">
          {state !== 'paused' && <Button does={() => give('pause')}>Pause</Button>}
          <Button look="danger" does={() => makeSureOfStop([instance]).then(() => give('stop'))}>
            Stop
          </Button>
        </div>
      )}
    </Acting>
  );
}

function Facts({ instance, machine }: Props): VNode {
  const { project, end } = instance;
  const mayAct = useMayAct(project);
  return (
    <section class="card halves">
      <div class="stack">
        <div class="row">
          <State instance={instance} machine={machine} />
          <small>
            Started <Age at={instance.startedAt} />
          </small>
        </div>
        <Long as="pre" of={instance.agent} />
        <Origin project={project} agent={whoRuns(instance)} machine={instance.machine.name} />
      </div>
      <div class="stack">
        {instance.enforce === 'text' && (
          <Note is="warning">It runs without the gate, so only the text of its commands is checked.</Note>
        )}
        {!end && machine?.online === false && (
          <Away project={project} machine={machine} canPutAway={machine.gone && !machine.isPutAway} />
        )}
        {end && (
          <small>
            Ended <Age at={end.at} />
            <Text
              of={[
                end.by && ` by ${end.stoppedBy ? `${end.stoppedBy}'s ` : ''}${end.by}`,
                end.exit && ` (${end.exit})`,
              ].join('')}
            />
            .
          </small>
        )}
        <Commands label="Killed when it ended" of={end?.leftovers} />
        {mayAct && !machine?.gone && <Orders instance={instance} machine={machine} />}
      </div>
    </section>
  );
}

function Agent({ id }: { id: string }): VNode {
  const query = useQuery('GET /v1/item', { project: currentFilters().project, id });
  const project = query.data?.project;
  const waiting = useOverview().inbox.data?.items.filter(
    (item) =>
      item.project === project && (item.instance?.id === id || item.refused?.some((who) => who.instance === id)),
  );
  return (
    <Screen title={query.data?.instance ? visible(agentName(query.data.instance)) : 'Agent'} up={['/agents', 'Agents']}>
      <Loaded query={query}>
        {({ instance, machine }) => (
          <>
            {instance && <Facts instance={instance} machine={machine} />}
            <Cards items={waiting ?? []} />
            <h2>Timeline</h2>
            <Timeline filter={{ project, instance: id }} />
          </>
        )}
      </Loaded>
    </Screen>
  );
}

const row = (instance: TeamInstance & { machine: Presence }): VNode => (
  <a class="card line" href={agentAddress(instance)}>
    <span class="row">
      <strong>{visible(agentName(instance))}</strong>
      <State instance={instance} machine={instance.machine} />
    </span>
    <span class="row">
      <code class="clipped quiet">{visible(instance.agent)}</code>
      <Age at={instance.end?.at ?? instance.startedAt} />
    </span>
    <Origin project={instance.project} agent={whoRuns(instance)} machine={instance.machine.name} />
  </a>
);

function AgentList(): VNode {
  const { project, before } = currentFilters();
  const [chosen, choose] = filterState('state');
  const state = chosen === 'ended' ? 'ended' : 'live';
  const query = useQuery('GET /v1/instances', { project, state, before: Number(before) || undefined });
  const empty = (
    <Empty icon="agent" title={state === 'live' ? 'No agent is running' : 'No agent has ended yet'}>
      Start one on a machine that has joined: <code>agency-hold run -- claude</code>
    </Empty>
  );
  return (
    <Screen title="Agents" tools={<ProjectFilter />}>
      <div class="filters">
        <Segments label="State" state={[state, choose]} options={capitalised(['live', 'ended'])} />
      </div>
      <Loaded query={query}>
        {({ instances, next }) => <Listing items={instances} next={next} look="tiles" empty={empty} row={row} />}
      </Loaded>
    </Screen>
  );
}

export const Agents = ({ id }: { id?: string }): VNode => (id ? <Agent id={id} /> : <AgentList />);
