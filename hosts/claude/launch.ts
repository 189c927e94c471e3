// The hooks come as a plugin for this run, since a second --settings would replace the user's.
import { dirname, join, resolve } from 'node:path';
import { EXIT, Failure } from '../../platform/failure.ts';
import { VERSION } from '../../platform/paths.ts';
import { type Adapter, EVERYTHING, type Kit, withoutHook } from '../adapter.ts';
import { type Arguments, optionsNamed, readArguments, without } from '../arguments.ts';
import { SERVER_NAME } from '../common/tool-calls.ts';
import { hookCommand, hookGroup, ownCommand } from '../hook-script.ts';
import { HOST_TIMEOUT_MS, HOST_TIMEOUT_S } from '../patience.ts';
import { paragraphs } from '../session.ts';
import { hostFolder, isOn, parseSettings, setting, settingsIn, textIn } from '../settings.ts';
import { NO_HOOK, refuseLaunch } from '../ways-out.ts';

const APPEND = '--append-system-prompt';
const APPEND_FILE = '--append-system-prompt-file';

function writePlugin({ write }: Kit): string {
  const context = hookGroup(hookCommand('claude', 'context'), HOST_TIMEOUT_S);
  const hooks = {
    PreToolUse: [hookGroup(hookCommand('claude', 'judge'), HOST_TIMEOUT_S)],
    UserPromptSubmit: [context],
    // A resumed conversation keeps the system prompt that it began with.
    SessionStart: [{ matcher: 'resume|fork', ...context }],
  };
  write('claude/.claude-plugin/plugin.json', JSON.stringify({ name: 'agency-hold', version: VERSION }));
  return dirname(dirname(write('claude/hooks/hooks.json', JSON.stringify({ hooks }))));
}

function usersPrompt(read: Arguments, cwd: string): string {
  const file = optionsNamed(read, APPEND_FILE).at(-1)?.value;
  const fromFile = file === undefined ? '' : textIn(resolve(cwd, file));
  if (fromFile === undefined)
    throw new Failure(`not started: cannot read ${APPEND_FILE} ${file}; check the path`, EXIT.usage);
  return paragraphs(fromFile, optionsNamed(read, APPEND).at(-1)?.value);
}

function hooksAreOff({ env, cwd, args }: Kit): boolean {
  const given = optionsNamed(readArguments('claude', args), '--settings').at(-1)?.value ?? '{}';
  const layers = [
    settingsIn(join(hostFolder(env, 'CLAUDE_CONFIG_DIR', '.claude'), 'settings.json')),
    settingsIn(join(cwd, '.claude/settings.json')),
    settingsIn(join(cwd, '.claude/settings.local.json')),
    parseSettings(given) ?? settingsIn(resolve(cwd, given)),
    settingsIn('/etc/claude-code/managed-settings.json'),
  ];
  return setting(layers, 'disableAllHooks') === true || setting(layers.slice(-1), 'allowManagedHooksOnly') === true;
}

export const claude: Adapter = (kit) => {
  const { args, env, cwd, briefing, write } = kit;
  for (const name of ['CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SAFE_MODE']) {
    if (isOn(env[name])) refuseLaunch(name, NO_HOOK, 'unset it');
  }
  const read = readArguments('claude', args);
  const [command, ...serverArgs] = ownCommand('mcp');
  const server = { command, args: serverArgs, alwaysLoad: true, timeout: HOST_TIMEOUT_MS };
  // With `=`, an option that takes a list cannot swallow the user's prompt.
  const added = [
    `--mcp-config=${write('mcp.json', JSON.stringify({ mcpServers: { [SERVER_NAME]: server } }))}`,
    `--allowedTools=mcp__${SERVER_NAME}`,
    `--plugin-dir=${writePlugin(kit)}`,
    `${APPEND_FILE}=${write('prompt.txt', paragraphs(usersPrompt(read, cwd), briefing))}`,
  ];
  const replaced = optionsNamed(read, APPEND, APPEND_FILE).filter(({ value }) => value !== undefined);
  return {
    args: [...added, ...without(args, replaced)],
    // Otherwise the model is told to carry on while its question waits.
    env: { CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS: env.CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS ?? '0' },
    ...(hooksAreOff(kit)
      ? withoutHook('disableAllHooks or allowManagedHooksOnly')
      : { enforced: EVERYTHING, warnings: [] }),
  };
};
