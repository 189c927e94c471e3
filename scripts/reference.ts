// docs/commands.md, made from the program. What follows the commands there is written by hand, and is kept.
import type { Command } from 'commander';
import { buildProgram } from '../cli/program.ts';

const WRITTEN_BY_HAND = '## Arguments';

/** Every command below this one, with the words that name it. */
export function commandTree(command: Command, path: string[] = []): { words: string[]; command: Command }[] {
  return command.commands
    .filter((child) => !child.name().startsWith('__'))
    .flatMap((child) => {
      const words = [...path, child.name()];
      return [{ words, command: child }, ...commandTree(child, words)];
    });
}

const cell = (text: string): string => text.replaceAll('|', '\\|').replace(/\s*\n\s*/g, ' ');

function rowsOf(words: string[], command: Command): string[] {
  const help = command.createHelp();
  const usage = [...words, command.usage().replace(/\[(options|command)\] ?/g, '')].join(' ').trim();
  const options = help.visibleOptions(command).filter(({ long }) => long !== '--help');
  return [
    `| **\`${cell(usage)}\`** | ${cell(command.description())} |`,
    ...options.map((option) => `| &emsp;\`${cell(option.flags)}\` | ${cell(help.optionDescription(option))} |`),
  ];
}

export async function referencePage(old: string): Promise<string> {
  const program = await buildProgram();
  const groups = new Map<string, string[]>();
  for (const top of program.commands) {
    const own = commandTree(program).filter(({ words }) => words[0] === top.name());
    if (own.length === 0) continue;
    const heading = top.helpGroup().replace(/:$/, '');
    const rows = own.flatMap(({ words, command }) => rowsOf(words, command));
    groups.set(heading, [...(groups.get(heading) ?? []), ...rows]);
  }
  return [
    '# Commands',
    "Made from the program by `npm run reference`. A person is any caller outside every instance. From inside one, a person's command\nexits 77 and is journaled.",
    ...[...groups].map(([heading, rows]) => `## ${heading}\n\n| command | does |\n|---|---|\n${rows.join('\n')}`),
    old.slice(old.indexOf(WRITTEN_BY_HAND)),
  ].join('\n\n');
}
