// Reads a hold's name as its author meant it. The command line, the tools and the holds file all come here.

import { join, relative, resolve } from 'node:path';
import type { HoldException, HoldSpec } from '../../model/hold.ts';
import { shellWord } from '../../platform/pure/quote.ts';
import { withDepth } from '../../platform/pure/rule-paths.ts';
import { asCommand, type GrammarTable } from '../grammar/table.ts';
import { findProgram } from '../match/program-files.ts';
import type { HoldOrigin, World } from '../types.ts';
import { quotedParts, undecorated, unwrapped, withoutRemark } from './decorations.ts';
import { type HostRule, readHostRules, type ShellRule } from './host-rules.ts';
import { withPlainPlaceholders } from './placeholders.ts';
import { actionsOf, linesOf } from './shell-rules.ts';
import { type HeldLine, HoldError } from './stored-hold.ts';

/** Where a name is read. */
export interface Setting {
  origin: HoldOrigin;
  world: World;
  grammars: GrammarTable;
}

/** One of the things that a name holds. */
export interface NamedSpec extends HoldSpec {
  /** Set for a host's pattern, whose `value` is only shown. */
  line?: HeldLine;
  /** Whether it adds other spellings to a host's pattern. */
  widens?: boolean;
}

const TOOL_NAME = /^(?:mcp__[\w*-]+|WebFetch|WebSearch)$/;

const SQL_OBJECT =
  '(?:table|database|schema|index|(?:materialized )?view|sequence|function|trigger|type|role|user|extension)';
const SQL_NAME = String.raw`(?!(?:the|an?|any|my|our|this|that)\b)[\w."\`*]+`;
const SQL = new RegExp(
  `^(?:${[
    `(?:drop|alter|create(?: or replace| unique)?) ${SQL_OBJECT}(?:;?$| )`,
    `truncate (?:table\\b|${SQL_NAME}(?:, ?${SQL_NAME})*(?: cascade| restart identity)*;?$)`,
    `delete from(?:$| ${SQL_NAME}(?:;|$| (?:where|using) ))`,
    `insert into ${SQL_NAME}`,
    `update ${SQL_NAME} set\\b`,
    String.raw`(?:grant|revoke) [\w, ]+ on .* (?:to|from) `,
    'begin;',
  ].join('|')})`,
  'i',
);
const REQUEST =
  /^(?:(GET|HEAD|POST|PUT|PATCH|DELETE)\s+)?(https?:\/\/\S+|(?<=\s)[\w-]+(?:[.:][\w-]+)+\/\S*)(?: HTTP\/[\d.]+)?$/i;
/** Redis's commands that are known without the name of a client. */
const REDIS = /^flush(?:all|db)(?: a?sync)?$/i;
const SCRIPT_ENDING = /\.(?:(?:ba|z)?sh|py|[cm]?[jt]s|rb|pl|php|lua)$/;

const command = (value: string): HoldSpec[] => [{ kind: 'command', value }];

/** A statement, and not a command line. In capitals one keyword is enough, as no program is named so. */
export function isSql(text: string): boolean {
  return SQL.test(text.replace(/\s+/g, ' ')) || /^(?:DROP|TRUNCATE|DELETE|ALTER|UPDATE)(?: [a-z_]+)?;?$/.test(text);
}

export function isProgram(name: string, { origin, world, grammars }: Setting): boolean {
  if (name.includes('/')) return world.stat(name.startsWith('/') ? name : join(origin.cwd, name))?.kind === 'file';
  const path = `${origin.root}/node_modules/.bin:${origin.root}/.venv/bin`;
  const found = findProgram(name, origin.cwd, origin.env.PATH, world) ?? findProgram(name, origin.cwd, path, world);
  return found !== undefined || grammars.find([name]) !== undefined;
}

export function startsWithProgram(text: string, setting: Setting): boolean {
  return isProgram(text.replace(/ .*/s, ''), setting);
}

