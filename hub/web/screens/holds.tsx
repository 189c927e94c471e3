// The holds, with a form to place one and a form to try a command against them.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RouteRequest } from '../../../client/hub/routes.ts';
import type { Order, TeamHold } from '../../../client/hub/views.ts';
import { maskSecrets } from '../../../platform/pure/secrets/mask.ts';
import { capital } from '../../../platform/pure/text.ts';
import { hasRole } from '../../store/roles.ts';
import { HoldBadge, useHoldName } from '../item/hold.tsx';
import { Button, Field, Form, Search, Segments, Select, VERBATIM } from '../parts/controls.tsx';
import { Icon } from '../parts/icon.tsx';
import { MaskNote } from '../parts/mask-note.tsx';
import { Ordered } from '../parts/order.tsx';
import { Pager, ProjectFilter, Screen } from '../parts/screen.tsx';
import { Empty, Failed, Loaded, Note } from '../parts/states.tsx';
import { Age, Code, Message, Place, Text } from '../parts/text.tsx';
import { go, itemAddress, useFilters, withQuery } from '../state/address.ts';
import { call } from '../state/api.ts';
import { useAction, useQuery } from '../state/hooks.ts';
import { useOverview } from '../state/overview.ts';
import { useDraft } from '../state/storage.ts';
import { count } from '../words.ts';

type State = NonNullable<RouteRequest<'GET /v1/holds'>['state']>;

const NONE: Record<State, [string, string]> = {
  open: ['Nothing is held', 'A hold names a step that must not happen until a person releases it.'],
  dormant: ['No hold is dormant', 'A hold that nothing could match yet is listed here, to be repaired.'],
  released: ['Nothing has been released', 'Holds that were released for good are kept here.'],
};

const VERDICTS = {
  clear: ['done', 'Clear: no hold stops it'],
  held: ['failed', 'Held: it would be refused'],
  opaque: ['warning', 'Opaque: the text does not show whether it is held'],
} as const;

/** The projects in which the person may act, and the one that a form is for. */
function useProject(): { project?: string; field: VNode | false } {
  const { projects, me } = useOverview();
  const [filters] = useFilters();
  const [chosen, choose] = useState<string>();
  const names = projects.map(({ name }) => name).filter((name) => hasRole(me.roles, 'member', name));
  const project = [chosen, filters.project].find((name) => name && names.includes(name)) ?? names[0];
  const options = names.map((name) => [name, name] as const);
  return {
    project,
    field: names.length > 1 && <Select label="In project" value={project ?? ''} options={options} onChange={choose} />,
  };
}

const NoProject = (): VNode => <p class="quiet">This takes a project of which you are a member.</p>;

function PlaceForm(): VNode {
  const action = useAction();
  const { project, field } = useProject();
  const { name, fields, clear } = useHoldName('new hold', 'What must not happen');
  const reason = useDraft('new hold reason');
  if (!project) return <NoProject />;
  const place = async (): Promise<void> => {
    const hold = await call('POST /v1/holds', { project, ...name, reason: reason[0].trim() || undefined });
    clear();
    reason[1]('');
    go(itemAddress(hold));
  };
  return (
    <Form action={action} does={place}>
      {field}
      {fields}
      <Field label="Reason (optional)" text={reason} />
      <MaskNote of={reason[0]} fate="it reaches the team and its agents" />
      <Failed problem={action.problem} />
      <Button action={action} look="primary">
        Place hold
      </Button>
    </Form>
  );
}

