// The question that comes before a stop. It names every instance that will end.
import { LIMITS } from '../../../client/hub/limits.ts';
import type { TeamInstance, TeamMove } from '../../../client/hub/views.ts';
import { shortId } from '../../../platform/short-id.ts';
import { makeSure } from '../parts/controls.tsx';
import { call } from '../state/api.ts';
import { agentName } from '../words.ts';
import { Commands } from './result.tsx';

/** The live instances that the move keeps waiting, on every machine. */
export async function instancesBoundBy(move: TeamMove, before?: number): Promise<TeamInstance[]> {
  const asked = { project: move.project, state: 'live', limit: LIMITS.pageLength, before } as const;
  const { instances, next } = await call('GET /v1/instances', asked);
  const bound = instances.filter(({ id, task }) => id === move.instance || (task !== undefined && task === move.task));
  return next === undefined ? bound : [...bound, ...(await instancesBoundBy(move, next))];
}

export function makeSureOfStop(ending: TeamInstance[]): Promise<void> {
  const names = ending.map((each) => `${agentName(each)} on ${each.machine.name} (${shortId(each.id)})`);
  const list = <Commands label="This ends, with all commands under way" of={names} />;
  if (names.length === 0) return makeSure('Stop this task?', 'No agent runs it now. Its holds stay.', 'Stop the task');
  const [these, the] = names.length === 1 ? ['this agent', 'the agent'] : [`these ${names.length} agents`, 'them all'];
  return makeSure(`Stop ${these}?`, [list, 'Every hold stays.'], `Stop ${the}`);
}
