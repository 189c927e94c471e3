// What a person can do about an item.

import type { VNode } from 'preact';
import { LIMITS } from '../../../client/hub/limits.ts';
import type { RouteRequest } from '../../../client/hub/routes.ts';
import type { TeamItem } from '../../../client/hub/views.ts';
import { Button, Field, Form, makeSure } from '../parts/controls.tsx';
import { MaskNote } from '../parts/mask-note.tsx';
import { Note } from '../parts/states.tsx';
import { Long, Text } from '../parts/text.tsx';
import { call } from '../state/api.ts';
import type { Action } from '../state/hooks.ts';
import { callSignedIn } from '../state/sign-in.ts';
import { useDraft } from '../state/storage.ts';
import { hasUnusedPass } from './hold.tsx';

type LetGo = Omit<RouteRequest<'POST /v1/let-go'>, 'project' | 'id'>;

const RELEASES = [
  ['15 min', 15 * 60_000],
  ['1 hour', 60 * 60_000],
  ['good', undefined],
] as const;

/** The item's move and holds that a machine says were let go there. */
export const claimedIn = ({ move, holds }: TeamItem): (TeamItem['holds'][number] | NonNullable<TeamItem['move']>)[] =>
  [move ?? [], holds].flat().filter(({ claim }) => claim);

export const makeSureOfStop = (): Promise<void> =>
  makeSure('Stop this agent?', 'The agent and its commands are ended. Its holds stay.', 'Stop the agent');

/** `onDecided` runs whether the choice won or lost, so that the item shows who did. */
export function Choices({
  item,
  action,
  onDecided,
}: {
  item: TeamItem;
  action: Action;
  onDecided(): Promise<void>;
}): VNode {
  const { project, id, move, actions } = item;
  const subject = { project, id, after: item.choice?.id ?? null };
  const draft = useDraft(`${project} ${id}`);
  const text = draft[0].trim() || undefined;
  const submit = (request: Promise<unknown>): Promise<void> => request.then(() => draft[1]('')).finally(onDecided);
  const letGo = (purpose: string, how: LetGo): Promise<void> =>
    submit(callSignedIn(purpose, 'POST /v1/let-go', { ...subject, ...how }));
  const uphold = (): Promise<void> => submit(call('POST /v1/uphold', { ...subject, text }));
  const answer = (given?: string): Promise<void> => letGo('answer', { action: 'answer', text: given });
  const can = (name: TeamItem['actions'][number]): boolean => actions.includes(name);
  const isFlag = move?.kind === 'flag';
  const open = item.holds.filter((hold) => !hold.released);
  const isDormant = open.length > 0 && open.every(({ reading }) => reading?.dormant);

  const claimed = claimedIn(item);
  const claim = claimed[0]?.claim;
  if (claim) {
    const ids = claimed.map((each) => each.id);
    return (
      <>
        <Note is="warning">
          <strong>
            {claim.how === 'released' ? 'Released' : `Was ${claim.how}`} on <Text of={claim.machine.name} /> alone
          </strong>
          <p>
            That machine says <Text of={claim.by.name} /> did it. Nothing changes elsewhere until you confirm.
          </p>
          {claim.text && <Long as="blockquote" of={claim.text} />}
        </Note>
        <div class="buttons">
          <Button
            action={action}
            look="primary"
            does={() => submit(callSignedIn('confirm', 'POST /v1/confirm', { project, ids }))}
          >
            Confirm
          </Button>
          <Button action={action} does={uphold}>
            Turn down
          </Button>
        </div>
      </>
    );
  }

  return (
    <>
      {can('answer') &&
        move?.options.map((option) => (
          <Button action={action} look="option" does={() => answer(option)}>
            <Text of={option} />
          </Button>
        ))}
      {can('answer') && !isFlag && (
        <Form action={action} does={() => answer(text)}>
          <div class="reply">
            <Field
              label={move?.options.length ? 'Or in your own words' : 'Your answer'}
              text={draft}
              rows={2}
              required
              maxLength={LIMITS.textLength}
            />
            <Button action={action} label="Send answer" look={text || !move?.options.length ? 'primary' : undefined}>
              Send
            </Button>
          </div>
        </Form>
      )}
      <MaskNote of={text} fate="it reaches the agent" />
      <div class="buttons">
        {can('once') && !isDormant && !open.some(hasUnusedPass) && (
          <Button action={action} look="primary" does={() => letGo('release it once', { action: 'once' })}>
            Release once
          </Button>
        )}
        {can('release') && isDormant && (
          <Button action={action} does={() => letGo('release it', { action: 'release' })}>
            Release
          </Button>
        )}
        {can('uphold') && (
          <Button action={action} does={uphold}>
            Uphold
          </Button>
        )}
        {can('resume') && (
          <Button
            action={action}
            look={isFlag ? undefined : 'primary'}
            does={() => letGo('resume', { action: 'resume', text })}
          >
            {isFlag ? 'Override and go on' : 'Resume'}
          </Button>
        )}
        {can('unlock') && (
          <Button action={action} look="primary" does={() => letGo('unlock', { action: 'unlock', text })}>
            Unlock
          </Button>
        )}
      </div>
      {can('release') && !isDormant && (
        <div class="buttons lesser">
          <span class="label" aria-hidden="true">
            Or release it
          </span>
          {RELEASES.map(([time, forMs]) => (
            <Button
              action={action}
              label={`Release for ${time}`}
              does={() => letGo(`release it for ${time}`, { action: 'release', forMs })}
            >
              For {time}
            </Button>
          ))}
        </div>
      )}
      <div class="extras">
        {!can('answer') && actions.length > 0 && move && (
          <details open={text !== undefined || undefined}>
            <summary>{can('uphold') ? 'Say why you uphold it' : 'Add a note'}</summary>
            <Field label="Note to the agent" text={draft} rows={2} maxLength={LIMITS.textLength} />
          </details>
        )}
        {can('stop') && (
          <Button
            action={action}
            look="danger"
            does={() => makeSureOfStop().then(() => letGo('stop it', { action: 'stop' }))}
          >
            Stop the agent
          </Button>
        )}
      </div>
    </>
  );
}
