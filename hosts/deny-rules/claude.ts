import { dirname, join } from 'node:path';
import { type Env, hostFolder, listOf, setting } from '../settings.ts';
import { type DenyRule, inList, jsonFile, named } from './rule.ts';

const SANDBOX_LISTS = ['sandbox.filesystem.denyRead', 'sandbox.filesystem.denyWrite'];

/** `Read(!NAME)` is no rule by itself, so it is listed with each `Read` before it. */
function withCarveOuts(list: unknown): unknown[] {
  const rules = [list ?? []].flat();
  const carvesOut = (rule: unknown): boolean => typeof rule === 'string' && rule.startsWith('Read(!');
  return rules.flatMap((rule, at) => {
    if (typeof rule !== 'string' || !rule.startsWith('Read(')) return [rule];
    return carvesOut(rule) ? [] : [rule, ...rules.slice(at + 1).filter(carvesOut)].join(', ');
  });
}

export function claudeRules(root: string, env: Env): DenyRule[] {
  const user = join(hostFolder(env, 'CLAUDE_CONFIG_DIR', '.claude'), 'settings.json');
  const own = ['settings.json', 'settings.local.json'].map((name) => join(root, '.claude', name));
  // In the user's settings, a path with one leading slash starts at their folder.
  const anchored = (rule: string): string =>
    rule.replace(/^(Read|Edit|Write)\(\/(?!\/)/, (_, tool: string) => `${tool}(/${dirname(user)}/`);
  return [...new Set([...own, user])].map(jsonFile).flatMap(({ file, content: settings, unread }) => [
    ...unread,
    ...inList(file, 'permissions.deny', withCarveOuts(setting([settings], 'permissions.deny')), (rule) =>
      named(file, file === user ? anchored(rule) : rule),
    ),
    ...SANDBOX_LISTS.filter((key) => listOf(setting([settings], key)).length > 0).map((rule) => ({
      file,
      rule,
      problem: 'it shapes the sandbox, which stays in force; hold its paths with --read or --path',
    })),
  ]);
}
