// A person's own passkeys, passphrase and session.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Acting, Button, Field, Form, makeSure } from '../parts/controls.tsx';
import { Note, Section } from '../parts/states.tsx';
import { Text } from '../parts/text.tsx';
import { NewPassphrase, PasskeyButton } from '../screens/sign-in.tsx';
import { session } from '../state/api.ts';
import { useOverview } from '../state/overview.ts';
import { makePasskey } from '../state/passkeys.ts';
import { accept, callSignedIn, endSignIn, freshToken, signIn, signOut } from '../state/sign-in.ts';
import { dayOf, timeOf, visible } from '../words.ts';
import { devicesEnding } from './ending-notices.ts';
import { rolesText } from './team.tsx';

const SIGNED_OUT = 'You will be signed out everywhere but here.';

function Rename({ id, label }: { id: string; label: string }): VNode {
  const text = useState(label);
  return (
    <details>
      <summary>
        Rename<span class="unseen"> {visible(label)}</span>
      </summary>
      <Form verb="Save name" does={() => callSignedIn('name it', 'POST /v1/passkeys/rename', { id, label: text[0] })}>
        <Field label="Name of the passkey" text={text} required maxLength={64} />
      </Form>
    </details>
  );
}

function Passkeys(): VNode {
  const { name, passkeys } = useOverview().me;
  const add = async (): Promise<void> => {
    await freshToken('add a passkey');
    await callSignedIn('add a passkey', 'POST /v1/passkeys/add', await makePasskey(name, passkeys));
  };
  const remove = async (id: string): Promise<void> => {
    await makeSure('Remove this passkey?', [SIGNED_OUT, await devicesEnding()].join(' '), 'Remove the passkey');
    accept(await callSignedIn('remove it', 'POST /v1/passkeys/remove', { id }));
  };
  return (
    <Section title="Passkeys">
      {passkeys.length === 0 && <p class="quiet">With a passkey, letting go takes a fingerprint, a face or a PIN.</p>}
      <Acting>
        <ul class="rows">
          {passkeys.map(({ id, label, site, createdAt }) => (
            <li key={id} class="stack">
              <div class="row">
                <div>
                  <Text of={label} />
                  <small>
                    Added {dayOf(createdAt)}
                    {site !== location.hostname && `, works only at ${site}`}
                  </small>
                </div>
                <Button look="danger" label={`Remove ${label}`} does={() => remove(id)}>
                  Remove
                </Button>
              </div>
              <Rename id={id} label={label} />
            </li>
          ))}
        </ul>
      </Acting>
      <PasskeyButton does={add}>Add a passkey</PasskeyButton>
    </Section>
  );
}

function Passphrase(): VNode {
  const { name, hasPassphrase } = useOverview().me;
  const [isSaved, setIsSaved] = useState(false);
  const save = async (passphrase: string): Promise<void> => {
    setIsSaved(false);
    const warning = hasPassphrase && (await devicesEnding());
    if (warning) await makeSure('Change your passphrase?', `${SIGNED_OUT} ${warning}`, 'Change it');
    await callSignedIn('set your passphrase', 'POST /v1/passphrase', { passphrase, keepSession: session.value });
    setIsSaved(true);
  };
  return (
    <Section title="Passphrase">
      <p class="quiet">
        A passphrase works at any address, and in a terminal with <code>agency-hold hub login</code>.
        {hasPassphrase && ' Changing it signs you out everywhere but here.'}
      </p>
      <NewPassphrase name={name} verb={hasPassphrase ? 'Change passphrase' : 'Set passphrase'} does={save} />
      <div role="status">{isSaved && <Note is="done">Your passphrase is set.</Note>}</div>
    </Section>
  );
}

export function Account(): VNode {
  const { name, roles } = useOverview().me;
  const endsAt = signIn.value?.endsAt ?? 0;
  const isFresh = endsAt > Date.now();
  return (
    <>
      <Section title={`Signed in as ${name}`}>
        <p class="quiet">
          <Text of={rolesText(roles)} />.{' '}
          {isFresh
            ? `This page can let go until ${timeOf(endsAt)}.`
            : 'Letting go will take your passkey or passphrase.'}
        </p>
        {isFresh && <Button does={endSignIn}>Ask me next time</Button>}
        <Button does={signOut}>Sign out</Button>
      </Section>
      <Passkeys />
      <Passphrase />
    </>
  );
}
