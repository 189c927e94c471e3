import { join } from 'node:path';
import { accessInCodex, isDenial } from '../../platform/pure/rule-paths.ts';
import { fieldsOf, type JsonObject } from '../common/tool-calls.ts';
import { type Env, filesIn, hostFolder, setting } from '../settings.ts';
import { type DenyRule, named, type RuleFile, textFile, tomlFile } from './rule.ts';

const TOKEN = /"""[\s\S]*?"""|'''[\s\S]*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#.*|\w+|\S/g;
const OPENS = ['(', '[', '{'];
const CLOSES = [')', ']', '}'];

/** The tokens of each keyword argument of the call whose bracket is at `start`. Undefined if it is never closed. */
function argumentsAt(tokens: string[], start: number): Map<string, string[]> | undefined {
  const all: string[][] = [[]];
  for (let at = start + 1, depth = 0; at < tokens.length; at++) {
    const token = tokens[at] as string;
    if (OPENS.includes(token)) depth++;
    else if (CLOSES.includes(token) && depth-- === 0)
      return new Map(
        all.map((each, index) =>
          each[1] === '=' ? [each[0] as string, each.slice(2)] : [index === 0 ? 'pattern' : `${index}`, each],
        ),
      );
    if (token === ',' && depth === 0) all.push([]);
    else all.at(-1)?.push(token);
  }
  return undefined;
}

/** A rules file is a Starlark program. It is not run, so only a rule that is written out can be taken over. */
function prefixRules(file: string, text: string): DenyRule[] {
  const tokens = (text.match(TOKEN) ?? []).filter((token) => !token.startsWith('#'));
  const rules: DenyRule[] = [];
  for (const [at, token] of tokens.entries()) {
    if (!token.endsWith('_rule') || tokens[at + 1] !== '(') continue;
    const given = argumentsAt(tokens, at + 1);
    if (!given) return [...rules, { file, problem: `a ${token} is not closed; mend it` }];
    // Without a decision, a rule allows.
    const decision = (given.get('decision') ?? given.get('1'))?.join('') || '"allow"';
    if (/^["'](?:allow|prompt)["']$/.test(decision)) continue;
    const pattern = given.get('pattern') ?? given.get('host') ?? [];
    const words = pattern.join('').replace(/(?<=["'\]]),(?=["'[])/g, ', ');
    const rule = `${token}(pattern=${words})`;
    const isWrittenOut = /^["']\w+["']$/.test(decision) && pattern.every((each) => /^["'[\],]/.test(each));
    if (!isWrittenOut) rules.push({ file, rule, problem: 'it is computed, and the file is not run' });
    else if (token === 'prefix_rule') rules.push(named(file, rule));
    else rules.push({ file, rule, problem: 'no hold can say this; hold the host with --host' });
  }
  return rules;
}

function pathRules(file: string, path: string): DenyRule[] {
  return path.startsWith(':')
    ? [{ file, rule: `${path} = "deny"`, problem: 'only Codex knows what that stands for; hold the path' }]
    : ['Read', 'Edit'].map((tool) => named(file, `${tool}(${path})`));
}

/** `**.NAME` is that host and all below it. */
function domainRules(file: string, domain: string): DenyRule[] {
  const hosts = domain.startsWith('**.') ? [domain.slice(3), domain.slice(1)] : [domain];
  return hosts.map((value) => ({ file, hold: { kind: 'host', value } }));
}

/** The paths and domains that the default permission profile denies. It overrides those that it extends. */
function profileRules(configs: RuleFile[]): DenyRule[] {
  const layers = configs.map(({ content }) => content);
  const profileIn = (settings: JsonObject, name: string): JsonObject => fieldsOf(fieldsOf(settings.permissions)[name]);
  const layersOf = (name: string): JsonObject[] => layers.map((settings) => profileIn(settings, name));
  const names: string[] = [];
  let name = setting(layers, 'default_permissions');
  while (typeof name === 'string' && !names.includes(name)) {
    names.unshift(name);
    name = setting(layersOf(name), 'extends');
  }
  const rules = new Map<string, DenyRule[]>();
  for (const each of names)
    for (const { file, content: settings } of configs) {
      const profile = profileIn(settings, each);
      for (const [path, access] of accessInCodex(fieldsOf(profile.filesystem)))
        rules.set(path, isDenial(access) ? pathRules(file, path) : []);
      for (const [domain, access] of Object.entries(fieldsOf(setting([profile], 'network.domains'))))
        rules.set(domain, isDenial(access) ? domainRules(file, domain) : []);
    }
  return [...rules.values()].flat();
}

export function codexRules(root: string, env: Env): DenyRule[] {
  const folders = [...new Set([hostFolder(env, 'CODEX_HOME', '.codex'), join(root, '.codex')])];
  const configs = folders.map((folder) => tomlFile(join(folder, 'config.toml')));
  const programs = folders.flatMap((folder) => filesIn(join(folder, 'rules'), /\.rules$/)).map(textFile);
  return [
    ...programs.flatMap(({ file, content, unread }) => [...unread, ...prefixRules(file, content)]),
    ...profileRules(configs),
    ...configs.flatMap(({ unread }) => unread),
  ];
}
