// A waiting attempt, as clients see it.
import type { InboxItem } from '../../client/views.ts';
import { type Ask, lookUp, type State } from '../../model/state.ts';
import { holdView, instanceView } from '../requests/views.ts';

export function askItem(state: State, { id, at, project, instance, holds, attempt, recognised, cwd }: Ask): InboxItem {
  const asker = state.instances.get(instance);
  return {
    id,
    at,
    project,
    holds: lookUp(state.holds, holds).map(holdView),
    instance: asker && instanceView(state, asker),
    actions: ['release', 'uphold'],
    ask: { attempt, recognised, cwd },
  };
}
