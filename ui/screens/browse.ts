import { connect } from '../../client/connection.ts';
import { LiveList, type LivePlan } from './live-list.ts';
import { standAlone } from './stand-alone.ts';

/** Gives the terminal to a live list. Returns the key that left it, or what `only` says. */
export async function browse(plan: LivePlan): Promise<string> {
  const client = await connect();
  return standAlone<string>((page, leave) => {
    const live = new LiveList(page, plan, client.home, client);
    const { list } = live;
    list.onExit = leave;
    return { take: (input) => list.take(input), draw: () => list.draw(), close: () => live.close() };
  });
}
