import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf } from '../platform/failure.ts';
import { findProgram } from '../platform/files.ts';
import { configuredHome, distFile, instanceFolder } from '../platform/paths.ts';
import { DEFAULT_PATH } from '../platform/pure/search-path.ts';
import { orElse } from '../platform/system/facts.ts';

/** The person's environment, with what the agent needs in order to make its moves, and without a hub's secrets. */
export function agentEnvironment(
  { AGENCY_HOLD_HUB: _invitation, AGENCY_HOLD_DATABASE: _password, ...env }: Record<string, string>,
  home: string,
  instance: string,
  warn: (message: string) => void,
): Record<string, string> {
  const result = {
    ...env,
    AGENCY_HOLD_INSTANCE: instance,
    ...(configuredHome(env) !== home && { AGENCY_HOLD_HOME: home }),
  };
  if (findProgram('agency-hold', env.PATH)) return result;
  const folder = join(instanceFolder(home, instance), 'bin');
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    symlinkSync(distFile('agency-hold.cjs'), join(folder, 'agency-hold'));
  } catch (error) {
    warn(`the agent will not find agency-hold on its PATH (${messageOf(error)}); install it with \`npm install -g\``);
    return result;
  }
  return { ...result, PATH: `${env.PATH ?? DEFAULT_PATH}:${folder}` };
}

/** For where the gate cannot follow a change of user. apt would fetch as `_apt`, and it hangs when that is refused. */
export function withAptAsRoot(env: Record<string, string>, folder: string): Record<string, string> {
  const file = join(folder, 'apt.conf');
  const { APT_CONFIG: given } = env;
  const theirs = given ? orElse('', () => readFileSync(given, 'utf8')) : '';
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(file, `${theirs}\nAPT::Sandbox::User "root";\n`, { mode: 0o600 });
  return { ...env, APT_CONFIG: file };
}
