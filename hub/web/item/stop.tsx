// The question that comes before a stop. It names every instance that will end.
import type { TeamInstance } from '../../../client/hub/views.ts';
import { shortId } from '../../../platform/short-id.ts';
import { makeSure } from '../parts/controls.tsx';
import { agentName } from '../words.ts';
import { Commands } from './result.tsx';

export function makeSureOfStop(ending: TeamInstance[]): Promise<void> {
  const names = ending.map((each) => `${agentName(each)} on ${each.machine.name} (${shortId(each.id)})`);
  const list = <Commands label="This ends, with all commands under way" of={names} />;
  if (names.length === 0) return makeSure('Stop this task?', 'No agent runs it now. Its holds stay.', 'Stop the task');
  const [these, the] = names.length === 1 ? ['this agent', 'the agent'] : [`these ${names.length} agents`, 'them all'];
  return makeSure(`Stop ${these}?`, [list, 'Every hold stays.'], `Stop ${the}`);
}
