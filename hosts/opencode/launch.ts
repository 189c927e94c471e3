import { dirname } from 'node:path';
import { pathToFileURL } from 'node:url';
import { EXIT, Failure } from '../../platform/failure.ts';
import { distFile } from '../../platform/paths.ts';
import { optionsNamed, without } from '../arguments.ts';
import { fieldsOf, type JsonObject, SERVER_NAME } from '../common/tool-calls.ts';
import { ownCommand } from '../hook-script.ts';
import { type Adapted, type Gap, HOST_TIMEOUT_MS, type Kit, NO_HOOK, refuseLaunch, SERVER } from '../host.ts';
import { isOn, listOf, parseSettings } from '../settings.ts';

/** opencode merges this over the user's files. */
const VARIABLE = 'OPENCODE_CONFIG_CONTENT';

const NO_VERSION: Gap = {
  lacks: [],
  cause:
    '`opencode --version` gave no version, so it is started as opencode 1; opencode 2 would then work in its background service, where no hold binds it',
  fix: 'start the program itself, and not a wrapper',
};

/** These never use the background service, and reject `--standalone`. */
const OWN_SERVER = ['acp', 'serve', 'debug'];

/** Without `--standalone`, opencode 2 hands its work to a background service that all its clients share. */
function adaptSecond({ args, read, write }: Kit, own: JsonObject): Adapted {
  const verb = read.operands[0]?.word;
  if (verb === 'api') refuseLaunch('`opencode api`', SERVER, 'run it without agency-hold');
  // It takes only a folder for a plugin.
  const entry = `export { default } from ${JSON.stringify(pathToFileURL(distFile('opencode2.js')).href)};\n`;
  const plugin = pathToFileURL(dirname(write('opencode/index.js', entry))).href;
  const options = without(args.slice(0, read.end), optionsNamed(read, '--standalone', '--no-standalone'));
  return {
    args: verb && OWN_SERVER.includes(verb) ? args : [...options, '--standalone', ...args.slice(read.end)],
    env: { [VARIABLE]: JSON.stringify({ ...own, plugins: [...listOf(own.plugins), plugin] }) },
  };
}

export function adapt(kit: Kit): Adapted {
  const { args, env, hostVersion: version, withoutTools } = kit;
  if (isOn(env.OPENCODE_PURE)) refuseLaunch('OPENCODE_PURE', NO_HOOK, 'unset it');
  const own = parseSettings(env[VARIABLE] || '{}');
  if (!own) throw new Failure(`not started: ${VARIABLE} is not a JSON object; correct it, or unset it`, EXIT.usage);
  if (version !== undefined && Number.parseInt(version, 10) >= 2) return adaptSecond(kit, own);
  const server = { type: 'local', command: ownCommand('mcp'), enabled: true, timeout: HOST_TIMEOUT_MS };
  const config = {
    ...own,
    mcp: { ...fieldsOf(own.mcp), ...(!withoutTools && { [SERVER_NAME]: server }) },
    plugin: [...listOf(own.plugin), pathToFileURL(distFile('opencode.js')).href],
  };
  return { args, env: { [VARIABLE]: JSON.stringify(config) }, gaps: version === undefined ? [NO_VERSION] : [] };
}
