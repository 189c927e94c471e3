// A person's own passkeys, passphrase and session.
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { Button, makeSure } from '../parts/controls.tsx';
import { Failed, Note } from '../parts/states.tsx';
import { Text } from '../parts/text.tsx';
import { NewPassphrase, PasskeyButton } from '../screens/sign-in.tsx';
import { useCell } from '../state/cell.ts';
import { useAction } from '../state/hooks.ts';
import { useOverview } from '../state/overview.ts';
import { makePasskey } from '../state/passkeys.ts';
import { accept, callSignedIn, endSignIn, freshToken, signIn, signOut } from '../state/sign-in.ts';
import { dayOf, timeOf } from '../words.ts';
import { rolesText } from './team.tsx';

function Passkeys(): VNode {
  const { name, passkeys } = useOverview().me;
  const [adding, removing] = [useAction(), useAction()];
  const add = async (): Promise<void> => {
    await freshToken('add a passkey');
    await callSignedIn('add a passkey', 'POST /v1/passkeys/add', await makePasskey(name, passkeys));
  };
  const remove = async (id: string): Promise<void> => {
    await makeSure('Remove this passkey?', 'You will be signed out everywhere but here.', 'Remove the passkey');
    accept(await callSignedIn('remove it', 'POST /v1/passkeys/remove', { id }));
  };
  return (
    <section class="card stack">
      <h2>Passkeys</h2>
      {passkeys.length === 0 && <p class="quiet">With a passkey, letting go takes a fingerprint, a face or a PIN.</p>}
      <ul class="rows">
        {passkeys.map(({ id, label, site, createdAt }) => (
          <li key={id} class="row">
            <div>
              <Text of={label} />
              <small>
                Added {dayOf(createdAt)}
                {site !== location.hostname && `, works only at ${site}`}
              </small>
            </div>
            <Button action={removing} look="danger" label={`Remove ${label}`} does={() => remove(id)}>
              Remove
            </Button>
          </li>
        ))}
      </ul>
      <Failed problem={removing.problem} />
      <PasskeyButton action={adding} does={add}>
        Add a passkey
      </PasskeyButton>
    </section>
  );
}

function Passphrase(): VNode {
  const { name, hasPassphrase } = useOverview().me;
  const [isSaved, setIsSaved] = useState(false);
  const save = async (passphrase: string): Promise<void> => {
    setIsSaved(false);
    await callSignedIn('set your passphrase', 'POST /v1/passphrase', { passphrase });
    setIsSaved(true);
  };
  return (
    <section class="card stack">
      <h2>Passphrase</h2>
      <p class="quiet">
        A passphrase works at any address, and in a terminal with <code>agency-hold hub login</code>.
      </p>
      <NewPassphrase name={name} verb={hasPassphrase ? 'Change passphrase' : 'Set passphrase'} does={save} />
      <div role="status">{isSaved && <Note is="done">Your passphrase is set.</Note>}</div>
    </section>
  );
}

export function Account(): VNode {
  const { name, roles } = useOverview().me;
  const action = useAction();
  const endsAt = useCell(signIn)?.endsAt ?? 0;
  const isFresh = endsAt > Date.now();
  return (
    <>
      <section class="card stack">
        <h2>
          Signed in as <Text of={name} />
        </h2>
        <p class="quiet">
          <Text of={rolesText(roles)} />.{' '}
          {isFresh
            ? `This page can let go until ${timeOf(endsAt)}.`
            : 'Letting go will take your passkey or passphrase.'}
        </p>
        <Failed problem={action.problem} />
        <div class="buttons">
          {isFresh && (
            <Button action={action} does={endSignIn}>
              Ask me next time
            </Button>
          )}
          <Button action={action} does={signOut}>
            Sign out
          </Button>
        </div>
      </section>
      <Passkeys />
      <Passphrase />
    </>
  );
}
