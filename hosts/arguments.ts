// Just enough of each host's command line to tell options from their values and from the prompt.
import type { HostName } from './detect.ts';

export interface Option {
  name: string;
  value: string | undefined;
  /** The words that it takes up: from `at` up to, but not including, `end`. */
  at: number;
  end: number;
}

export interface Arguments {
  options: Option[];
  /** Words before any `--` that are neither an option nor its value. */
  operands: { word: string; at: number }[];
  /** Where options end: at `--`, or after the last word. */
  end: number;
}

/** The options that always take the next word. */
const VALUED: Record<HostName, string> = {
  pi: `--provider --model --api-key --system-prompt --append-system-prompt --mode --session --session-id --fork
    --session-dir --agent-dir --name -n --models --tools -t --exclude-tools -xt --thinking --extension -e --skill
    --prompt-template --theme --use-theme --export --tui-mode`,
  codex: `-c --config --enable --disable --remote --remote-auth-token-env --env -i --image -m --model --local-provider
    -p --profile -s --sandbox -C --cd --add-dir -a --ask-for-approval --thread-source --cyber-access-program
    --output-schema --color -o --output-last-message --base --commit --title --listen`,
  claude: `--add-dir --agent --agents --allowedTools --allowed-tools --append-system-prompt --append-system-prompt-file
    --autocompact --betas --debug-file --disallowedTools --disallowed-tools --effort --environment --fallback-model
    --file --input-format --json-schema --max-budget-usd --max-turns --mcp-config --model -n --name --output-format
    --permission-mode --permission-prompts --permission-prompt-tool --plugin-dir --plugin-url --session-id
    --remote-control-session-name-prefix --setting-sources --settings --system-prompt --system-prompt-file
    --system-prompt-snapshot --teammate-mode --tools`,
  gemini: `-m --model -p --prompt -i --prompt-interactive --approval-mode --policy --admin-policy
    --allowed-mcp-server-names --allowed-tools -e --extensions --session-file --session-id --delete-session
    --include-directories -o --output-format`,
  opencode: `--log-level --port --hostname --mdns-domain --cors -m --model -s --session --prompt --agent --replay-limit
    --command --format -f --file --title --attach -p --password -u --username --dir --variant`,
};

export function readArguments(host: HostName, args: string[]): Arguments {
  const valued = new Set(VALUED[host].split(/\s+/));
  const read: Arguments = { options: [], operands: [], end: args.length };
  for (let at = 0; at < args.length; at++) {
    const word = args[at] ?? '';
    if (word === '--') return { ...read, end: at };
    // Codex also takes `-ckey=value`.
    const joined =
      /^(--[^=\s]+)=(.*)$/s.exec(word) ?? (host === 'codex' ? /^(-\w)=?(.+)$/s : /^(-\w)=(.*)$/s).exec(word);
    if (joined) read.options.push({ name: joined[1] ?? '', value: joined[2], at, end: at + 1 });
    else if (valued.has(word)) read.options.push({ name: word, value: args[at + 1], at, end: ++at + 1 });
    else if (/^-\S+$/.test(word)) read.options.push({ name: word, value: undefined, at, end: at + 1 });
    else read.operands.push({ word, at });
  }
  return read;
}

export function optionsNamed(read: Arguments, ...names: string[]): Option[] {
  return read.options.filter((option) => names.includes(option.name));
}

export function without(args: string[], options: Option[]): string[] {
  return args.filter((_, index) => !options.some(({ at, end }) => index >= at && index < end));
}

/** Subcommands that manage the host and start no agent. Some would choke on an added option. */
const ERRANDS: Record<HostName, string> = {
  pi: 'install remove uninstall update list config auth mcp',
  codex: 'login logout mcp plugin completion update doctor sandbox debug archive unarchive delete features help',
  claude: `accept-program auth auto-mode doctor import install logs mcp plugin plugins purge rm setup-token stop kill
    update upgrade`,
  gemini: 'mcp extensions extension skills skill hooks hook gemma models',
  opencode: 'completion mcp providers auth agent upgrade uninstall models stats export import session plugin plug db',
};

/** Only the first word counts: after an option, the same word may be a prompt. */
export function startsNoAgent(host: HostName, [first = '']: string[]): boolean {
  return ['--help', '-h', '--version', ...ERRANDS[host].split(/\s+/)].includes(first);
}
