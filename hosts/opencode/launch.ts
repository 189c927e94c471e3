import { pathToFileURL } from 'node:url';
import { EXIT, Failure } from '../../platform/failure.ts';
import { distFile } from '../../platform/paths.ts';
import { fieldsOf, SERVER_NAME } from '../common/tool-calls.ts';
import { ownCommand } from '../hook-script.ts';
import { type Adapted, HOST_TIMEOUT_MS, type Kit, NO_HOOK, refuseLaunch } from '../host.ts';
import { isOn, listOf, parseSettings } from '../settings.ts';

/** opencode merges this over the user's files. */
const VARIABLE = 'OPENCODE_CONFIG_CONTENT';

export function adapt({ args, env, withoutTools }: Kit): Adapted {
  if (isOn(env.OPENCODE_PURE)) refuseLaunch('OPENCODE_PURE', NO_HOOK, 'unset it');
  const own = parseSettings(env[VARIABLE] || '{}');
  if (!own) throw new Failure(`not started: ${VARIABLE} is not a JSON object; correct it, or unset it`, EXIT.usage);
  const server = { type: 'local', command: ownCommand('mcp'), enabled: true, timeout: HOST_TIMEOUT_MS };
  const config = {
    ...own,
    mcp: { ...fieldsOf(own.mcp), ...(!withoutTools && { [SERVER_NAME]: server }) },
    plugin: [...listOf(own.plugin), pathToFileURL(distFile('opencode.js')).href],
  };
  return { args, env: { [VARIABLE]: JSON.stringify(config) } };
}
