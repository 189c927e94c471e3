// Gemini CLI has no way to add tools or hooks for one run, so `setup gemini` installs an extension that sleeps outside runs.
import { join } from 'node:path';
import { shellLine } from '../../platform/pure/quote.ts';
import { type Adapter, EVERYTHING, withoutHook } from '../adapter.ts';
import { optionsNamed, readArguments } from '../arguments.ts';
import { OWN_TOOLS, SERVER_NAME } from '../common/tool-calls.ts';
import { hookCommand, hookGroup, ownCommand } from '../hook-script.ts';
import { HOST_TIMEOUT_MS } from '../patience.ts';
import { RUN_VARIABLE } from '../run-file.ts';
import { type Env, hostFolder, setting, settingsIn, textIn } from '../settings.ts';
import { CONTAINER, refuseLaunch } from '../ways-out.ts';

export const EXTENSION = 'agency-hold';

const POLICY = `# Written by \`agency-hold setup gemini\`: a move needs no approval.
[[rule]]
toolName = ${JSON.stringify(OWN_TOOLS.map((name) => `mcp_${SERVER_NAME}_${name}`))}
decision = "allow"
priority = 900
`;

function geminiFolder(env: Env): string {
  return join(hostFolder(env, 'GEMINI_CLI_HOME', ''), '.gemini');
}

function policyFile(env: Env): string {
  return join(geminiFolder(env), 'policies', `${EXTENSION}.toml`);
}

/** Gemini may strip a hook's environment. The command then finds its run by ancestry, or does nothing. */
function hookScript(): string {
  const [node, cli = ''] = ownCommand();
  return `if [ -n "$${RUN_VARIABLE}" ]; then
  if [ "$1" = judge ]; then ${hookCommand('gemini', 'judge')}; else ${hookCommand('gemini', 'context')}; fi
elif [ -x ${shellLine([node])} ] && [ -e ${shellLine([cli])} ]; then
  exec ${shellLine(ownCommand('hook', 'gemini'))}
fi
`;
}

/** Every file that setup writes, by its path. */
export function geminiFiles(env: Env): Record<string, string> {
  const folder = join(geminiFolder(env), 'extensions', EXTENSION);
  // The gate knows a hook by this spelling, and makes it deny when the daemon is silent.
  const start = `/bin/sh ${shellLine([folder])}"/hook.sh"`;
  const judge = [hookGroup(`${start} judge || exit 2`, HOST_TIMEOUT_MS)];
  const context = [hookGroup(`${start} context`, HOST_TIMEOUT_MS)];
  const [command, ...args] = ownCommand('mcp', '--only-inside');
  const json = (value: object): string => `${JSON.stringify(value, null, 2)}\n`;
  return {
    [join(folder, 'gemini-extension.json')]: json({
      name: EXTENSION,
      version: '1',
      mcpServers: { [SERVER_NAME]: { command, args, timeout: HOST_TIMEOUT_MS } },
    }),
    [join(folder, 'hooks', 'hooks.json')]: json({
      hooks: { BeforeTool: judge, SessionStart: context, BeforeAgent: context },
    }),
    [join(folder, 'hook.sh')]: hookScript(),
    [policyFile(env)]: POLICY,
  };
}

function geminiSetup(env: Env): 'current' | 'stale' | 'absent' {
  const files = Object.entries(geminiFiles(env)).map(([path, wanted]) => ({ wanted, found: textIn(path) }));
  if (files.every(({ found, wanted }) => found === wanted)) return 'current';
  return files.some(({ found }) => found !== undefined) ? 'stale' : 'absent';
}

export const gemini: Adapter = ({ args, env, cwd }) => {
  const read = readArguments('gemini', args);
  const layers = [geminiFolder(env), join(cwd, '.gemini')].map((folder) => settingsIn(join(folder, 'settings.json')));
  const flagged = read.options.some(({ name }) => ['--no-sandbox', '--sandbox', '-s'].includes(name));
  // A flag that got this far turns the sandbox off.
  const configured = !flagged && (setting(layers, 'tools.sandbox.enabled') ?? setting(layers, 'tools.sandbox'));
  const sandbox = env.GEMINI_SANDBOX?.trim().toLowerCase() || configured;
  if (sandbox && sandbox !== '0' && sandbox !== 'false' && !env.SANDBOX) {
    refuseLaunch(
      "Gemini's sandbox (GEMINI_SANDBOX or tools.sandbox)",
      CONTAINER,
      'run agency-hold inside the container',
    );
  }

  const setup = geminiSetup(env);
  if (setup !== 'current') {
    const cause =
      setup === 'absent'
        ? 'gemini has no move tools, instructions or hook yet'
        : "gemini's extension is from another installation";
    return { args, env: {}, enforced: [], warnings: [`${cause}; run \`agency-hold setup gemini\` once`] };
  }
  // Each of these options leaves out whatever it does not name.
  const lists = [
    [EXTENSION, '--extensions', '-e'],
    [SERVER_NAME, '--allowed-mcp-server-names'],
    [policyFile(env), '--policy'],
  ];
  const added = lists.flatMap(([value, ...names]) =>
    optionsNamed(read, ...names).length > 0 ? [`${names[0]}=${value}`] : [],
  );
  const hooksOff = setting(layers, 'hooksConfig.enabled') === false;
  return {
    args: [...args.slice(0, read.end), ...added, ...args.slice(read.end)],
    env: {},
    ...(hooksOff ? withoutHook('hooksConfig.enabled') : { enforced: EVERYTHING, warnings: [] }),
  };
};
