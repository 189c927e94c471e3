// What an agent loop and its worker say to each other, one JSON object a line.

export type Job = { tool: string; input: unknown } | { command: string; cwd?: string };

export type Order = { id: number } & (Job | { cancel: true });

export type JobReply = { id: number } & ({ result: unknown } | { error: string });

export interface CommandResult {
  /** Null when a signal ended it. */
  exitCode: number | null;
  signal?: string;
  /** stdout and stderr together, which is where a refusal explains itself. Only the last 64 KB are kept. */
  output: string;
}
