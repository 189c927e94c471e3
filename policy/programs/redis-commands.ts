// What Redis's commands do, whether they are redis-cli's words or a library's bytes.
import type { Word } from '../../parser/types.ts';
import type { Action, Target } from '../grammar/action.ts';
import { withTargets } from '../grammar/engine.ts';
import { EVERY, nameTarget } from '../grammar/targets.ts';
import { addWords } from '../grammar/undescribed.ts';

export const FAMILY = 'redis-cli';

/** An action, apart from the server that it is done on. */
interface Operation {
  verb: string;
  roles?: Record<string, Target | Target[] | undefined>;
  /** The words that narrow it, such as the setting of `config set`. */
  words?: Word[];
  unknownVerb?: string;
  assumes?: string;
}

const DELETES = /^(?:del|unlink|getdel)$/;
const HAS_SUBCOMMANDS = /^(?:acl|client|cluster|config|debug|function|module|script|slowlog|xgroup)$/;
const RUNS_SCRIPT = /^(?:eval|evalsha|fcall)$/;
/** Which of its words are keys that a command takes away, or replaces by another key. */
const TAKES_AWAY = new Map([
  ['rename', 2],
  ['renamenx', 1],
  ['move', 1],
  ['delex', 1],
  ['delifeq', 1],
]);
/** The unit of each way to give an expiry, in milliseconds. Those that end in `at` count from 1970. */
const EXPIRIES = new Map(
  Object.entries({ expire: 1000, pexpire: 1, expireat: 1000, pexpireat: 1, ex: 1000, px: 1, exat: 1000, pxat: 1 }),
);
/** A key that expires within this many milliseconds is as good as deleted. */
const AT_ONCE = 1000;
const STRINGS = /'((?:\\.|[^'\\\n])*)'(\s*\.\.)?|"((?:\\.|[^"\\\n])*)"(\s*\.\.)?|\[\[(.{0,200}?)\]\]|--[^\n]*/g;

/** How many of a command's words, with its name, say what it does. The others are values. */
export function wordsThatMatter(verb: string): number {
  if (DELETES.test(verb) || RUNS_SCRIPT.test(verb) || /^(?:script|function|migrate)$/.test(verb)) return Infinity;
  if (verb === 'getex') return 4;
  return HAS_SUBCOMMANDS.test(verb) || TAKES_AWAY.has(verb) || EXPIRIES.has(verb) || verb === 'swapdb' ? 3 : 2;
}

const lowered = (word: Word | undefined): string | undefined => (word?.known ? word.text.toLowerCase() : undefined);

const keyOf = (word: Word): Target => nameTarget(word);

function isAtOnce(unit: string | undefined, time: Word | undefined): boolean {
  const scale = unit === undefined ? undefined : EXPIRIES.get(unit);
  if (scale === undefined || !time?.known) return false;
  return Number(time.text) * scale - (unit?.endsWith('at') ? Date.now() : 0) <= AT_ONCE;
}

function keysLostBy(verb: string, words: Word[]): Word[] {
  if (verb === 'migrate')
    return words.some((word) => lowered(word) === 'copy') ? [] : [...words.slice(2, 3), ...words.slice(6)];
  const expires = verb === 'getex' ? isAtOnce(lowered(words[1]), words[2]) : isAtOnce(verb, words[1]);
  return words.slice(0, expires ? 1 : (TAKES_AWAY.get(verb) ?? 0));
}

