/** What a launch gives one host's adapter. */
export interface Kit {
  /** The host's own arguments, as the user typed them. */
  args: string[];
  env: Readonly<Record<string, string>>;
  cwd: string;
  /** The instructions, then the handover. */
  briefing: string;
  wellness: boolean;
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

export type Adapter = (kit: Kit) => Adapted;
