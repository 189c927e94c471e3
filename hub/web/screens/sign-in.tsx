// Proving who you are: for the first time, for a session, and again before letting go.
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { LIMITS, SIGN_IN_MS } from '../../../client/hub/limits.ts';
import type { SignedIn } from '../../../client/hub/views.ts';
import { capital } from '../../../platform/pure/text.ts';
import { Button, Copyable, Dialog, Field, Form, VERBATIM } from '../parts/controls.tsx';
import { Icon } from '../parts/icon.tsx';
import { Failed, Loaded, Note, type Titled } from '../parts/states.tsx';
import { Message, Text } from '../parts/text.tsx';
import { go } from '../state/address.ts';
import { call } from '../state/api.ts';
import { useAction, useQuery } from '../state/hooks.ts';
import { type Me, useOverview } from '../state/overview.ts';
import { makePasskey, passkeyObstacle, signInByPasskey, usableHere } from '../state/passkeys.ts';
import { accept, proofWanted } from '../state/sign-in.ts';
import { visible } from '../words.ts';

function Door({ title, children }: Titled): VNode {
  useEffect(() => {
    document.title = `${title} · agency-hold`;
  }, [title]);
  return (
    <main class="stack door">
      <img src="/icon.svg" alt="" width="56" height="56" />
      <h1>{title}</h1>
      <div class="card stack">{children}</div>
    </main>
  );
}

/** The button, or why passkeys cannot be used here. */
export function PasskeyButton({ does, children }: { does(): Promise<unknown>; children: string }): VNode {
  const obstacle = passkeyObstacle();
  if (obstacle)
    return (
      <Note is="warning">
        {obstacle.why} {obstacle.elsewhere && <a href={obstacle.elsewhere}>Go to {new URL(obstacle.elsewhere).host}</a>}
      </Note>
    );
  return (
    <Button look="primary" does={does}>
      <Icon name="key" />
      {children}
    </Button>
  );
}

/** Tells a password manager whose passphrase it is. */
const Username = ({ name }: { name: string }): VNode => <input hidden readOnly autocomplete="username" value={name} />;

export function NewPassphrase(props: {
  name: string;
  verb: string;
  does(passphrase: string): Promise<unknown>;
}): VNode {
  const text = useState('');
  return (
    <Form verb={props.verb} does={() => props.does(text[0]).then(() => text[1](''))}>
      <Username name={props.name} />
      <Field
        label="New passphrase"
        hint={`At least ${LIMITS.shortestPassphrase} characters. Keep it out of files that an agent can read.`}
        type="password"
        autocomplete="new-password"
        required
        minLength={LIMITS.shortestPassphrase}
        text={text}
      />
    </Form>
  );
}

/** With `me`, a person who has a session proves again who they are. */
function Proof({ me }: { me?: Me }): VNode {
  const prompt = useAction();
  const [name, passphrase] = [useState(me?.name ?? ''), useState('')];
  const own = me && usableHere(me.passkeys);
  const prove = (): Promise<void> => signInByPasskey(own).then(accept);
  useEffect(() => {
    if (own?.length) prompt.run(prove);
  }, []);
  const signIn = (): Promise<void> =>
    call('POST /v1/sign-in', { name: name[0], passphrase: passphrase[0], wantsSession: !me }, null).then(accept);
  const hasPasskey = !me || me.passkeys.length > 0;
  const hasPassphrase = !me || me.hasPassphrase;
  return (
    <>
      {hasPasskey && <PasskeyButton does={prove}>Use a passkey</PasskeyButton>}
      <Failed problem={prompt.problem} />
      {hasPasskey && hasPassphrase && <p class="inline quiet or">or</p>}
      {hasPassphrase && (
        <Form verb="Sign in" look={hasPasskey ? undefined : 'primary'} does={signIn}>
          {me ? (
            <Username name={me.name} />
          ) : (
            <Field label="Name" text={name} required {...VERBATIM} autocomplete="username" />
          )}
          <Field label="Passphrase" type="password" autocomplete="current-password" required text={passphrase} />
        </Form>
      )}
    </>
  );
}

export function SignIn(): VNode {
  return (
    <Door title="Sign in">
      <Proof />
      <details>
        <summary>Lost your sign-in?</summary>
        <p>
          An admin can invite you again. So can a person at the hub's own terminal:{' '}
          <code>agency-hold hub invite --person NAME</code>
        </p>
      </details>
    </Door>
  );
}

export function SignInAgain(): VNode | null {
  const wanted = proofWanted.value;
  const { me } = useOverview();
  if (!wanted) return null;
  return (
    <Dialog title={`Sign in to ${wanted.purpose}`} onClose={() => wanted.reply(false)}>
      <p class="quiet">
        Only a person can do this. You will not be asked again on this page for {SIGN_IN_MS / 60_000} minutes.
      </p>
      <Proof me={me} />
    </Dialog>
  );
}

export function Join({ secret: invitation }: { secret: string }): VNode {
  const query = useQuery('POST /v1/invitation', { invitation }, 'once');
  const enter = (signedIn: SignedIn): void => {
    // Replaced, so that the used secret is not one Back away.
    go('/', 'replace');
    accept(signedIn);
  };
  const byPasskey = async (name: string): Promise<void> =>
    enter(await call('POST /v1/passkeys/sign-up', { invitation, ...(await makePasskey(name, [])) }, null));
  const byPassphrase = async (passphrase: string): Promise<void> =>
    enter(await call('POST /v1/sign-up', { invitation, passphrase, wantsSession: true }, null));
  const { problem } = query;
  if (problem?.code === 'invitation-gone' || problem?.code === 'bad-request') {
    const why = problem.code === 'bad-request' ? 'Part of the link is missing; copy all of it' : problem.message;
    return (
      <Door title="This link does not work">
        <p>
          <Message of={capital(why)} />.
        </p>
        <a class="button" href="/">
          Go to the inbox
        </a>
      </Door>
    );
  }
  return (
    <Door title={query.data?.kind === 'machine' ? 'Join a machine' : 'Welcome'}>
      <Loaded query={query}>
        {({ kind, name, by, restores }) =>
          kind === 'machine' ? (
            <>
              <p>
                This invitation is for the machine <Text of={name} />. Run this there, in the project's folder.
              </p>
              <Copyable text={`agency-hold hub join '${location.origin}/join#${invitation}'`} />
            </>
          ) : (
            <>
              <p>
                You are invited as <strong>{visible(name)}</strong>, by <Text of={by} />. Choose how you will prove that
                it is you, and not an agent, who lets go.
              </p>
              {restores && (
                <Note is="warning">
                  This account exists. Going on replaces its passkeys and passphrase, and signs it out everywhere. If it
                  is not yours, ask for an invitation under another name.
                </Note>
              )}
              <PasskeyButton does={() => byPasskey(name)}>Create a passkey</PasskeyButton>
              <p class="inline quiet or">or</p>
              <NewPassphrase name={name} verb="Use this passphrase" does={byPassphrase} />
            </>
          )
        }
      </Loaded>
    </Door>
  );
}
