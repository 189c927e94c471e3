// What has come of an item. A choice is called done only once a machine has confirmed it.
import type { VNode } from 'preact';
import { isConfirmed, type ShownItem } from '../../../client/hub/inbox.ts';
import type { Claim, Coverage, TeamMove } from '../../../client/hub/views.ts';
import { isObjection } from '../../../model/move-rules.ts';
import { ACTIONS, holderNames, holdName, reportParts } from '../../../model/phrases.ts';
import { claimExtent, linesSince } from '../../../model/release-line.ts';
import { capital, count } from '../../../platform/pure/text.ts';
import { Note } from '../parts/states.tsx';
import { Code, Long, Message, Paragraphs, Text } from '../parts/text.tsx';
import { moment, visible, whyAway } from '../words.ts';

const FROZEN_IN_SIGHT = 5;

function whyMissing(machine: Coverage['missing'][number]): string {
  const { name, problem, online } = machine;
  if (machine.claim) return `It was ${machine.claim.how} on ${name}.`;
  if (problem !== undefined) return `Not in force on ${name}: ${problem}`;
  return online ? `Waiting for ${name} to confirm.` : `${whyAway(machine)}. This takes effect there when it is back.`;
}

/** The machines that have not confirmed, and why. */
function Missing({ coverage: { confirmed, total, missing } }: { coverage: Coverage }): VNode {
  const unlisted = total - confirmed - missing.length;
  return (
    <>
      {total === 0 && <p>No machine follows this project now.</p>}
      {missing.map((machine) => (
        <p>
          <Message of={whyMissing(machine)} />
        </p>
      ))}
      {unlisted > 0 && <p>And {count(unlisted, 'more machine')}.</p>}
    </>
  );
}

/** What a person did at one machine's terminal without signing in. `of` names the hold, where there are several. */
function Claimed({ claim, of }: { claim: Claim; of?: string }): VNode {
  const { how, machine, by, text, isTurnedDown } = claim;
  return (
    <Note is="warning" title={`${capital(how)}${claimExtent(claim, moment)} on ${machine.name} alone`}>
      {of && <Code of={of} />}
      {text && <Long as="blockquote" of={text} />}
      {claim.passes && (
        <p>
          Only <Text of={holderNames(claim.passes)} /> can use the pass.
        </p>
      )}
      <p>
        That machine says <Text of={by.name} /> did it.{' '}
        {isTurnedDown
          ? 'It was turned down, which does not undo it there.'
          : 'It frees no other machine unless it is confirmed.'}
      </p>
    </Note>
  );
}

/** How the move was ended on its own machine. That is what its agent got, whatever was chosen here. */
function Applied({ move: { applied, resolution, lost, machine, claims } }: { move: TeamMove }): VNode | null {
  const ending = applied ?? (resolution?.isTeams === false ? resolution : undefined);
  if (!ending || (!lost && claims?.some((claim) => claim.machine.id === machine.id))) return null;
  const title = `${lost ? `Already ${ending.how}` : capital(ending.how)} by ${ending.by} on ${machine.name}`;
  return (
    <Note is={lost ? 'warning' : 'done'} title={title}>
      {ending.text && <Long as="blockquote" of={ending.text} />}
      {lost && (
        <p>
          The agent went on with that. {visible(lost.by)}'s choice to {ACTIONS[lost.action].label} never reached it.
        </p>
      )}
    </Note>
  );
}

export function Result({ item, isWhole }: { item: ShownItem; isWhole?: boolean }): VNode {
  const { move, holds, choice } = item;
  return (
    <>
      {move && <Applied move={move} />}
      {move && !move.lost && (move.claims ?? (move.claim && [move.claim]))?.map((claim) => <Claimed claim={claim} />)}
      {holds.map((hold) =>
        hold.claims?.map((claim) => <Claimed claim={claim} of={holds.length > 1 ? holdName(hold) : undefined} />),
      )}
      {(!choice || choice.id !== move?.lost?.id) && <InForce item={item} isWhole={isWhole} />}
    </>
  );
}

/** The team's latest choice, or else the holds themselves, and the machines on which that is in force. */
function InForce({ item, isWhole }: { item: ShownItem; isWhole?: boolean }): VNode | null {
  const { choice, coverage, move, holds } = item;
  // To uphold any other move is to turn its claim down, which the claim's own note says.
  if (choice?.action === 'uphold' && move && !isObjection(move)) return null;
  const isStuck = coverage && (coverage.total === 0 || coverage.missing.some((each) => !each.online || each.problem));
  const isDone = isConfirmed(item);
  const is = isStuck ? 'warning' : isDone ? 'done' : 'waiting';
  if (!choice) {
    const stopsSomething = holds.some(({ reading }) => reading && !reading.dormant);
    if (!coverage || holds.length === 0) return null;
    if (coverage.missing.length === 0 && !isStuck && !(isWhole && stopsSomething)) return null;
    const title = `${stopsSomething ? 'Held' : 'Placed'} on ${coverage.confirmed} of ${count(coverage.total, 'machine')}`;
    return (
      <Note is={is} title={title}>
        <Missing coverage={coverage} />
      </Note>
    );
  }
  const { label, done } = ACTIONS[choice.action];
  const title = isDone
    ? `${capital(done)} by ${choice.by}`
    : `${choice.by} chose to ${label}. It is not confirmed yet.`;
  return (
    <Note is={is} title={title}>
      {choice.text && <Long as="blockquote" of={choice.text} />}
      {isDone && <Paragraphs of={linesSince(choice, holds, moment)} />}
      {coverage && coverage.total > 1 && <p>{`Confirmed by ${coverage.confirmed} of ${coverage.total} machines.`}</p>}
      {coverage && <Missing coverage={coverage} />}
    </Note>
  );
}

export function Commands({ label, of }: { label: string; of?: string[] }): VNode | null {
  if (!of?.length) return null;
  return (
    <div>
      <p class="label">{label}</p>
      <ul class="commands">
        {of.map((command) => (
          <li>
            <Code of={command} />
          </li>
        ))}
      </ul>
    </div>
  );
}

/** What a move did to the processes and containers on its machine. */
export function Stopped({ move: { kind, report, resolution, machine, unplaced } }: { move: TeamMove }): VNode {
  return (
    <>
      {kind === 'pause' && !report && !resolution && (
        <Note is="waiting">
          <Text of={machine.name} /> has not confirmed yet that the work has stopped.
        </Note>
      )}
      {reportParts(report).map(({ part, heading, commands }) => {
        const list = <Commands label={heading} of={commands} />;
        if (part === 'killed') return list;
        if (resolution) return null;
        if (part !== 'frozen') return <Note is="warning">{list}</Note>;
        return (
          <details open={commands.length <= FROZEN_IN_SIGHT}>
            <summary>{commands.length} frozen</summary>
            {list}
          </details>
        );
      })}
      {unplaced?.map((why) => (
        <Note is="warning" title="Not held:">
          <Message of={why} />
        </Note>
      ))}
    </>
  );
}
