import { existsSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { ask, callerContext } from '../../client/connection.ts';
import { plainJson, plainLine } from '../../platform/plain-text.ts';
import { inert } from './workflow-commands.ts';

export interface ExportOptions {
  resolve?: boolean;
  json?: boolean;
}

function workingTreeAround(cwd: string): string {
  for (let folder = cwd; folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, '.git'))) return folder;
  }
  return cwd;
}

export async function exportHolds({ resolve, json }: ExportOptions): Promise<void> {
  const { cwd } = callerContext();
  if (resolve) (await import('../../daemon/holds-file/resolve.ts')).resolveConflict(workingTreeAround(cwd));
  const result = await ask('export', { cwd });
  for (const warning of result.warnings) process.stderr.write(inert(`agency-hold: ${plainLine(warning)}\n`));
  const count = `${result.holds} open ${result.holds === 1 ? 'hold' : 'holds'}`;
  const sentence = `${plainLine(relative(cwd, result.file))} has ${count}. Commit it, and every clone honors it.`;
  process.stdout.write(inert(`${json ? plainJson(result) : sentence}\n`));
}
