import type { Command, Option } from 'commander';
import { system } from '../platform/system.ts';

export const BASE_HELP = 'Also apply the holds committed at this git ref (default: $AGENCY_HOLD_BASE)';
export const JSON_FLAG = ['--json', 'Print JSON'] as const;

export const HOLD_HELP = {
  path: 'Hold changes to a file, folder or glob (repeatable)',
  read: 'Hold reading a file, folder or glob (repeatable)',
  host: 'Hold connections to a host (repeatable)',
  tool: "Hold a tool of the agent's host, by name (repeatable)",
};

export function enforceOption(program: Command): Option {
  return program
    .createOption(
      '--enforce <how>',
      'Choose how holds are enforced; text is weaker, works where the gate cannot run, and is the default on macOS',
    )
    .choices(['gate', 'text'])
    .default(system.supportsGate ? 'gate' : 'text');
}

/** Keeps every use of an option, so that none is dropped in silence. */
export function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

/** A command whose words are someone's text. A sentence that begins with a dash is text too, and no option. */
export function withText(program: Command, name: string): Command {
  const command = program.command(name);
  const parseOptions = command.parseOptions.bind(command);
  command.parseOptions = (args): ReturnType<Command['parseOptions']> => {
    const { operands, unknown } = parseOptions(args);
    const isText = (word: string): boolean => !word.startsWith('-') || /^[^=]*\s/.test(word);
    return unknown.every(isText) ? { operands: [...operands, ...unknown], unknown: [] } : { operands, unknown };
  };
  return command;
}
