// Where an opt-in feature adds to what every host offers.
import type { Run } from './run-file.ts';
import { paragraphs, type Session } from './session.ts';
import type { Tool } from './tool.ts';

export interface Addition {
  tools: Tool[];
  /** Text for the agent's instructions, asked for before every turn. */
  turnText(session: Session): Promise<string | undefined>;
  /** A few words for the footer of a host that has one. */
  footer(session: Session): Promise<string | undefined>;
  /** Slash commands for the person, in a host that has them. Each returns the text to show. */
  commands: { name: string; description: string; run(session: Session, args: string): Promise<string> }[];
}

const WELLNESS: Addition[] = [];

export function additionsFor(run: Run | undefined): Addition[] {
  return run?.wellness ? WELLNESS : [];
}

export async function turnText(session: Session): Promise<string> {
  return paragraphs(...(await Promise.all(additionsFor(session.run).map((addition) => addition.turnText(session)))));
}
