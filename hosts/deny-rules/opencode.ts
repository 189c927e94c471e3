import { join, resolve } from 'node:path';
import { fromWildcards, withDepth } from '../../platform/pure/rule-paths.ts';
import { fieldsOf, type JsonObject } from '../common/tool-calls.ts';
import { type Env, hostFolder, listOf } from '../settings.ts';
import { type DenyRule, jsonFile, named } from './rule.ts';

const FILE_TOOLS = new Map([
  ['read', 'Read'],
  ['edit', 'Edit'],
]);
/** Conditions that opencode lists among its tools. */
const NO_TOOLS = ['*', 'external_directory', 'doom_loop'];

interface Entry {
  file: string;
  tool: string;
  glob: string;
  denies: boolean;
}

/** Version 1 has `permission` and the older `tools`; version 2 has the list `permissions`. */
function entriesOf(file: string, { tools, permission, permissions }: JsonObject): Entry[] {
  const byKey = (value: unknown): [string, unknown][] =>
    typeof value === 'string' ? [['*', value]] : Object.entries(fieldsOf(value));
  return [
    ...byKey(tools).map(([tool, isOn]) => ({ file, tool, glob: '*', denies: isOn === false })),
    ...byKey(permission).flatMap(([tool, map]) =>
      byKey(map).map(([glob, action]) => ({ file, tool, glob, denies: action === 'deny' })),
    ),
    ...listOf(permissions)
      .map(fieldsOf)
      .map(({ action, resource, effect }) => ({
        file,
        tool: action === 'shell' ? 'bash' : String(action),
        glob: String(resource),
        denies: effect === 'deny',
      })),
  ];
}

/** `later` are the patterns that let the same tool through, and win because they come after it. */
function ruleOf({ file, tool, glob }: Entry, later: string[]): DenyRule[] {
  if (later.includes('*') || later.includes(glob)) return [];
  const rule = `${tool}: ${JSON.stringify(glob)}`;
  if (glob === '*' && later.length > 0)
    return [{ file, rule, problem: 'it refuses all but what other rules allow; name what to hold' }];
  if (glob === '*' && !NO_TOOLS.includes(tool)) return [{ file, hold: { kind: 'tool', value: tool } }];
  if (tool === 'bash') {
    const [program] = glob.split(/[ *]/);
    const allowed = later.filter((each) => !program || each.startsWith(program) || each.startsWith('*'));
    const map = Object.fromEntries([[glob, 'deny'], ...allowed.map((each) => [each, 'allow'])]);
    return [named(file, JSON.stringify({ bash: map }))];
  }
  const fileTool = FILE_TOOLS.get(tool);
  if (!fileTool) return [{ file, rule, problem: 'no hold can say this' }];
  // An exception is a plain path, from the project's root.
  const except = later.map((each) => ({
    kind: 'path' as const,
    value: withDepth(fromWildcards(each)).replace(/^\//, ''),
  }));
  return [named(file, `${fileTool}(${fromWildcards(glob)})`, except)];
}

export function opencodeRules(root: string, env: Env): DenyRule[] {
  const inFolder = (folder: string): string[] => ['opencode.json', 'opencode.jsonc'].map((name) => join(folder, name));
  const user = join(hostFolder(env, 'XDG_CONFIG_HOME', '.config'), 'opencode');
  const files = [
    join(user, 'config.json'),
    ...inFolder(user),
    ...(env.OPENCODE_CONFIG ? [resolve(env.OPENCODE_CONFIG)] : []),
    ...[root, join(root, '.opencode'), ...(env.OPENCODE_CONFIG_DIR ? [resolve(env.OPENCODE_CONFIG_DIR)] : [])].flatMap(
      inFolder,
    ),
  ];
  const configs = [...new Set(files)].map(jsonFile);
  const entries = configs.flatMap(({ file, content }) => entriesOf(file, content));
  const untaken = configs.flatMap(({ file, content, unread }) => [
    ...unread,
    ...Object.entries(fieldsOf(content.agent ?? content.agents))
      .filter(([, agent]) => entriesOf(file, fieldsOf(agent)).some(({ denies }) => denies))
      .map(([name]) => ({ file, rule: `agent.${name}`, problem: 'its rules bind one agent, and a hold binds all' })),
  ]);
  const denied = entries.flatMap((entry, at) => {
    if (!entry.denies) return [];
    const later = entries
      .slice(at + 1)
      .filter(({ tool, denies }) => !denies && tool === entry.tool)
      .map(({ glob }) => glob);
    return ruleOf(entry, later);
  });
  return [...denied, ...untaken];
}
