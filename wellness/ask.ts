import type { Op, Params, Results } from '../daemon/protocol.ts';

/** One request to the daemon, however the caller reaches it. */
export type Ask = <O extends Op>(op: O, params: Params<O>) => Promise<Results[O]>;
