// The hooks come as a plugin for this run, since a second --settings would replace the user's.

import { dirname, join, resolve } from 'node:path';
import { isatty } from 'node:tty';
import { EXIT, Failure } from '../../platform/failure.ts';
import { VERSION } from '../../platform/paths.ts';
import { paragraphs } from '../agent-link.ts';
import { type Arguments, lastOption, optionsNamed, without } from '../arguments.ts';
import { hookReply } from '../common/hook-events.ts';
import { SERVER_NAME } from '../common/tool-calls.ts';
import { type HookPurpose, hookCommand, hookGroup, ownCommand, replyCommand } from '../hook-script.ts';
import { type Adapted, HOST_TIMEOUT_MS, HOST_TIMEOUT_S, hooksOff, type Kit, NO_HOOK, refuseLaunch } from '../host.ts';
import { filesIn, hostFolder, isOn, parseSettings, setting, settingsIn, textIn } from '../settings.ts';
import { briefingPieces } from './briefing.ts';

const MANAGED = process.platform === 'darwin' ? '/Library/Application Support/ClaudeCode' : '/etc/claude-code';
const APPEND = '--append-system-prompt';
const APPEND_FILE = '--append-system-prompt-file';

/** A hook that waits in the background, and starts a turn when it exits with 2. Print mode has no next turn. */
function wakers(read: Arguments, matcher?: string): object[] {
  const hook = { type: 'command', command: hookCommand('claude', 'wake'), timeout: HOST_TIMEOUT_S };
  // Without these words it calls the news a blocking error.
  const words = { rewakeSummary: 'News from agency-hold', rewakeMessage: 'News from' };
  const isInteractive = isatty(0) && isatty(1) && !lastOption(read, '--print', '-p');
  return isInteractive ? [{ matcher, hooks: [{ ...hook, ...words, async: true, asyncRewake: true }] }] : [];
}

/** A hook for each piece of the briefing after the first, which the `context` hook gives. */
function laterPieces(kit: Kit, event: string): object[] {
  return briefingPieces(kit)
    .slice(1)
    .map((piece, at) => {
      const name = `${event}-${at}`;
      kit.write(name, `${hookReply(event, piece)}\n`);
      return hookGroup(replyCommand('claude', name), HOST_TIMEOUT_S);
    });
}

function writePlugin(kit: Kit, briefsByHook: boolean): string {
  const { write, read } = kit;
  const groupFor = (purpose: HookPurpose): object => hookGroup(hookCommand('claude', purpose), HOST_TIMEOUT_S);
  const [context, report] = [groupFor('context'), groupFor('report')];
  const briefing = (event: string): object[] => [context, ...laterPieces(kit, event)];
  const hooks = {
    // No `Stop` follows a question that the person interrupts.
    PreToolUse: [groupFor('judge'), ...wakers(read, `mcp__${SERVER_NAME}__clarify`)],
    UserPromptSubmit: [context],
    // A resumed conversation keeps the system prompt that it began with.
    SessionStart: briefsByHook
      ? briefing('SessionStart')
      : [
          ...briefing('SessionStart').map((group) => ({ matcher: 'resume|fork', ...group })),
          { matcher: 'startup|clear', ...report },
        ],
    SubagentStart: briefing('SubagentStart'),
    PermissionRequest: [report],
    // These two only tell that the person has answered a question, and print mode asks none.
    ...(!lastOption(read, '--print', '-p') && { PostToolUse: [report], PostToolUseFailure: [report] }),
    Stop: [report, ...wakers(read)],
    SubagentStop: [report],
  };
  write('claude/.claude-plugin/plugin.json', JSON.stringify({ name: 'agency-hold', version: VERSION }));
  return dirname(dirname(write('claude/hooks/hooks.json', JSON.stringify({ hooks }))));
}

function usersPrompt(read: Arguments, cwd: string): string {
  const file = lastOption(read, APPEND_FILE)?.value;
  const fromFile = file === undefined ? '' : textIn(resolve(cwd, file));
  if (fromFile === undefined)
    throw new Failure(`not started: cannot read ${APPEND_FILE} ${file}; check the path`, EXIT.usage);
  return paragraphs(fromFile, lastOption(read, APPEND)?.value);
}

function settingAgainstHooks({ env, cwd, read }: Kit): string | undefined {
  const files = {
    user: join(hostFolder(env, 'CLAUDE_CONFIG_DIR', '.claude'), 'settings.json'),
    project: join(cwd, '.claude/settings.json'),
    local: join(cwd, '.claude/settings.local.json'),
  };
  const sources = lastOption(read, '--setting-sources')?.value;
  const given = lastOption(read, '--settings')?.value ?? '{}';
  // An administrator's settings: one file, then the drop-ins.
  const dropIns = filesIn(join(MANAGED, 'managed-settings.d'), /^[^.].*\.json$/);
  const managed = [join(MANAGED, 'managed-settings.json'), ...dropIns].map(settingsIn);
  const layers = [
    ...Object.entries(files).flatMap(([source, file]) =>
      sources?.includes(source) === false ? [] : [settingsIn(file)],
    ),
    parseSettings(given) ?? settingsIn(resolve(cwd, given)),
    ...managed,
  ];
  if (setting(layers, 'disableAllHooks') === true) return 'disableAllHooks';
  return setting(managed, 'allowManagedHooksOnly') === true ? 'allowManagedHooksOnly' : undefined;
}

export function adapt(kit: Kit): Adapted {
  const { args, read, env, cwd, briefing, write } = kit;
  for (const name of ['CLAUDE_CODE_SIMPLE', 'CLAUDE_CODE_SAFE_MODE']) {
    if (isOn(env[name])) refuseLaunch(name, NO_HOOK, 'unset it');
  }
  const [command, ...serverArgs] = ownCommand('mcp');
  const server = { command, args: serverArgs, alwaysLoad: true, timeout: HOST_TIMEOUT_MS };
  const hooksSetting = settingAgainstHooks(kit);
  // An SDK sends its own addition to the system prompt on stdin, and that replaces ours.
  const briefsByHook = !hooksSetting && lastOption(read, '--input-format')?.value === 'stream-json';
  const prompt = paragraphs(usersPrompt(read, cwd), briefsByHook ? '' : briefing);
  // With `=`, an option that takes a list cannot swallow the user's prompt.
  const tools = (): string[] => [
    `--mcp-config=${write('mcp.json', JSON.stringify({ mcpServers: { [SERVER_NAME]: server } }))}`,
    `--allowedTools=mcp__${SERVER_NAME}`,
  ];
  const added = [
    ...(kit.withoutTools ? [] : tools()),
    `--plugin-dir=${writePlugin(kit, briefsByHook)}`,
    `${APPEND_FILE}=${write('prompt.txt', prompt)}`,
  ];
  const replaced = optionsNamed(read, APPEND, APPEND_FILE).filter(({ value }) => value !== undefined);
  return {
    args: [...added, ...without(args, replaced)],
    // Otherwise the model is told to carry on while its question waits.
    env: { CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS: env.CLAUDE_CODE_MCP_AUTO_BACKGROUND_MS ?? '0' },
    gaps: hooksOff(hooksSetting),
  };
}