function TryForm(): VNode {
  const action = useAction();
  const { project, field } = useProject();
  const text = useDraft('try');
  const [order, setOrder] = useState<Order>();
  if (!project) return <NoProject />;
  const check = async (): Promise<void> => {
    setOrder(undefined);
    setOrder(await call('POST /v1/orders', { project, kind: 'check', text: text[0] }));
  };
  return (
    <Form action={action} does={check}>
      {field}
      <Field
        label="Command to try"
        hint="A machine reads it. Nothing is run."
        text={text}
        class="mono"
        required
        {...VERBATIM}
      />
      <MaskNote of={text[0]} fate="it is tried" />
      <Failed problem={action.problem} />
      <Button action={action}>Try it</Button>
      <div role="status">
        {order?.text === maskSecrets(text[0]) && order.project === project && (
          <Ordered order={order}>
            {({ tried }) => (
              <Note is={VERDICTS[tried?.verdict ?? 'opaque'][0]}>
                <strong>{VERDICTS[tried?.verdict ?? 'opaque'][1]}</strong>
                {tried?.findings.map(({ hold, text: finding }) => (
                  <p>
                    {hold ? (
                      <a href={itemAddress({ project, id: hold })}>
                        <Message of={finding} />
                      </a>
                    ) : (
                      <Message of={finding} />
                    )}
                  </p>
                ))}
                <p>
                  As read on <Text of={order.machine.name} />.
                </p>
              </Note>
            )}
          </Ordered>
        )}
      </div>
    </Form>
  );
}

const FORMS = { new: ['Place a hold', PlaceForm, 'plus'], try: ['Try a command', TryForm, 'search'] } as const;

function Row({ hold }: { hold: TeamHold }): VNode {
  return (
    <a class="line" href={itemAddress(hold)}>
      <span class="row">
        <span class="title clipped">
          {hold.kind !== 'command' && <span class="quiet">{hold.kind} </span>}
          <Code of={hold.value.slice(0, 500)} />
        </span>
        <HoldBadge hold={hold} />
      </span>
      {hold.reason && (
        <span class="clipped">
          <Text of={hold.reason.slice(0, 500)} />
        </span>
      )}
      {hold.claim && (
        <small>
          Released on <Text of={hold.claim.machine.name} /> alone
        </small>
      )}
      <span class="row">
        <Place project={hold.project} who={hold.by.name} />
        <small>
          {hold.refusals > 0 && `${count(hold.refusals, 'refusal')} · `}
          <Age at={hold.at} />
        </small>
      </span>
    </a>
  );
}

export function Holds({ id }: { id?: string }): VNode {
  const [{ project, search, before, ...filters }, change] = useFilters();
  const state = Object.hasOwn(NONE, filters.state ?? '') ? (filters.state as State) : 'open';
  const query = useQuery(
    'GET /v1/holds',
    id ? undefined : { project, state, search, before: Number(before) || undefined },
  );
  if (id) {
    const [title, Own] = FORMS[id === 'try' ? 'try' : 'new'];
    return (
      <Screen title={title} up={['/holds', 'Holds']}>
        <div class="card narrow">
          <Own />
        </div>
      </Screen>
    );
  }
  const states = Object.keys(NONE).map((each) => [each, capital(each)] as const);
  return (
    <Screen title="Holds" tools={<ProjectFilter />}>
      <div class="beside">
        <div class="stack">
          <div class="buttons on-phone">
            {Object.entries(FORMS).map(([name, [title, , icon]]) => (
              <a class="button" href={withQuery(`/holds/${name}`, { project })}>
                <Icon name={icon} />
                {title}
              </a>
            ))}
          </div>
          <div class="filters">
            <Segments label="State" value={state} options={states} onChange={(chosen) => change({ state: chosen })} />
            <Search label="Search holds" value={search ?? ''} onChange={(text) => change({ search: text })} />
          </div>
          <Loaded query={query}>
            {({ holds, next }) => (
              <>
                {holds.length === 0 ? (
                  <Empty icon="hold" title={search ? `No ${state} hold matches` : NONE[state][0]}>
                    <p>{NONE[state][1]}</p>
                  </Empty>
                ) : (
                  <ul class="card list">
                    {holds.map((hold) => (
                      <li key={`${hold.project} ${hold.id}`}>
                        <Row hold={hold} />
                      </li>
                    ))}
                  </ul>
                )}
                <Pager next={next} />
              </>
            )}
          </Loaded>
        </div>
        <div class="stack on-desk">
          {Object.values(FORMS).map(([title, Own]) => (
            <section class="card stack">
              <h2>{title}</h2>
              <Own />
            </section>
          ))}
        </div>
      </div>
    </Screen>
  );
}
