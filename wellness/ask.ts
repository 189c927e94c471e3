import type { Op, Params, Results } from '../client/protocol.ts';

/** One request to the daemon, however the caller reaches it. */
export type Ask = <O extends Op>(op: O, params: Params<O>) => Promise<Results[O]>;