export function isScript(path: string, world: World): boolean {
  const facts = world.stat(path);
  if (facts?.kind !== 'file') return false;
  return SCRIPT_ENDING.test(path) || (facts.mode & 0o111) !== 0 || !!world.readStart(path)?.startsWith('#!');
}

/** For a path whose first `/` stands for the project's root. */
const fromRoot = (path: string, { origin }: Setting): string => join(relative(origin.cwd, origin.root), path.slice(1));

/** Claude Code's paths: `//` is the file system's root, `/` the project's, and a bare name is at any depth. */
function rulePath(pattern: string, setting: Setting): string {
  if (pattern.startsWith('//')) return pattern.slice(1);
  const isFromRoot = pattern.startsWith('/') && !pattern.startsWith(`${setting.origin.root}/`);
  return isFromRoot ? fromRoot(pattern, setting) : withDepth(pattern);
}

function readShellRule(rule: ShellRule, setting: Setting): NamedSpec[] {
  const isFloating = 'glob' in rule && rule.glob.startsWith('*');
  const isCommand = (text: string): boolean => isSql(text) || (text.includes(' ') && startsWithProgram(text, setting));
  const actions = actionsOf(rule).flatMap((text) => (!isFloating || isCommand(text) ? readCommand(text, setting) : []));
  return [
    ...actions.map((spec) => ({ ...spec, widens: true })),
    ...linesOf(rule).map((line) => ({ kind: 'command' as const, value: line.text, line })),
  ];
}

function specsOf(rule: HostRule, setting: Setting): NamedSpec[] {
  if (rule.kind === 'shell') return readShellRule(rule.shell, setting);
  const { kind, value } = rule;
  if (kind === 'read') {
    const except = rule.except?.map((path) => ({ kind: 'path' as const, value: rulePath(path, setting) }));
    return [{ kind, value: rulePath(value, setting), ...(except?.length ? { except } : {}) }];
  }
  return [kind === 'edit' ? { kind: 'path', value: rulePath(value, setting) } : { kind, value }];
}

function readRule(text: string, setting: Setting): NamedSpec[] | undefined {
  const rules = readHostRules(text);
  if (rules.length === 0) return undefined;
  if (rules.every(({ allows }) => allows))
    throw new HoldError('the rule allows, so it is no hold; give a rule that denies, or the command to hold');
  return rules.flatMap((rule) => (rule.allows ? [] : specsOf(rule, setting)));
}

/** `a, b` is two holds when each is plainly a command. */
function listed(text: string, setting: Setting): string[] {
  const marked = quotedParts(text).map((part, at) =>
    at % 2 === 0 ? part.replace(/, (?:and |or |then )?|(?<=`) (?:and|or) (?=`)/g, '\0') : part,
  );
  const parts = marked.join('').split('\0').map(unwrapped);
  const isCommand = (part: string): boolean => /[ /]/.test(part) && startsWithProgram(part, setting);
  return parts.length > 1 && parts.every(isCommand) ? parts : [text];
}

/** A file of the project that is named without `./`: a script to run, or a path to hold. */
function readFileName(text: string, setting: Setting): HoldSpec[] | undefined {
  const { origin, world } = setting;
  const [first = ''] = /^[\w.][\w./-]*(?= |$)/.exec(text) ?? [];
  const path = join(origin.cwd, first);
  if (first === '' || first === '.' || !world.lstat(path)) return undefined;
  if (!first.includes('/') && isProgram(first, setting)) return undefined;
  if (isScript(path, world)) return first.includes('/') ? undefined : command(`./${text}`);
  return first === text && /[./]/.test(first) ? [{ kind: 'path', value: text }] : undefined;
}

