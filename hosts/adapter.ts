/** What a launch gives one host's adapter. */
export interface Kit {
  /** The host's own arguments, as the user typed them. */
  args: string[];
  env: Readonly<Record<string, string>>;
  cwd: string;
  /** The instructions, then the handover. */
  briefing: string;
  /** Writes a file for this run only, and returns its path. */
  write(name: string, content: string): string;
}

export interface Adapted {
  args: string[];
  /** Added to the user's environment. */
  env: Record<string, string>;
  /** What the host was given, for the line at launch. */
  enforced: string[];
  warnings: string[];
}

export const HOOK = 'a hook before each tool';
export const EVERYTHING = ['the moves as tools', 'the instructions', HOOK];

export type Adapter = (kit: Kit) => Adapted;

/** Turning hooks back on would also start the user's own, so a launch only says what is missing. */
export function withoutHook(setting: string): Pick<Adapted, 'enforced' | 'warnings'> {
  return {
    enforced: EVERYTHING.slice(0, -1),
    warnings: [
      `the host's setting ${setting} turns hooks off, so MCP and hosted tools cannot be held; remove it to hold them`,
    ],
  };
}
