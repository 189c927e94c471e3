import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../platform/failure.ts';
import { isProgram } from '../platform/files.ts';
import { distFile, instanceFolder } from '../platform/paths.ts';
import { candidates, DEFAULT_PATH } from './find-program.ts';
import { say } from './say.ts';

/** The person's environment, with what the agent needs in order to make its moves. */
export function agentEnvironment(env: Record<string, string>, home: string, instance: string): Record<string, string> {
  const result = { ...env, AGENCY_HOLD_INSTANCE: instance };
  if (candidates('agency-hold', env.PATH).some(isProgram)) return result;
  const folder = join(instanceFolder(home, instance), 'bin');
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    symlinkSync(distFile('agency-hold.cjs'), join(folder, 'agency-hold'));
  } catch (error) {
    say(`the agent will not find agency-hold on its PATH (${messageOf(error)}); install it with \`npm install -g\``);
    return result;
  }
  return { ...result, PATH: `${env.PATH ?? DEFAULT_PATH}:${folder}` };
}