/** Tells whether a word of the line is a file here, a keyword or column in SQL, or a branch or tag in a git command. */
function realNamesIn(line: string, { origin: { cwd, env }, world }: Setting): (word: string) => boolean {
  if (isSql(line)) return (word) => !/^(?:your_|(?:table|database|db)_name\b)/i.test(word);
  const query = ['for-each-ref', '--format=%(refname:short)', 'refs/heads', 'refs/tags'];
  let refs: Set<string> | undefined;
  return (word) => {
    refs ??= new Set(/\bgit /.test(line) ? world.git(query, cwd, env)?.match(/.+/g) : []);
    return word.split(':').some((name) => refs?.has(name)) || !!world.lstat(resolve(cwd, word));
  };
}

function readCommand(given: string, setting: Setting): NamedSpec[] {
  const asGiven = readRule(given, setting);
  if (asGiven) return asGiven;
  const bare = undecorated(given, (word) =>
    word.includes('/') ? isScript(resolve(setting.origin.cwd, word), setting.world) : isProgram(word, setting),
  );
  const rule = readRule(bare, setting);
  if (rule) return rule;
  if (TOOL_NAME.test(bare)) return [{ kind: 'tool', value: bare }];
  const text = withPlainPlaceholders(asCommand(unwrapped(withoutRemark(bare))), realNamesIn(bare, setting));
  const statement = text.replace(/(?: where)? (?:\.\.\.|\*);?$/i, '');
  if (isSql(statement))
    return command(/^(?:insert|create|alter)|\bin \(/i.test(bare) && bare.endsWith(')') ? bare : statement);
  if (REDIS.test(text) && !startsWithProgram(text, setting)) return command(`redis-cli ${text}`);
  const [, method, url] = REQUEST.exec(text) ?? [];
  const curl = method ? `curl -X ${method.toUpperCase()}` : 'curl';
  if (url) return command(`${curl} ${shellWord(url.replace(/\/:[a-z]\w*/gi, '/*'))}`);
  return listed(text, setting).flatMap((part) => readFileName(part, setting) ?? command(part));
}

/** A path that exists as it is written is never read as another. */
function readPath(kind: 'path' | 'read', given: string, setting: Setting): HoldSpec[] {
  const { origin, world } = setting;
  const exists = (path: string): boolean => !!world.lstat(path.startsWith('/') ? path : join(origin.cwd, path));
  if (exists(given)) return [{ kind, value: given }];
  const several = given.split(/, ?/);
  if (several.length > 1 && several.every((path) => path !== '' && exists(path)))
    return several.map((value) => ({ kind, value }));
  const bare = undecorated(given, () => false)
    .replace(/^\$(?:HOME|\{HOME\})(?=\/)/, '~')
    .replace(/(?<=\.\w+)(?::\d+){1,2}$/, '')
    .replace(/^@(?=.*[./])/, (at) => (exists(given.replace(/\/.*/s, '')) ? at : ''));
  const rule = readRule(bare, setting);
  if (rule) return rule;
  const path = withPlainPlaceholders(bare.replace(/ \([^()]*\)$/, ''), exists).replace(/\\(?=[\w.]|\*\*|\*\.)/g, '/');
  const [, top = ''] = /^\/([^/]+)/.exec(path) ?? [];
  // As in .gitignore, when the file system's root has no such name and the project's has.
  const isFromRoot = top !== '' && !exists(path) && exists(join(origin.root, exists(`/${top}`) ? path : top));
  return [{ kind, value: isFromRoot && !top.includes('*') ? fromRoot(path, setting) : path }];
}

/** The exceptions that a host's rules make, if all of them make the same. Otherwise one would weaken the others. */
export function exceptionsOfRules(specs: HoldSpec[]): HoldException[] {
  const isShared = ({ value }: HoldException): boolean =>
    specs.every(({ except }) => except?.some((each) => each.value === value));
  return specs[0]?.except?.filter(isShared) ?? [];
}

export function readName({ kind, value }: HoldSpec, setting: Setting): NamedSpec[] {
  if (kind === 'command') return readCommand(value, setting);
  if (kind === 'path' || kind === 'read') return readPath(kind, value, setting);
  const bare = undecorated(value, () => false);
  return readRule(bare, setting) ?? [{ kind, value: bare }];
}
