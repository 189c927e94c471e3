// A machine's verdict on a command that a person has tried.
import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { LIMITS } from '../../../client/hub/limits.ts';
import type { Order, TeamHold } from '../../../client/hub/views.ts';
import { holdName } from '../../../model/phrases.ts';
import { releaseLine } from '../../../model/release-line.ts';
import { Ordered } from '../parts/order.tsx';
import { Failed, Note } from '../parts/states.tsx';
import { Message, Paragraphs } from '../parts/text.tsx';
import { itemAddress } from '../state/address.ts';
import { useAction, useQuery } from '../state/hooks.ts';
import { useDraft } from '../state/storage.ts';
import { moment } from '../words.ts';

const VERDICTS = {
  clear: ['done', 'Clear: no hold stops it'],
  released: ['warning', 'Released for now: it would run'],
  held: ['failed', 'Held: it would be refused'],
  opaque: ['warning', 'Opaque: the text does not show whether it is held'],
} as const;

/** Names the pass or timed release of a hold that the command matches, if the hold has one. */
function whyFree(hold: TeamHold, { id, name }: Order['machine']): string | [] {
  const isClaimed = hold.claims?.some(({ machine }) => machine.id === id);
  return isClaimed ? `${holdName(hold)} is released on ${name} alone.` : (releaseLine(hold, moment) ?? []);
}

/** The last command that was tried in this browser, which a reload keeps. */
export function useTriedOrder(): [Order | undefined, (order: Order) => void] {
  const [kept, keep] = useDraft('tried order');
  return [kept ? JSON.parse(kept) : undefined, (order) => keep(JSON.stringify(order))];
}

/** A verdict is true only of the holds that it was made with, so `askAgain` runs whenever one of them changes. */
export function Tried({ order, askAgain }: { order: Order; askAgain(): Promise<void> }): VNode {
  const { project, id, machine } = order;
  const answered = useQuery('GET /v1/order', { project, id }).data;
  const holds = useQuery('GET /v1/holds', { project, state: 'open', limit: LIMITS.pageLength }).data?.holds;
  const inForce = JSON.stringify(
    holds?.map((hold) => [hold.id, hold.standing, hold.claims, hold.pass, hold.ownPasses, hold.lifted]),
  );
  // Kept with the order, since a hold may change while the page is closed.
  const [askedWith, keep] = useDraft('tried with');
  const { isBusy, problem, run } = useAction();
  const current = holds && `${id} ${inForce}`;
  useEffect(() => {
    if (!current || askedWith === current) return;
    if (askedWith.startsWith(id)) run(askAgain);
    else keep(current);
  }, [current]);
  const isStale = isBusy || (current !== askedWith && askedWith.startsWith(id));
  if (problem && isStale) return <Failed problem={problem} />;
  const shown = isStale ? order : (answered ?? order);
  const { verdict = 'opaque', findings = [] } = shown.outcome?.tried ?? {};
  const [is, title] = VERDICTS[verdict === 'clear' && findings.length > 0 ? 'released' : verdict];
  const matched = holds?.filter(({ id }) => findings.some(({ hold }) => hold === id)) ?? [];
  return (
    <Ordered order={shown}>
      <Note is={is} title={title}>
        {findings.map(({ hold, text }) => (
          <p>
            <a href={hold && itemAddress({ project, id: hold })}>
              <Message of={text} />
            </a>
          </p>
        ))}
        <Paragraphs of={[...matched.flatMap((hold) => whyFree(hold, machine)), `As read on ${machine.name}.`]} />
      </Note>
    </Ordered>
  );
}
