// The hub's figures. `HUB_BENCH_SCALE=0.05` runs them small, and `HUB_BENCH_SEED` chooses other faults.
import { catchUp } from './catch-up.ts';
import { Cluster } from './cluster.ts';
import { outages } from './outages.ts';
import { reach } from './reach.ts';

export async function hub(): Promise<void> {
  await Cluster.using(reach);
  await Cluster.using(catchUp);
}

/** It counts and does not time, so the machine need not be quiet. */
export const hubOutages = (): Promise<void> => Cluster.using(outages);
