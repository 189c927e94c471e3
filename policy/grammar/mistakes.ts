// What the schema cannot see: parts of a grammar that would silently never apply.
import type { Miss } from './examples.ts';
import type { GrammarData, Role, Rule } from './schema.ts';
import { asList } from './words.ts';

type Path = Miss['path'];
const OPTION = /^--?[^\s|=,]+(?:\|--?[^\s|=,]+)*(?:=[?2~*]?)?$/;

function items(rule: Rule): string[] {
  return asList(rule.options).flatMap((spec) => spec.split(/\s+/).filter(Boolean));
}

function* unlisted(
  uses: string | string[] | boolean | undefined,
  path: Path,
  listed: string[],
  needsValue = false,
): Generator<Miss> {
  for (const term of typeof uses === 'boolean' ? [] : asList(uses).flatMap((use) => use.split(' '))) {
    const name = term.replace(/^!|=.*$/g, '');
    const item = listed.findLast((each) => each.split(/[|=]/)[0] === name);
    if (!item) yield { path, problem: `${name} is not the first spelling of an option; list it under "options"` };
    else if (needsValue && !item.includes('=')) {
      yield { path, problem: `${name} takes no value; write "${item}=" under "options"` };
    }
  }
}

function* roleMistakes(role: Role, path: Path, listed: string[]): Generator<Miss> {
  yield* unlisted(role.option, [...path, 'option'], listed, true);
  yield* unlisted(role.every, [...path, 'every'], listed);
  yield* unlisted(role.deep, [...path, 'deep'], listed);
  if (!(role.operand ?? role.operandsFrom ?? role.option ?? role.env ?? role.every)) {
    yield { path, problem: 'nothing gives it a value; add "operand", "operandsFrom", "option" or "env"' };
  }
  if (role.effect && role.as !== 'path' && role.as !== 'entry') {
    yield { path: [...path, 'effect'], problem: 'only a path has an effect; add "as": "path"' };
  }
}

function* ruleMistakes(rule: Rule, path: Path, listed: string[]): Generator<Miss> {
  for (const item of items(rule).filter((each) => !OPTION.test(each))) {
    yield { path: [...path, 'options'], problem: `"${item}" is no option; write it like --force|-f or --env|-e=` };
  }
  yield* unlisted(rule.inert, [...path, 'inert'], listed);
  for (const [name, uses] of Object.entries(rule.qualifiers ?? {}))
    yield* unlisted(uses, [...path, 'qualifiers', name], listed);
  for (const [name, role] of Object.entries(rule.targets ?? {}))
    yield* roleMistakes(role, [...path, 'targets', name], listed);
}

function* mistakes(data: GrammarData): Generator<Miss> {
  yield* ruleMistakes(data, [], items(data));
  yield* unlisted(data.chdir, ['chdir'], items(data), true);
  const commands = Object.entries(data.commands ?? {});
  const verbOf = (key: string): string => `${key.split('|')[0]?.trim()} `;
  for (const [key, rule] of commands) {
    const inherited = commands.filter(([other]) => verbOf(key).startsWith(verbOf(other))).map(([, each]) => each);
    yield* ruleMistakes(rule, ['commands', key], [data, ...inherited].flatMap(items));
  }
}

export function firstMistake(data: GrammarData): Miss | undefined {
  const [first] = mistakes(data);
  return first;
}
