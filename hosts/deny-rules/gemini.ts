import { join } from 'node:path';
import { fieldsOf, type JsonObject } from '../common/tool-calls.ts';
import { geminiFolder } from '../gemini/settings.ts';
import { type Env, filesIn, listOf, setting } from '../settings.ts';
import { type DenyRule, inList, jsonFile, named, tomlFile } from './rule.ts';

const SUBJECT_KEYS = ['toolName', 'mcpName', 'commandPrefix', 'commandRegex', 'argsPattern'];

const texts = (value: unknown): string[] => [value].flat().filter((each) => typeof each === 'string');

/** An empty list of modes stands for all of them. */
const isConditional = ({ modes, interactive, subagent }: JsonObject): boolean =>
  texts(modes).length > 0 || interactive !== undefined || subagent !== undefined;

/** `above` are the rules that let a call through, and that win over this one. */
function policyRules(file: string, rule: JsonObject, above: JsonObject[]): DenyRule[] {
  const subject = JSON.stringify(rule, SUBJECT_KEYS);
  if (isConditional(rule))
    return [{ file, rule: subject, problem: 'it binds only in some modes or subagents, and a hold binds in all' }];
  if (rule.toolAnnotations !== undefined)
    return [{ file, rule: subject, problem: "it goes by a tool's annotations, which no hold sees; name the tools" }];
  const prefixes = texts(rule.commandPrefix).map((prefix) => prefix.trim());
  if (prefixes.length > 0)
    return prefixes.map((prefix) => {
      const narrower = above
        .flatMap((each) => (isConditional(each) ? [] : texts(each.commandPrefix)))
        .filter((it) => it.startsWith(`${prefix} `));
      const except = narrower.map((value) => ({ kind: 'command' as const, value }));
      return named(file, `run_shell_command(${prefix})`, except);
    });
  const tools = texts(rule.toolName ?? '*');
  const isWholeTool = rule.commandRegex === undefined && rule.argsPattern === undefined;
  const isSameTool = (other: JsonObject): boolean =>
    (rule.mcpName === undefined || other.mcpName === rule.mcpName) &&
    (tools.includes('*') || texts(other.toolName ?? 'run_shell_command').some((tool) => tools.includes(tool)));
  if (isWholeTool && above.some(isSameTool))
    return [{ file, rule: subject, problem: 'it refuses all but what other rules allow; name what to hold' }];
  return [named(file, JSON.stringify(rule, [...SUBJECT_KEYS, 'decision']))];
}

export function geminiRules(root: string, env: Env): DenyRule[] {
  const folders = [...new Set([join(root, '.gemini'), geminiFolder(env)])];
  const excluded = folders.flatMap((folder) => {
    const { file, content, unread } = jsonFile(join(folder, 'settings.json'));
    const rulesAt = (key: string): DenyRule[] =>
      inList(file, key, setting([content], key), (rule) => named(file, rule));
    return [...unread, ...rulesAt('tools.exclude'), ...rulesAt('excludeTools')];
  });
  const files = folders.flatMap((folder, tier) =>
    filesIn(join(folder, 'policies'), /\.toml$/).map((file) => ({ ...tomlFile(file), tier })),
  );
  // A priority is below 1000, and the user's policies win over the project's.
  const policies = files.flatMap(({ file, content, tier }) =>
    listOf(content.rule)
      .map(fieldsOf)
      .map((rule) => ({ file, rule, rank: tier * 1000 + Number(rule.priority ?? 0) })),
  );
  const denied = policies.flatMap(({ file, rule, rank }) => {
    if (rule.decision !== 'deny') return [];
    const above = policies
      .filter((other) => other.rank > rank && other.rule.decision !== 'deny')
      .map((other) => other.rule);
    return policyRules(file, rule, above);
  });
  return [...excluded, ...denied, ...files.flatMap(({ unread }) => unread)];
}