/** A script may run any command that it quotes, on any key that it quotes or is given. */
function operationsOfScript(script: Word | undefined, given: Word[]): Operation[] {
  if (!script?.known || /call\s*\(\s*(?:'\w*'|"\w*")\s*\.\./.test(script.text))
    return [{ verb: '', unknownVerb: 'its script' }];
  const quoted = [...script.text.matchAll(STRINGS)].flatMap(([, single, joins, double, joinsToo, long]): Word[] => {
    const text = single ?? double ?? long;
    if (!text) return [];
    const start: Word = { known: false, source: `${text}…`, prefix: text, suffix: '', splits: false };
    return [joins || joinsToo ? start : { known: true, text }];
  });
  const isToldCommands = /call\s*\(\s*[^\s'"]/.test(script.text);
  const verbs = new Set([...quoted, ...(isToldCommands ? given : [])].map(lowered));
  const searches = verbs.has('keys') || verbs.has('scan');
  const key = [...given, ...quoted].map((word): Target => {
    const isPattern = searches && word.known && /[*?[]/.test(word.text);
    return isPattern ? { kind: 'name', value: word.text, glob: true } : keyOf(word);
  });
  const assumes = 'its script does what its words suggest';
  return [...verbs].flatMap((verb): Operation[] => {
    if (verb === undefined || !/^[a-z][a-z._]{1,30}$/.test(verb)) return [];
    if (verb === 'flushall' || verb === 'flushdb')
      return flushing(verb).map((operation) => ({ ...operation, assumes }));
    const roles = { key, ...(verbs.has('select') && { database: EVERY }) };
    const names = DELETES.test(verb) ? ['del'] : TAKES_AWAY.has(verb) ? [verb, 'del'] : [verb];
    return names.map((name) => ({ verb: name, roles, assumes }));
  });
}

/** Both lose every key of a database, and a hold on either is about that. */
function flushing(verb: 'flushall' | 'flushdb'): Operation[] {
  const roles = verb === 'flushall' ? { database: EVERY } : {};
  return [
    { verb: 'flush', roles },
    { verb: 'del', roles: { ...roles, key: EVERY } },
  ];
}

/** What an attempt does besides what its name says. */
function sideEffects(verb: string, words: Word[]): Operation[] {
  const [first, ...rest] = words;
  if (verb === 'eval') return first ? operationsOfScript(first, rest.slice(1)) : [];
  if (verb === 'evalsha') return first ? operationsOfScript(undefined, []) : [];
  if (verb === 'script load' || verb === 'function load') return operationsOfScript(words.at(-1), []);
  if (verb === 'function restore') return operationsOfScript(undefined, []);
  if (verb === 'fcall') {
    const key = rest.slice(1, 1 + Number(lowered(rest[0]))).map(keyOf);
    return key.length > 0 ? [{ verb: 'del', roles: { key }, assumes: 'its function deletes that key' }] : [];
  }
  if (verb === 'swapdb') return [{ verb: 'del', roles: { database: words.map(keyOf), key: EVERY } }];
  if ((verb === 'replicaof' || verb === 'slaveof') && lowered(first) !== 'no')
    return flushing('flushall').map((operation) => ({
      ...operation,
      assumes: "its new master's data replaces its own",
    }));
  const key = keysLostBy(verb, words).map(keyOf);
  return key.length > 0 ? [{ verb: 'del', roles: { key } }] : [];
}

export function operationsOf([command, ...words]: Word[], isHold: boolean): Operation[] {
  if (!command?.known) return [{ verb: '', ...(command && { unknownVerb: command.source }) }];
  const name = command.text.toLowerCase();
  if (DELETES.test(name)) return [{ verb: 'del', roles: { key: words.map(keyOf) } }];
  if (name === 'flushall' && isHold) return [{ verb: 'flush', roles: { database: undefined } }];
  if (name === 'flushall' || name === 'flushdb') return flushing(name).slice(0, isHold ? 1 : 2);
  const [first] = words;
  const isGroup = HAS_SUBCOMMANDS.test(name) && first !== undefined;
  if (isGroup && !first.known) return [{ verb: name, unknownVerb: first.source }];
  const own: Operation = isGroup
    ? { verb: `${name} ${lowered(first)}`, words: words.slice(1, 2) }
    : { verb: name, roles: { key: first && keyOf(first) } };
  return isHold ? [own] : [own, ...sideEffects(own.verb, words)];
}

/** The operation as an action, on the server that the roles of `on` name. */
export function actionOf({ roles = {}, words = [], ...rest }: Operation, on: Action): Action {
  const action = withTargets({ ...on, ...rest }, roles);
  addWords(action, words);
  return action;
}
