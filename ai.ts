// `agency-hold/ai`, for version 6 of Vercel's `ai`.
import { type SupervisedLoop, superviseLoop } from './hosts/sdk/ai.ts';
import { type EmbedOptions, embedder } from './shim/embed.ts';

export type { SupervisedLoop, ToolEffects } from './hosts/sdk/ai.ts';
export type { CommandResult } from './hosts/sdk/worker-protocol.ts';

/** Starts an instance for one agent loop. Rejects as `run` would fail: for a locked task, say. */
export function supervised(options: Omit<EmbedOptions, 'offer'> = {}): Promise<SupervisedLoop> {
  return superviseLoop(embedder(options), options.cwd);
}
