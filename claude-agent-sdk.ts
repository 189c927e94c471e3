// `agency-hold/claude-agent-sdk`. It does not load the SDK.
import { type ClaudeProcess, type LaunchListeners, type SpawnRequest, SupervisedClaude } from './hosts/sdk/claude.ts';
import { embedder } from './shim/embed.ts';
import type { LaunchOptions } from './shim/launch.ts';

export interface ClaudeOptions extends LaunchOptions, LaunchListeners {}

/**
 * A value for the SDK's option `spawnClaudeCodeProcess`. Each query is then an instance, in the project of its `cwd`.
 * A launch that is refused makes the query throw, with the reason.
 */
export function supervised(options: ClaudeOptions = {}): (request: SpawnRequest) => ClaudeProcess {
  const embed = embedder(options);
  return (request) => new SupervisedClaude(embed, request, options);
}
