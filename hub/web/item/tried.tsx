// A machine's verdict on a command that a person has tried.
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { LIMITS } from '../../../client/hub/limits.ts';
import type { Order, TeamHold } from '../../../client/hub/views.ts';
import { holdName } from '../../../model/phrases.ts';
import { Ordered } from '../parts/order.tsx';
import { Failed, Note } from '../parts/states.tsx';
import { Message } from '../parts/text.tsx';
import { itemAddress } from '../state/address.ts';
import { useAction, useQuery } from '../state/hooks.ts';
import { visible } from '../words.ts';
import { releaseLine } from './hold.tsx';

const VERDICTS = {
  clear: ['done', 'Clear: no hold stops it'],
  released: ['warning', 'Released for now: it would run'],
  held: ['failed', 'Held: it would be refused'],
  opaque: ['warning', 'Opaque: the text does not show whether it is held'],
} as const;

/** Names the pass or timed release of a hold that the command matches, if the hold has one. */
function whyFree(hold: TeamHold, { id, name }: Order['machine']): string | [] {
  const isClaimed = hold.claims?.some(({ machine }) => machine.id === id);
  return isClaimed ? `${holdName(hold)} is released on ${name} alone.` : (releaseLine(hold) ?? []);
}

/** A verdict is true only of the holds that it was made with, so `askAgain` runs whenever one of them changes. */
export function Tried({ order, askAgain }: { order: Order; askAgain(): Promise<void> }): VNode {
  const { project, machine } = order;
  const holds = useQuery('GET /v1/holds', { project, state: 'open', limit: LIMITS.pageLength }).data?.holds;
  const inForce = JSON.stringify(
    holds?.map((hold) => [hold.id, hold.standing, hold.claims, hold.pass, hold.ownPasses, hold.lifted]),
  );
  const askedWith = useRef(inForce);
  const { isBusy, problem, run } = useAction();
  askedWith.current ??= inForce;
  useEffect(() => {
    if (isBusy || askedWith.current === inForce) return;
    askedWith.current = inForce;
    run(askAgain);
  }, [inForce, isBusy]);
  if (problem) return <Failed problem={problem} />;
  return (
    <Ordered order={order}>
      {({ tried = { verdict: 'opaque', findings: [] } }) => {
        const { verdict, findings } = tried;
        const [is, title] = VERDICTS[verdict === 'clear' && findings.length > 0 ? 'released' : verdict];
        const passes = holds?.filter(({ id }) => findings.some(({ hold }) => hold === id)) ?? [];
        return (
          <Note is={is} title={title}>
            {findings.map(({ hold, text }) => (
              <p>
                <a href={hold && itemAddress({ project, id: hold })}>
                  <Message of={text} />
                </a>
              </p>
            ))}
            {passes
              .flatMap((hold) => whyFree(hold, machine))
              .map((line) => (
                <p>{visible(line)}</p>
              ))}
            <p>As read on {visible(machine.name)}.</p>
          </Note>
        );
      }}
    </Ordered>
  );
}
