// What a person can do about an item.

import type { VNode } from 'preact';
import { LIMITS } from '../../../client/hub/limits.ts';
import type { RouteRequest } from '../../../client/hub/routes.ts';
import type { TeamItem } from '../../../client/hub/views.ts';
import { actionLabel, claimedIn, takesOwnWords } from '../../../model/choices.ts';
import type { Answer } from '../../../model/move-rules.ts';
import { waitingInstances } from '../../../model/own-pass.ts';
import { whoName } from '../../../model/who.ts';
import { capital } from '../../../platform/pure/text.ts';
import { Button, Field, Fold, Form, makeSure } from '../parts/controls.tsx';
import { MaskNote } from '../parts/mask-note.tsx';
import { Long, Text } from '../parts/text.tsx';
import { call, type Problem, subjectOf } from '../state/api.ts';
import { callSignedIn } from '../state/sign-in.ts';
import { useDraft } from '../state/storage.ts';
import { Offers } from './naming.tsx';
import { makeSureOfStop } from './stop.tsx';

type LetGo = Omit<RouteRequest<'POST /v1/let-go'>, 'project' | 'id'>;

const RELEASES = [
  ['15 min', 15 * 60_000],
  ['1 hour', 60 * 60_000],
  ['good', undefined],
] as const;

/** `onDecided` runs whether the choice won or lost, so that the item shows who did. */
export function Choices({ item, onDecided }: { item: TeamItem; onDecided(): Promise<void> }): VNode {
  const { project, id, move, actions, refused = [] } = item;
  const subject = subjectOf(item);
  const draft = useDraft(`${project} ${id}`);
  const text = draft[0].trim() || undefined;
  const submit = async (request: Promise<unknown>): Promise<void> => {
    const problem = await request.then(
      () => draft[1](''),
      (error: Problem) => error,
    );
    // A person who backs out of a dialog keeps their place.
    if (problem?.code !== 'cancelled') await onDecided();
    if (problem) throw problem;
  };
  const letGo = async (purpose: string, how: LetGo): Promise<void> => {
    if (text && !how.text)
      await makeSure('Go on without what you typed?', <Long as="blockquote" of={text} />, 'Go on without it');
    return submit(callSignedIn(purpose, 'POST /v1/let-go', { ...subject, ...how }));
  };
  const uphold = (): Promise<void> => submit(call('POST /v1/uphold', { ...subject, text }));
  const answer = (given: Partial<Answer>): Promise<void> => letGo('answer', { action: 'answer', ...given });
  const passFor = (instance: string): Promise<void> => letGo('release once', { action: 'once', instance });
  const takesNote = (action: LetGo['action']): boolean =>
    action === 'unlock' || (action === 'resume' && takesOwnWords(move));
  const offer = (action: LetGo['action'], look?: 'primary', label = actionLabel(action, move)): VNode => (
    <Button look={look} does={() => letGo(label, { action, text: takesNote(action) ? text : undefined })}>
      {capital(label)}
    </Button>
  );
  const stop = (): Promise<void> => makeSureOfStop(item.stops ?? []).then(() => submit(call('POST /v1/stop', subject)));
  const can = (name: TeamItem['actions'][number]): boolean => actions.includes(name);
  const hasOptions = Boolean(move?.options.length);
  const textField = { text: draft, rows: 2, maxLength: LIMITS.textLength };
  const open = item.holds.filter((hold) => !hold.released);
  const isDormant = open.length > 0 && open.every(({ reading }) => reading?.dormant);

  const ids = claimedIn(item);
  const confirm = (): Promise<void> => submit(callSignedIn('confirm', 'POST /v1/confirm', { project, ids }));
  if (ids.length > 0)
    return (
      <div class="buttons">
        <Button look="primary" does={confirm}>
          Confirm
        </Button>
        <Button does={uphold}>Turn down</Button>
      </div>
    );

  return (
    <>
      {can('answer') &&
        move?.options.map((option, index) => (
          <Button look="option" does={() => answer({ option: index + 1 })}>
            <Text of={option} />
          </Button>
        ))}
      {can('answer') && takesOwnWords(move) && (
        <div class="reply">
          <Form
            verb="Send"
            label="Send answer"
            look={text || !hasOptions ? 'primary' : undefined}
            does={() => answer({ text })}
          >
            <Field label={hasOptions ? 'Or in your own words' : 'Your answer'} {...textField} required />
          </Form>
        </div>
      )}
      <MaskNote of={text} fate="it reaches the agent" />
      <div class="buttons">
        {can('once') &&
          !isDormant &&
          open.some((hold) => hold.standing !== 'once' || (hold.ownPasses && waitingInstances(hold).length > 0)) &&
          offer('once', 'primary')}
        {can('release') && isDormant && offer('release')}
        {can('uphold') && <Button does={uphold}>Uphold</Button>}
        {can('resume') && offer('resume', move?.kind === 'flag' ? undefined : 'primary')}
        {can('unlock') && offer('unlock', 'primary')}
      </div>
      {can('release') && !isDormant && (
        <div class="buttons lesser">
          <span class="label" aria-hidden="true">
            Or release it
          </span>
          {RELEASES.map(([time, forMs]) => (
            <Button
              label={`Release for ${time}`}
              does={() => letGo(`release it for ${time}`, { action: 'release', forMs })}
            >
              For {time}
            </Button>
          ))}
        </div>
      )}
      <div class="row extras">
        {!can('answer') && actions.length > 0 && move && (
          <Fold summary={can('uphold') ? 'Say why you uphold it' : 'Add a note'} hasText={text !== undefined}>
            <Field label="Note to the agent" {...textField} />
          </Fold>
        )}
        {can('stop') && (
          <Button look="danger" does={stop}>
            Stop the agent
          </Button>
        )}
      </div>
      {/* With one refused instance, Release once is already for that one. */}
      {can('once') && refused.length > 1 && (
        <>
          <p class="quiet">
            {refused.length} agents were refused. Release once is for the first that tries again, unless you choose:
          </p>
          {refused.map((who) => (
            <Button key={who.instance} look="option" does={() => passFor(who.instance)}>
              Release once for <Text of={whoName(who)} />
            </Button>
          ))}
        </>
      )}
      {open.map((hold) => (
        <Offers hold={hold} />
      ))}
    </>
  );
}
