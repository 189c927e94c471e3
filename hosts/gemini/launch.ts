// Gemini CLI has no way to add tools or hooks for one run, so `setup gemini` installs an extension that is idle outside runs.
import { join } from 'node:path';
import { shellLine } from '../../platform/pure/quote.ts';
import { optionsNamed } from '../arguments.ts';
import { type JsonObject, OWN_TOOLS, SERVER_NAME } from '../common/tool-calls.ts';
import { HOOK_SCRIPT, hookCommand, hookGroup, ownCommand } from '../hook-script.ts';
import { type Adapted, CONTAINER, type Gap, HOST_TIMEOUT_MS, hooksOff, type Kit, refuseLaunch } from '../host.ts';
import { GRANT_MARK, RUN_VARIABLE } from '../run-file.ts';
import { type Env, listOf, setting, textIn } from '../settings.ts';
import { isAcpMode } from './acp-mode.ts';
import { geminiFolder, isTrusted, sandboxSource, settingLayers } from './settings.ts';

const EXTENSION = 'agency-hold';
/** Gemini may strip a hook's environment, but keeps every name that begins like this one. */
const KEPT_VARIABLE = `GEMINI_CLI_${RUN_VARIABLE}`;

const UNTRUSTED: Gap = {
  lacks: ['tools'],
  cause: 'gemini starts no MCP server in a folder that it does not trust, so it has no move tools here',
  fix: 'trust the folder when it asks, or with /permissions',
};

const ACP_MODE: Gap = {
  lacks: ['hook', 'instructions'],
  cause: 'gemini asks no hook before a tool in its ACP mode, so a hold on a tool cannot bind it',
  fix: 'use it in a terminal to hold tools',
};

const POLICY = `# Written by \`agency-hold setup gemini\`: a move needs no approval.
[[rule]]
toolName = ${JSON.stringify(OWN_TOOLS.map((name) => `mcp_${SERVER_NAME}_${name}`))}
decision = "allow"
priority = 900
`;

function extensionFolder(env: Env): string {
  return join(geminiFolder(env), 'extensions', EXTENSION);
}

/** The gate knows a hook by this spelling, and makes it deny when the daemon is silent. */
function extensionCommand(env: Env, purpose: 'judge' | 'context' | 'model'): string {
  return `/bin/sh ${shellLine([extensionFolder(env)])}"/hook.sh" ${purpose === 'judge' ? 'judge || exit 2' : purpose}`;
}

function policyFile(env: Env): string {
  return join(geminiFolder(env), 'policies', `${EXTENSION}.toml`);
}

/** Shell text that exits unless an ancestor may be a gate, as `locate` knows one. It starts no program, and goes on in doubt. */
const EXIT_WITHOUT_GATE = `pid=$PPID
  while [ -r /proc/$pid/status ] && [ -r /proc/$pid/cmdline ]; do
    read -r words < /proc/$pid/cmdline
    case $words in *run*--home*) break ;; esac
    while read -r key parent && [ "$key" != PPid: ]; do :; done < /proc/$pid/status
    [ "$parent" = 0 ] && exit 0
    pid=\${parent:-none}
  done 2>/dev/null
  [ -d /proc/self ] || exit 0`;

/**
 * Outside every run, and before a request to the model in a run without the grant, the script starts no program.
 * A Gemini that something inside a run has started may have lost both variables. The command then finds its run by ancestry.
 */
function hookScript(): string {
  const [node, cli = ''] = ownCommand();
  return `export ${RUN_VARIABLE}="\${${RUN_VARIABLE}:-$${KEPT_VARIABLE}}"
if [ -n "$${RUN_VARIABLE}" ]; then
  [ "$1" = model ] && [ ! -e "$${RUN_VARIABLE}/${GRANT_MARK}" ] && exit 0
  [ "$1" = judge ] || exec ${hookCommand('gemini', 'context')}
  set -- gemini
  . "$${RUN_VARIABLE}/${HOOK_SCRIPT}"
  exit
fi
if [ -z "$AGENCY_HOLD_INSTANCE" ]; then
  ${EXIT_WITHOUT_GATE}
fi
if [ -x ${shellLine([node])} ] && [ -e ${shellLine([cli])} ]; then
  exec ${shellLine(ownCommand('hook', 'gemini'))}
fi
`;
}

