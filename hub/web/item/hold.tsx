// A hold: exactly what it stops, and how to put another in its place.
import type { VNode } from 'preact';
import type { TeamHold } from '../../../client/hub/views.ts';
import { ASKS, holdName, standing } from '../../../model/phrases.ts';
import { capital } from '../../../platform/pure/text.ts';
import { Badge, Note } from '../parts/states.tsx';
import { Long, Message } from '../parts/text.tsx';
import { itemAddress } from '../state/address.ts';
import { moment } from '../words.ts';

const TONES = { held: 'red', once: 'green', lifted: 'green', released: 'grey' } as const;

/** What the hub has on record. It never says "held": only the hold's own page knows on which machines that is true. */
export function HoldBadge({ hold }: { hold: TeamHold }): VNode {
  const { standing: state = 'held', reading, lifted, replacedBy } = hold;
  if (state === 'held' && !reading) return <Badge tone="grey">Not read yet</Badge>;
  if (state === 'held' && !reading?.dormant) return <Badge tone="amber">Open</Badge>;
  const hasOpenPass = hold.pass !== undefined && !hold.pass.takenBy;
  const text = standing(
    {
      state,
      ownPasses: hold.ownPasses,
      hasOpenPass,
      dormant: reading?.dormant,
      liftedUntil: lifted?.until,
      replacedBy,
    },
    moment,
  );
  return <Badge tone={TONES[state]}>{capital(text)}</Badge>;
}

export function Held({ hold, isWhole }: { hold: TeamHold; isWhole?: boolean }): VNode {
  const { reading, value, kind, cwd } = hold;
  const summary = reading?.dormant || !isWhole ? [] : reading?.summary.filter((line) => line !== value);
  const facts: [string, string[] | undefined][] = [
    ['Except', hold.except?.map(holdName)],
    ['Asks', hold.ask ? [capital(ASKS)] : []],
    ['In', cwd && cwd !== '.' ? [cwd] : []],
    ['Read as', reading?.readAs?.map(holdName)],
    ['Holds', summary],
    ['Steps', (reading?.steps?.length ?? 0) > 1 ? reading?.steps?.map((step, index) => `${index + 1}. ${step}`) : []],
    ['Stops', isWhole && reading?.stops ? [reading.stops] : []],
    ['Allows', isWhole && reading?.allows ? [reading.allows] : []],
  ];
  const shown = facts.filter(([, lines]) => lines?.length);
  return (
    <div class="stack held">
      <p class="label">
        {capital(kind)}
        {hold.replacedBy && ', replaced'}
      </p>
      <Long as="pre" of={value} />
      <dl>
        {shown.map(([label, lines]) => (
          <div>
            <dt>{label}</dt>
            {lines?.map((line) => (
              <dd>
                <Message of={line} />
              </dd>
            ))}
          </div>
        ))}
      </dl>
      {!reading && !hold.released && <Note is="waiting">No machine has said yet how it reads this.</Note>}
      {reading?.dormant && !hold.released && (
        <Note is="warning" title={`This stops nothing yet${reading.whyDormant ? ':' : '.'}`}>
          {reading.whyDormant && <Message of={reading.whyDormant} />}
        </Note>
      )}
      {hold.replacedBy?.map((id) => (
        <a href={itemAddress({ ...hold, id })}>See the hold that replaced it</a>
      ))}
    </div>
  );
}
