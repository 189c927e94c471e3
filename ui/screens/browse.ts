import { connect } from '../../client/connection.ts';
import type { ListPlan } from './item-list.ts';
import { LiveList } from './live-list.ts';
import { standAlone } from './stand-alone.ts';

/** Gives the terminal to a live list. Returns the key that left it, or what `only` says. */
export async function browse(plan: ListPlan): Promise<string> {
  const client = await connect();
  return standAlone<string>((outer, leave) => new LiveList(outer, plan, leave, client.home, client));
}
