import type { HostName } from './detect.ts';

/** The release of each host that the real-host suite runs. */
export const TESTED: Record<HostName, { package: string; version: string }> = {
  pi: { package: '@earendil-works/pi-coding-agent', version: '1.10.0' },
  codex: { package: '@openai/codex', version: '0.177.3' },
  claude: { package: '@anthropic-ai/claude-code', version: '2.1.358' },
  gemini: { package: '@google/gemini-cli', version: '0.72.0' },
  opencode: { package: 'opencode-ai', version: '1.19.5' },
};