export function setup(env: Env): { files: Record<string, string>; folder: string } {
  const folder = extensionFolder(env);
  const judge = [hookGroup(extensionCommand(env, 'judge'), HOST_TIMEOUT_MS)];
  const context = [hookGroup(extensionCommand(env, 'context'), HOST_TIMEOUT_MS)];
  const [command, ...args] = ownCommand('mcp', '--only-inside');
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  const files = {
    [join(folder, 'gemini-extension.json')]: json({
      name: EXTENSION,
      version: '1',
      mcpServers: { [SERVER_NAME]: { command, args, timeout: HOST_TIMEOUT_MS } },
    }),
    [join(folder, 'hooks/hooks.json')]: json({
      hooks: {
        BeforeTool: judge,
        SessionStart: context,
        BeforeAgent: context,
        BeforeModel: [hookGroup(extensionCommand(env, 'model'), HOST_TIMEOUT_MS)],
        Notification: context,
        AfterAgent: context,
      },
    }),
    [join(folder, 'hook.sh')]: hookScript(),
    [policyFile(env)]: POLICY,
  };
  return { files, folder };
}

function setupGap(env: Env): Gap | undefined {
  const files = Object.entries(setup(env).files);
  if (files.every(([path, wanted]) => textIn(path) === wanted)) return undefined;
  const cause = files.some(([path]) => textIn(path) !== undefined)
    ? "gemini's extension is from another installation"
    : 'gemini has no move tools, instructions or hook yet';
  return { lacks: ['tools', 'instructions', 'hook'], cause, fix: 'run `agency-hold setup gemini` once' };
}

function hookGaps(env: Env, layers: JsonObject[]): Gap[] {
  if (setting(layers, 'hooksConfig.enabled') === false) return hooksOff('hooksConfig.enabled', ['instructions']);
  // It joins the lists of all layers, and knows a hook without a name by its command.
  const disabled = layers.flatMap((layer) => listOf(setting([layer], 'hooksConfig.disabled')));
  const gaps = hooksOff(disabled.includes(extensionCommand(env, 'judge')) ? 'hooksConfig.disabled' : undefined);
  if (!disabled.includes(extensionCommand(env, 'context'))) return gaps;
  const cause = "the host's setting hooksConfig.disabled turns off the hook that gives the instructions";
  return [...gaps, { lacks: ['instructions'], cause, fix: 'remove it' }];
}

export function adapt(kit: Kit): Adapted {
  const { args, read, env, cwd } = kit;
  const layers = settingLayers(env, cwd);
  const sandbox = sandboxSource(kit, layers);
  if (sandbox) refuseLaunch(`Gemini's sandbox (${sandbox})`, CONTAINER, 'run agency-hold inside the container');
  const notSetUp = setupGap(env);
  const isAcp = isAcpMode(args);
  // Setting up would not help there, and `agency-hold acp` brings the tools and the instructions itself.
  if (notSetUp) return { args, gaps: [isAcp ? { ...ACP_MODE, lacks: notSetUp.lacks } : notSetUp] };
  // Each of these options leaves out whatever it does not name.
  const lists = [
    [EXTENSION, '--extensions', '-e'],
    [SERVER_NAME, '--allowed-mcp-server-names'],
    [policyFile(env), '--policy'],
  ];
  const added = lists.flatMap(([value, ...names]) =>
    optionsNamed(read, ...names).length > 0 ? [`${names[0]}=${value}`] : [],
  );
  return {
    args: [...args.slice(0, read.end), ...added, ...args.slice(read.end)],
    env: { [KEPT_VARIABLE]: env[RUN_VARIABLE] as string },
    gaps: [...(isAcp ? [ACP_MODE] : hookGaps(env, layers)), ...(isTrusted(kit) ? [] : [UNTRUSTED])],
  };
}
