// Reads the permission rules of Claude Code, Gemini CLI, opencode and Codex: one rule, a list, or a whole settings file.
import { load as parseYaml } from 'js-yaml';
import { type ParseError, parse as parseJsonc } from 'jsonc-parser/lib/esm/main.js';
import { parse as parseToml } from 'smol-toml';
import { fromPlainPath, fromWildcards } from '../../platform/pure/rule-paths.ts';
import { deniedByCodex, fromArgsPattern } from './read-rules.ts';
import { HoldError } from './stored-hold.ts';

/** The command lines that a rule is about. */
export type ShellRule =
  /** `*` is any text, and a last ` *` may be nothing. With `hasJoker`, `?` is one character. `except` are globs too. */
  | { glob: string; hasJoker?: boolean; except?: string[] }
  /** The words that a command starts with. */
  | { words: string[] }
  /** It matches from the command's start, or with `inJson` anywhere in `{"command":"…"}`. */
  | { regex: string; inJson?: boolean };

type RuleTopic =
  | { kind: 'shell'; shell: ShellRule }
  /** A path is in Claude Code's syntax. `except` are the paths that later rules take out of a `read`. */
  | { kind: 'edit' | 'read' | 'host' | 'tool'; value: string; except?: string[] };

/** A rule that asks a person does not allow. */
export type HostRule = RuleTopic & { allows: boolean };

type Table = Record<string, unknown>;

