// Reduces Fig's shell completions to the commands and options that have more than one spelling.
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { SPELLINGS_FILE, type Usage } from '../policy/grammar/spellings.ts';

interface Completion {
  name: string | string[];
  options?: Completion[];
  subcommands?: Completion[];
}

const PACKAGE = join('node_modules', '@withfig', 'autocomplete');

const namesOf = ({ name }: Completion): string =>
  [...new Set([name].flat().map((each) => each.replace(/=$/, '')))].filter((each) => /^[^\s|]+$/.test(each)).join('|');

function reduce({ options = [], subcommands = [] }: Completion): Usage {
  const groups = options
    .filter(Boolean)
    .map(namesOf)
    .filter((names) => names.includes('|'));
  const commands = subcommands
    .filter(Boolean)
    .map((command) => [namesOf(command), reduce(command)] as const)
    .filter(([names, usage]) => names.includes('|') || usage.options || usage.commands);
  return {
    ...(groups.length > 0 && { options: groups }),
    ...(commands.length > 0 && { commands: Object.fromEntries(commands) }),
  };
}

async function reduceAll(folder: string): Promise<Record<string, Usage>> {
  const table: Record<string, Usage> = {};
  for (const file of readdirSync(folder).filter((name) => name.endsWith('.js') && name !== 'index.js')) {
    const { default: completion } = await import(pathToFileURL(join(folder, file)).href);
    // A function chooses its completions by the program's version, which the build cannot know.
    if (typeof completion === 'object') table[basename(file, '.js')] = reduce(completion);
  }
  return table;
}

/** Writes the table into `folder`, and returns the file that stands for its source. */
export async function writeSpellings(root: string, folder: string): Promise<string> {
  const manifest = join(PACKAGE, 'package.json');
  const key = createHash('sha256')
    .update(readFileSync(join(root, manifest)))
    .update(readFileSync(import.meta.filename));
  const cached = join(root, 'node_modules', '.cache', `spellings-${key.digest('hex').slice(0, 16)}.json`);
  if (!existsSync(cached)) {
    mkdirSync(dirname(cached), { recursive: true });
    const table = await reduceAll(join(root, PACKAGE, 'build'));
    const lines = Object.entries(table).map((entry) => `\n${JSON.stringify(entry)}`);
    writeFileSync(`${cached}.${process.pid}`, `[${lines.join(',')}\n]\n`);
    renameSync(`${cached}.${process.pid}`, cached);
  }
  copyFileSync(cached, join(folder, SPELLINGS_FILE));
  return manifest;
}
