// `uphold --all`: clears from the inbox what nobody waits on.
import type { Results } from '../../client/protocol.ts';
import type { InboxItem } from '../../client/views.ts';
import { shownStanding } from '../../model/pass.ts';
import { type Hold, lookUp } from '../../model/state.ts';
import { now } from '../../platform/clock.ts';
import type { Handlers, RequestContext } from './context.ts';
import { holdOps } from './holds.ts';
import { inbox } from './views.ts';

type Why = Results['upholdAll']['left'][number]['why'];

/** An uphold takes back a hold's releases and refuses the attempts that wait under it. A person does that by its ID. */
async function whyLeft({ state, core }: RequestContext, item: InboxItem): Promise<Why | undefined> {
  const ids = item.holds.map(({ id }) => id);
  const holds = lookUp(state.holds, ids);
  const elsewhere = await core.team.atStake(holds);
  if (item.blocked || state.asks.some((ask) => ask.holds.some((id) => ids.includes(id)))) return 'blocked';
  if (!item.actions.includes('uphold')) return 'other';
  const isLetGo = (hold: Hold): boolean =>
    shownStanding(hold, now()) !== 'held' || hold.releasedElsewhere?.seen === false;
  return holds.some(isLetGo) ? 'released' : elsewhere;
}

export const upholdAllOps: Handlers<'upholdAll'> = {
  async upholdAll({ cwd }, call) {
    call.person();
    const place = call.place(cwd);
    await call.refreshIfReadable(place);
    const result: Results['upholdAll'] = { upheld: [], left: [], warnings: [] };
    for (const item of inbox(call.state, place.project)) {
      // With a hub each uphold takes time, in which a person may deal with a later item.
      const isOver = item.move ? !call.state.openMoves.has(item.id) : call.state.holds.get(item.id)?.released;
      if (isOver) continue;
      const why = await whyLeft(call, item);
      if (why) {
        result.left.push({ item, why });
        continue;
      }
      const { warnings = [] } = await holdOps.uphold({ cwd, id: item.id }, call);
      result.upheld.push(item);
      result.warnings.push(...warnings);
    }
    return { ...result, warnings: [...new Set(result.warnings)] };
  },
};