const MOST_ALTERNATIVES = 256;
const TOOL_RULE = /^([A-Za-z_]\w*)\((.+)\)\*?$/s;
const BETWEEN_TOOL_RULES = /(?<=\))["'`]?(?:\s*,\s*|\s+)["'`]?(?=(?:[A-Z]\w*|run_shell_command|read_file)\()/;
const SHELL_TOOL = /^(?:bash|shell|ShellTool|run_shell_command)$/i;
const MATCHES_BY_PREFIX = /^(?:ShellTool|run_shell_command)$/i;
const EDIT_TOOL = /^(?:(?:Multi|Notebook)?Edit|Write|write_file|replace)$/i;
const READ_TOOL = /^(?:Read|read_file|read_many_files|ReadFileTool)$/;
const STRING = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/.source;
const REFUSING_LIST = /^(?:deny|ask|exclude|excludeTools|disallowedTools)$/;
const ALLOWING_LIST = /^(?:allow|allowed|allowedTools|core|coreTools)$/;
const SECTION = /^(?:permissions?|tools)$/;
const OPENCODE_TOOL = /^(?:bash|edit|read|webfetch|websearch)$/;

const isTable = (value: unknown): value is Table => typeof value === 'object' && !!value && !Array.isArray(value);
const isAction = (value: unknown): boolean => value === 'allow' || value === 'ask' || value === 'deny';
const strings = (value: unknown): string[] => [value].flat().filter((each) => typeof each === 'string');
const read = (value: string): HostRule => ({ kind: 'read', value, allows: false });
const shell = (rule: ShellRule): RuleTopic => ({ kind: 'shell', shell: rule });

/** `Tool(specifier)`. */
function toolRule(text: string): RuleTopic | undefined {
  const [, tool = '', given = ''] = TOOL_RULE.exec(text) ?? [];
  const body = given.trim().replace(/^(["'`])((?:(?!\1).)*)\1$/s, '$2');
  if (EDIT_TOOL.test(tool)) return { kind: 'edit', value: body };
  if (/^:?\*+$/.test(body)) return { kind: 'tool', value: tool };
  if (READ_TOOL.test(tool)) return { kind: 'read', value: body };
  if (tool === 'WebFetch' && body.startsWith('domain:')) return { kind: 'host', value: body.slice(7) };
  if (!SHELL_TOOL.test(tool)) return undefined;
  // After a slash, an equals sign or a package script, `:*` is meant to go on with the word.
  // A space before it is a slip, except in `git push REMOTE :*`, which is about deleting a ref.
  const glob = body
    .replace(/(?<=[/=.]| run [\w:-]+):\*$/, '*')
    .replace(/\bpush\b.+ :\*$/.test(body) ? /(?<=\S):\*$/ : / ?:\*$/, ' *');
  return shell({ glob: MATCHES_BY_PREFIX.test(tool) && !glob.endsWith('*') ? `${glob} *` : glob });
}

/** Each element of Codex's pattern is a word, or a list of words to choose from. */
function prefixRule(body: string): HostRule[] {
  const tokens: string[] = body.match(new RegExp(`${STRING}|#.*|\\w+|[[\\]]`, 'g')) ?? [];
  const textOf = (token: string): string => token.slice(1, -1).replace(/\\(.)/g, '$1');
  let lines: string[][] = [[]];
  let choices: string[] = [];
  let depth = 0;
  for (const token of tokens.slice(tokens.indexOf('[', Math.max(0, tokens.indexOf('pattern'))))) {
    if (token === '[') depth++;
    else if (token === ']') depth--;
    else if (/^["']/.test(token)) choices.push(textOf(token));
    if (depth === 0) break;
    if (depth > 1 || choices.length === 0) continue;
    lines = lines.flatMap((line) => choices.map((word) => [...line, word]));
    choices = [];
    if (lines.length > MOST_ALTERNATIVES)
      throw new HoldError(`the rule has over ${MOST_ALTERNATIVES} alternatives; give it as several holds`);
  }
  const allows = tokens.some((token, at) => tokens[at - 1] === 'decision' && textOf(token) === 'allow');
  return lines.filter((words) => words.length > 0).map((words) => ({ ...shell({ words }), allows }));
}

/** One `[[rule]]` of a Gemini CLI policy. */
function policyRule({ toolName, mcpName, commandPrefix, commandRegex, argsPattern, decision }: Table): HostRule[] {
  const allows = decision === 'allow';
  const lines = [
    ...strings(commandPrefix).map((prefix) => shell({ glob: `${prefix.trim()} *` })),
    ...strings(commandRegex).map((regex) => shell({ regex })),
  ];
  const ofTool = (name: string): RuleTopic => {
    if (typeof argsPattern !== 'string' || allows)
      return { kind: 'tool', value: typeof mcpName === 'string' ? `mcp_${mcpName}_${name}` : name };
    if (SHELL_TOOL.test(name)) return shell({ regex: argsPattern, inJson: true });
    if (READ_TOOL.test(name)) return read(fromArgsPattern(argsPattern));
    throw new HoldError(`no hold looks at the arguments of ${name}; hold the path, the host or the whole tool`);
  };
  const topics = lines.length > 0 ? lines : strings(toolName ?? (mcpName ? '*' : [])).map(ofTool);
  return topics.map((topic) => ({ ...topic, allows }));
}

/** One tool's map in opencode, where the last pattern that matches decides. */
function permissionMap(tool: string, map: Table): HostRule[] {
  const entries = Object.entries(map).filter(([, action]) => isAction(action));
  return entries.flatMap(([glob, action], at): HostRule[] => {
    const allows = action === 'allow';
    const except = entries.slice(at + 1).flatMap(([later, does]) => (does === 'allow' ? later : []));
    // To ask about everything else is a default, and singles nothing out.
    if (glob === '*' && action === 'ask') return [];
    if (!allows && except.length > 0 && glob === '*')
      throw new HoldError(`the rules refuse all of ${tool} but a few, which no hold can say; name what to hold`);
    if (tool === 'read') return [{ kind: tool, value: fromWildcards(glob), except: except.map(fromWildcards), allows }];
    if (tool === 'edit') return [{ kind: tool, value: fromWildcards(glob), allows }];
    if (glob === '*' || tool !== 'bash') return [{ kind: 'tool', value: tool, allows }];
    return [{ ...shell({ glob, hasJoker: true, except }), allows }];
  });
}

/** `Read(!NAME)` takes NAME out of the rules before it that start at the working folder, and name no whole folder. */
function withCarveOuts(rules: HostRule[]): HostRule[] {
  const carved = (rule: HostRule): string[] =>
    rule.kind === 'read' && rule.value.startsWith('!') ? [rule.value.slice(1).replace(/^~?\/+/, './')] : [];
  return rules.map((rule, at) => {
    if (carved(rule).length > 0) return { ...rule, allows: true };
    if (rule.kind !== 'read' || /^[/~]|\/\**$/.test(rule.value)) return rule;
    return { ...rule, except: rules.slice(at + 1).flatMap(carved) };
  });
}

function toolList(list: unknown, allows: boolean): HostRule[] {
  const rules = strings(list).map((text): HostRule => {
    const topic = toolRule(text) ?? (/^[\w*-]+$/.test(text) ? { kind: 'tool' as const, value: text } : undefined);
    if (!topic && !allows) throw new HoldError(`no hold can say \`${text}\`; leave it out of the list`);
    return { ...(topic ?? { kind: 'tool', value: text }), allows };
  });
  return withCarveOuts(rules);
}

function rulesIn(data: unknown): HostRule[] {
  if (Array.isArray(data)) return strings(data).some(toolRule) ? toolList(data, false) : [];
  if (!isTable(data)) return [];
  if ('decision' in data || 'commandPrefix' in data || 'commandRegex' in data) return policyRule(data);
  const bare = Object.entries(data).filter(([key, value]) => isAction(value) && !OPENCODE_TOOL.test(key));
  const nested = Object.entries(data).flatMap(([key, value]) => {
    if (key === 'rule') return [value].flat().filter(isTable).flatMap(policyRule);
    if (key === 'filesystem' && isTable(value))
      return [...strings(value.denyRead).map(fromPlainPath), ...deniedByCodex(value)].map(read);
    // Claude Code's sandbox, and each of Codex's profiles.
    if (isTable(value) && isTable(value.filesystem) && !SECTION.test(key))
      return rulesIn({ filesystem: value.filesystem });
    if (SECTION.test(key) && isTable(value))
      return rulesIn(
        Object.fromEntries(Object.entries(value).filter(([k, v]) => !isAction(v) || OPENCODE_TOOL.test(k))),
      );
    if (OPENCODE_TOOL.test(key)) return permissionMap(key, isTable(value) ? value : { '*': value });
    return REFUSING_LIST.test(key) || ALLOWING_LIST.test(key) ? toolList(value, ALLOWING_LIST.test(key)) : [];
  });
  return [...permissionMap('bash', Object.fromEntries(bare)), ...nested];
}

/** Settings, or a piece that was cut out of them. Undefined for any other text. */
function dataOf(text: string): unknown {
  for (const json of /^(?:[[{"]|\/\/)/.test(text) ? [text, `{${text}}`] : []) {
    const errors: ParseError[] = [];
    const data: unknown = parseJsonc(json, errors, { allowTrailingComma: true });
    if (errors.length === 0) return data;
  }
  try {
    if (/\b(?:toolName|mcpName|commandPrefix|commandRegex)\s*=|^\[permissions\b/m.test(text))
      return parseToml(
        text.replace(/(?<=["\]\d]),? +(?=(?:toolName|command[PR]\w+|argsPattern|decision|priority) *=)/g, '\n'),
      );
    return /: +["']?(?:allow|ask|deny)["']?,?$/m.test(text) ? parseYaml(text) : undefined;
  } catch {
    return undefined;
  }
}

/** The rules of a text, in their order. None if the text is in no host's syntax. */
export function readHostRules(text: string): HostRule[] {
  const code = text.replace(/^\s*#.*$/gm, '').trim();
  if (/^prefix_rule\s*\(/.test(code)) return code.split(/(?:^|(?<=\)),?)\s*prefix_rule\s*\(/m).flatMap(prefixRule);
  const inSettings = rulesIn(dataOf(code));
  if (inSettings.length > 0) return inSettings;
  const listed = code.replace(/^["'`](?=\w+\()(.*\))["'`],?$/s, '$1').split(BETWEEN_TOOL_RULES);
  return listed.slice(0, 1).some(toolRule) ? toolList(listed, false) : [];
}
