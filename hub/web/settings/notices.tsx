// Where the hub says that something waits: this device, and a team's webhooks.

import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { RouteRequest } from '../../../client/hub/routes.ts';
import type { NoticeTarget } from '../../../client/hub/views.ts';
import { ago } from '../../../model/phrases.ts';
import { count } from '../../../platform/pure/text.ts';
import { hasRole } from '../../store/roles.ts';
import { Acting, Button, Field, Form, makeSure, Select, VERBATIM } from '../parts/controls.tsx';
import { Badge, Loaded, Note, Section } from '../parts/states.tsx';
import { Message } from '../parts/text.tsx';
import { call, Problem } from '../state/api.ts';
import { useQuery } from '../state/hooks.ts';
import { useOverview } from '../state/overview.ts';
import { deviceName } from '../state/passkeys.ts';
import { callSignedIn } from '../state/sign-in.ts';
import { store, stored } from '../state/storage.ts';
import { visible } from '../words.ts';
import { reach, useProjectChoice } from './team.tsx';

type Webhook = RouteRequest<'POST /v1/notices/webhook'>;

const OWN_TARGET = 'push target';
const SERVICES: [Webhook['kind'], string][] = [
  ['slack', 'Slack'],
  ['ntfy', 'ntfy'],
];

async function subscribe(applicationServerKey: string): Promise<void> {
  if ((await Notification.requestPermission()) !== 'granted')
    throw new Problem('device', "notifications are blocked for this site; allow them in the browser's settings");
  await navigator.serviceWorker.register('/worker.js');
  const { pushManager } = await navigator.serviceWorker.ready;
  // An earlier one may have expired, or be for another key.
  await (await pushManager.getSubscription())?.unsubscribe();
  const made = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey });
  const subscription = made.toJSON() as RouteRequest<'POST /v1/notices/push'>['subscription'];
  const { id } = await callSignedIn('get notices', 'POST /v1/notices/push', { label: deviceName, subscription });
  store(OWN_TARGET, id);
}

function endingOf({ whyGone, by }: NoticeTarget): string | undefined {
  const sentences = {
    unsubscribed: "The browser's subscription is over. Turn notices on again on that device.",
    'signed-out': 'Your passkeys or passphrase have changed. Turn notices on again on that device.',
    revoked: `${by}, who added it, was revoked. An admin can add it again.`,
    demoted: `${by}, who added it, is no longer an admin of its projects. An admin can add it again.`,
  };
  return whyGone && visible(sentences[whyGone]);
}

function Target({ target }: { target: NoticeTarget }): VNode {
  const { id, kind, label, host, projects, by, sentAt, failure, waiting, dropped, lost, isGone } = target;
  const [isTested, setIsTested] = useState(false);
  const test = async (): Promise<void> => {
    setIsTested(false);
    setIsTested(!(await call('POST /v1/notices/test', { id })).failure);
  };
  const remove = async (): Promise<void> => {
    const warning = 'It gets no more notices. To add it again, you need its address.';
    if (kind !== 'push') await makeSure(`Remove ${label}?`, warning, 'Remove');
    await callSignedIn('remove it', 'POST /v1/notices/remove', { id });
  };
  return (
    <li class="stack">
      <div>
        <strong>{visible(label)}</strong>{' '}
        {isGone ? (
          <Badge tone="grey">Ended</Badge>
        ) : (
          id === stored(OWN_TARGET) && <Badge tone="green">This device</Badge>
        )}
        <p>
          <small>
            {visible([host, ...projects.map(reach), ...(sentAt ? [`last sent ${ago(sentAt)}`] : [])].join(' · '))}
          </small>
        </p>
      </div>
      <div role="status" class="stack">
        {isGone ? (
          <Note is="warning" title="It gets no notices.">
            {endingOf(target)}
          </Note>
        ) : failure ? (
          <Note is="failed" title={`Failed ${ago(failure.at)}:`}>
            <Message of={failure.why} />. {waiting > 0 && `${count(waiting, 'notice')} will be tried again.`}
          </Note>
        ) : (
          isTested && <Note is="done">The test was accepted for delivery.</Note>
        )}
        {!isGone && dropped > 0 && (
          <Note is="warning">The hub gave up on {count(dropped, 'notice')}. Check the address, and send a test.</Note>
        )}
        {!isGone && lost.length > 0 && (
          <Note is="warning">
            {visible(
              `It has ended for ${lost.map((name) => (name === '*' ? 'other projects' : name)).join(', ')}, of which ${by} is no longer an admin.`,
            )}
          </Note>
        )}
      </div>
      <Acting>
        <div class="buttons">
          {!isGone && (
            <Button label={`Send a test to ${label}`} does={test}>
              Send a test
            </Button>
          )}
          <Button look="danger" label={`Remove ${label}`} does={remove}>
            Remove
          </Button>
        </div>
      </Acting>
    </li>
  );
}

const Targets = ({ of }: { of: NoticeTarget[] }): VNode => (
  <ul class="rows">
    {of.map((target) => (
      <Target key={target.id} target={target} />
    ))}
  </ul>
);

function Devices({ pushKey, targets }: { pushKey: string; targets: NoticeTarget[] }): VNode {
  const isOn = targets.some(({ id, isGone }) => id === stored(OWN_TARGET) && !isGone);
  return (
    <Section title="On your devices">
      <p class="quiet">A notice is a short line and a link. It is never a way to approve.</p>
      <Targets of={targets} />
      {'PushManager' in window ? (
        !isOn && (
          <Button look="primary" does={() => subscribe(pushKey)}>
            Get notices on this device
          </Button>
        )
      ) : (
        <Note is="warning">
          This browser has no web push. On an iPhone or iPad, add this page to the Home Screen and open it there.
        </Note>
      )}
    </Section>
  );
}

function NewWebhook(): VNode {
  const service = useState<Webhook['kind']>('slack');
  const [kind] = service;
  const [label, url] = [useState(''), useState('')];
  const { projects, field } = useProjectChoice();
  const add = async (): Promise<void> => {
    const webhook = { kind, label: label[0], url: url[0].trim(), projects };
    await callSignedIn('add a webhook', 'POST /v1/notices/webhook', webhook);
    for (const [, set] of [label, url]) set('');
  };
  return (
    <Form verb="Add webhook" does={add}>
      <div class="pair">
        <Select<Webhook['kind']> label="Service" state={service} options={SERVICES} />
        {field}
      </div>
      <Field label="Name" text={label} required maxLength={64} />
      <Field
        label="Address"
        hint={kind === 'slack' ? "An incoming webhook's URL." : "A topic's URL, such as https://ntfy.sh/TOPIC."}
        type="url"
        text={url}
        required
        {...VERBATIM}
      />
    </Form>
  );
}

export function Notices(): VNode {
  const isAdmin = hasRole(useOverview().me.roles, 'admin');
  return (
    <Loaded query={useQuery('GET /v1/notices', {})}>
      {({ pushKey, targets }) => (
        <>
          <Devices pushKey={pushKey} targets={targets.filter(({ kind }) => kind === 'push')} />
          {(isAdmin || targets.some(({ kind }) => kind !== 'push')) && (
            <Section title="Webhooks">
              <Targets of={targets.filter(({ kind }) => kind !== 'push')} />
              {isAdmin && <NewWebhook />}
            </Section>
          )}
        </>
      )}
    </Loaded>
  );
}
