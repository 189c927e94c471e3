import { relative } from 'node:path';
import { ask, callerContext } from '../../daemon/client.ts';
import { plainJson, plainLine } from '../../daemon/plain-text.ts';
import { inert } from './workflow-commands.ts';

export async function exportHolds({ json }: { json?: boolean }): Promise<void> {
  const { cwd } = callerContext();
  const result = await ask('export', { cwd });
  for (const warning of result.warnings) process.stderr.write(inert(`agency-hold: ${plainLine(warning)}\n`));
  const count = `${result.holds} open ${result.holds === 1 ? 'hold' : 'holds'}`;
  const sentence = `${plainLine(relative(cwd, result.file))} has ${count}. Commit it, and every clone honors it.`;
  process.stdout.write(inert(`${json ? plainJson(result) : sentence}\n`));
}
