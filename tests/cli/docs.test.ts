import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { buildProgram } from '../../cli/program.ts';
import { projectRoot } from '../support/world.ts';
import { commandTree } from './support.ts';

const page = readFileSync(join(projectRoot, 'docs/commands.md'), 'utf8');

/** The table rows that begin with the command, and the rows below them whose first cell is empty. */
function rowsOf(name) {
  return page.match(new RegExp(`^\\| \`${name}[ \`].*(\\n\\| +\\|.*)*`, 'gm'))?.join('\n');
}

it('has a row in docs/commands.md for every command, with each of its flags', async () => {
  const missing = commandTree(await buildProgram()).flatMap(({ words, command }) => {
    const rows = rowsOf(words.join(' '));
    if (!rows) return [words.join(' ')];
    const flags = command.options.filter((option) => !option.hidden).flatMap(({ long, short }) => [long, short]);
    const named = rows.match(/-{1,2}\w[\w-]*/g) ?? [];
    return flags.filter((flag) => flag && !named.includes(flag)).map((flag) => `${words.join(' ')} ${flag}`);
  });
  expect(missing).toEqual([]);
});
