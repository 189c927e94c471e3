// One item: a move, a hold or a question that waits for a person, or once did.

import type { VNode } from 'preact';
import { useEffect, useId, useRef } from 'preact/hooks';
import { isConfirmed, ordersToShow } from '../../../client/hub/inbox.ts';
import type { TeamItem } from '../../../client/hub/views.ts';
import { claimedIn } from '../../../model/choices.ts';
import { moveDid } from '../../../model/phrases.ts';
import { Away } from '../parts/away.tsx';
import { Acting, Button } from '../parts/controls.tsx';
import { Icon, type IconName } from '../parts/icon.tsx';
import { Ordered } from '../parts/order.tsx';
import { MOVE_LOOKS, type Tone, toned } from '../parts/states.tsx';
import { Age, Long, Origin, Text } from '../parts/text.tsx';
import { agentAddress, itemAddress } from '../state/address.ts';
import { useIsNear, useQuery } from '../state/hooks.ts';
import { changes } from '../state/live.ts';
import { useMayAct } from '../state/overview.ts';
import { visible } from '../words.ts';
import { Attempts, AttemptsUnder } from './attempt.tsx';
import { Choices } from './choices.tsx';
import { Held } from './hold.tsx';
import { Repair } from './naming.tsx';
import { Refusals } from './refused.tsx';
import { Result, Stopped } from './result.tsx';

const REFUSALS_IN_LIST = 3;

function headline({ move, holds: [hold], instance }: TeamItem): [who: string | undefined, did: string, IconName, Tone] {
  if (move) return [move.by.name, moveDid(move), ...MOVE_LOOKS[move.approach ? 'dissent' : move.kind]];
  if (hold) return [hold.by.name, 'placed a hold', 'hold', 'amber'];
  if (instance?.asks) return [instance.host ?? instance.agent, 'waits to take a held step', 'hold', 'amber'];
  const did = instance?.question ? 'asks in its terminal' : 'no longer asks';
  return [instance?.host ?? instance?.agent, did, 'agent', 'blue'];
}

interface CardProps {
  item: TeamItem;
  /** Whether it is on its own page, where nothing is left out. */
  isWhole?: boolean;
  /** Given once the item has left the inbox. The card keeps its place and shows the result until this is called. */
  onClear?(): void;
}

export function Card({ item: listed, isWhole, onClear }: CardProps): VNode {
  const { project, id } = listed;
  const element = useRef<HTMLElement>(null);
  const status = useRef<HTMLDivElement>(null);
  const title = useId();
  const mayAct = useMayAct(project);

  // Of a long inbox, only the cards that can be seen ask for their details.
  const isWatched = useIsNear(element, '600px', isWhole) || onClear !== undefined;
  const wasWatched = useRef(false);
  wasWatched.current ||= isWatched;
  const version = isWatched ? String(changes.value) : JSON.stringify(listed);
  const detail = useQuery('GET /v1/item', wasWatched.current ? { project, id } : undefined, version);
  const item = detail.data ?? listed;
  const { move, holds, instance, machine, actions } = item;

  const isOver = onClear !== undefined && (!item.choice || isConfirmed(item));
  useEffect(() => {
    if (!isOver) return;
    document.addEventListener('visibilitychange', onClear);
    return () => document.removeEventListener('visibilitychange', onClear);
  }, [isOver]);

  const onDecided = async (): Promise<void> => {
    await detail.reload();
    // The button that had the focus may be gone.
    status.current?.focus({ preventScroll: true });
  };
  const [who = 'An agent', did, icon, tone] = headline(item);
  const words = move ? move.text : (holds[0]?.reason ?? instance?.question);
  const hasAttempts = !move && instance?.asks !== undefined;
  const open = holds.filter((hold) => !hold.released);
  const isOpen = !onClear && (actions.length > 0 || claimedIn(item).length > 0);
  // The result names the unreachable machines itself, once there is a choice or a hold that they lack.
  const isSaid = item.choice || detail.data?.coverage.missing.length;
  const isAway = !onClear && machine && (item.canPutAway || (isOpen && !machine.online && (machine.gone || !isSaid)));
  const isForTerminal = !onClear && machine && (move ? move.kind === 'revoke' && !move.resolution : !holds[0] && words);
  const agent = item.who?.instance;
  const heading = [<Text of={who} />, ` ${did}`];
  return (
    <article ref={element} class="card item" style={toned(onClear ? 'grey' : tone)} aria-labelledby={title}>
      <header>
        <span class="mark">
          <Icon name={icon} />
        </span>
        <h2 id={title}>{isWhole ? heading : <a href={itemAddress(item)}>{heading}</a>}</h2>
        {!hasAttempts && <Age at={item.at} />}
        <Origin project={project} agent={item.who} machine={machine?.name} />
      </header>
      <div class="stack">
        {words && <Long as="blockquote" of={words} />}
        {holds.map((hold) => (
          <Held hold={hold} isWhole={isWhole} />
        ))}
        {move && !onClear && <Stopped move={move} />}
        {!onClear && !hasAttempts && (
          <Refusals item={item} all={detail.data?.refusals} most={isWhole ? Infinity : REFUSALS_IN_LIST} />
        )}
        {isWhole && agent && <a href={agentAddress({ project, id: agent })}>See this agent</a>}
      </div>
      <div class="stack deciding">
        <div ref={status} class="stack" role="status" tabIndex={-1}>
          <Result item={item} isWhole={isWhole} />
          {item.stops
            ?.flatMap((each) => ordersToShow(each, 'stop'))
            .map((order) => (
              <Ordered order={order} machine={order.machine.id === machine?.id ? machine : undefined} />
            ))}
        </div>
        {!move && instance && <Attempts instance={instance} machine={machine} />}
        {isWhole && open.map((hold) => hold.ask && <AttemptsUnder key={hold.id} hold={hold} />)}
        {isAway && <Away project={project} machine={machine} canPutAway={item.canPutAway} />}
        {isOpen && move && instance?.end && <p class="quiet">The agent has ended since.</p>}
        {isOpen && mayAct && open.filter((hold) => hold.reading?.dormant).map((hold) => <Repair hold={hold} />)}
        <Acting>{isOpen && mayAct && <Choices item={item} onDecided={onDecided} />}</Acting>
        {isOpen && !mayAct && <p class="quiet">You are a viewer of this project, so someone else must decide.</p>}
        {isForTerminal && <p class="quiet">This can be dealt with only in the terminal on {visible(machine.name)}.</p>}
        {onClear && <Button does={async () => onClear()}>Clear</Button>}
      </div>
    </article>
  );
}
