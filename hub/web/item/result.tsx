// What has come of an item. A choice is called done only once a machine has confirmed it.
import type { VNode } from 'preact';
import type { Coverage, TeamItem, TeamMove } from '../../../client/hub/views.ts';
import { ACTIONS, holdName, reportParts } from '../../../model/phrases.ts';
import { capital } from '../../../platform/pure/text.ts';
import { Note } from '../parts/states.tsx';
import { Code, Long, Message, Text } from '../parts/text.tsx';
import { count, lastHeard, visible } from '../words.ts';
import { releaseLines } from './hold.tsx';

export type ShownItem = TeamItem & { coverage?: Coverage };

/** The machine that has the instance must confirm it while that runs. After that, any machine will do. */
export function isConfirmed({ coverage, isPending, machine, instance }: ShownItem): boolean {
  if (!coverage || isPending) return false;
  const isOwnMissing = instance && !instance.end && coverage.missing.some(({ id }) => id === machine?.id);
  return coverage.confirmed > 0 && !isOwnMissing;
}

function whyMissing({ name, problem, online, seenAt }: Coverage['missing'][number]): string {
  if (problem !== undefined) return `${name} does not hold it: ${problem}`;
  if (online) return `Waiting for ${name} to confirm.`;
  return `${name} is unreachable${lastHeard(seenAt)}. This takes effect there when it is back.`;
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

/** What has become of a pass or a time, and which holds the choice left alone. */
function linesSince({ holds, choice }: TeamItem): string[] {
  return holds.flatMap((hold) => {
    if (hold.released) return [];
    if (hold.choice?.id !== choice?.id) return `That was not about ${holdName(hold)}.`;
    if (hold.upheld && choice?.action !== 'uphold')
      return `${hold.upheld.by} has upheld ${holdName(hold)} since, so it is held again.`;
    return releaseLines(hold);
  });
}

export function Result({ item, isWhole }: { item: ShownItem; isWhole?: boolean }): VNode | null {
  const { choice, coverage, move, holds } = item;
  const local = move?.resolution?.isTeams === false ? move.resolution : undefined;
  if (move && local && (!choice || local.at > choice.at))
    return (
      <Note is="done" title={`${capital(local.how)} by ${local.by} on ${move.machine.name}`}>
        {local.text && <Long as="blockquote" of={local.text} />}
      </Note>
    );
  const isStuck = coverage && (coverage.total === 0 || coverage.missing.some((each) => !each.online || each.problem));
  const isDone = isConfirmed(item);
  const is = isStuck ? 'warning' : isDone ? 'done' : 'waiting';
  if (!choice) {
    const stopsSomething = holds.some(({ reading }) => reading && !reading.dormant);
    if (!coverage || holds.length === 0) return null;
    if (coverage.missing.length === 0 && !isStuck && !(isWhole && stopsSomething)) return null;
    return (
      <Note
        is={is}
        title={`${stopsSomething ? 'Held' : 'Placed'} on ${coverage.confirmed} of ${count(coverage.total, 'machine')}`}
      >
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
      {isDone && linesSince(item).map((line) => <p>{visible(line)}</p>)}
      {coverage && coverage.total > 1 && (
        <p>
          Confirmed by {coverage.confirmed} of {coverage.total} machines.
        </p>
      )}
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

/** What a move did to the processes on its machine. */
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
          <details>
            <summary>{count(commands.length, 'command')} frozen</summary>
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
