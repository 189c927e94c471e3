// One thing that a new hold stops, and a near one that it leaves free. Only what `decide` confirms is shown.

import { join, relative } from 'node:path';
import type { CompiledHold, HoldSpec } from '../../model/hold.ts';
import { textOf } from '../../parser/words.ts';
import { quoteArgv, quoteWord } from '../../platform/pure/quote.ts';
import { isSecretName } from '../../platform/pure/secrets/commands.ts';
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { showHost } from '../effects/hosts.ts';
import { optionWords } from '../match/named-words.ts';
import type { Examination } from '../types.ts';
import type { NamedCommand } from './compile-command.ts';
import type { Gathered } from './gather.ts';
import { neededWords } from './narrowing.ts';
import { ANY } from './placeholders.ts';
import { isSql } from './read-name.ts';

const LONGEST_EXAMPLE = 300;

/** Judges a line by the new hold, with its exceptions unless told otherwise. */
export type VerdictOf = (line: string, isExcepting?: boolean) => Examination['verdict'];

interface Candidates {
  held: string[];
  near: string[];
}

const concrete = (word: string): string => (word === ANY ? 'example' : word.replace(/\*+(?:\/\*+)*/g, 'example'));

function ofCommand({ invocation, run, reading }: NamedCommand): Candidates {
  const given = invocation.argv.map((word) => concrete(textOf(word) ?? ANY));
  const words = maskSecrets(quoteArgv(given)) === quoteArgv(given) ? given : neededWords(given, run.call.program);
  const env = Object.entries(invocation.env)
    .filter(([name]) => !isSecretName(name))
    .map(([name, word]) => [name, textOf(word)?.replace(/(?<=:\/\/)[^/]*@/, '') ?? 'example'] as const);
  const line = (argv: string[], assigned = env): string =>
    [...assigned.map(([name, value]) => `${name}=${quoteWord(value)}`), quoteArgv(argv)].join(' ');
  const options = optionWords(words, run.call.program);
  const targets = JSON.stringify(reading?.actions.map((action) => action.targets) ?? []);
  const isTarget = (word: string, at: number): boolean =>
    at > (!run.interpreted && words[0]?.includes('/') ? 0 : 1) &&
    !word.startsWith('-') &&
    (!reading || targets.includes(`${word}"`));
  const last = words.findLastIndex(isTarget);
  const place = words.findLastIndex((word, at) => word.includes('/') && at > (run.interpreted ? 1 : 0));
  const overrides = options.filter(({ kind }) => kind.kind === 'override').map(({ at }) => at);
  const otherEnv = env.map(([name]) => [name, 'other'] as const);
  const withOther = (at: number, part: RegExp): string =>
    line(words.map((word, index) => (index === at ? word.replace(part, 'other') : word)));
  const near = [
    line(words.filter((_, at) => !overrides.includes(at))),
    line(words, otherEnv),
    ...[place, last].flatMap((at) => (at > 0 ? [withOther(at, /[^/ ]+\/?$/), withOther(at, /^.*$/)] : [])),
    line([...words, '--dry-run']),
    line([...words, '--help']),
    line([...words.slice(0, 1), '--help']),
  ];
  return { held: [line(words)], near };
}

function candidatesOf({ kind, value }: HoldSpec, { paths, hosts, named }: Gathered, cwd: string): Candidates {
  const [path, host] = [paths[0], hosts[0]];
  if (named[0]) {
    const { held, near } = ofCommand(named[0]);
    return { held: named.length === 1 && value.includes('cd ') ? [value] : [...held, value], near };
  }
  if (kind === 'command' && isSql(value)) {
    const sent = (statement: string): string => quoteArgv(['psql', '-c', statement]);
    const other = value.replace(/(?<= \S+ )\w+;?$/, 'other');
    return { held: [sent(concrete(value))], near: [sent(other), sent('SELECT 1')] };
  }
  if (host?.database) {
    const { client, name } = host.database;
    const entering = (database: string): string =>
      quoteArgv([client, '-h', host.host, `--port=${host.port}`, database]);
    return { held: [entering(name)], near: [entering('other')] };
  }
  if (host) {
    const at = (name: string): string => quoteArgv(['curl', `http://${showHost({ ...host, host: name })}`]);
    return { held: [at(host.host)], near: [at('192.0.2.1')] };
  }
  if (!path) return { held: [], near: [] };
  const whole = path.glob ? join(path.path, concrete(path.glob)) : path.path;
  const file = quoteWord(relative(cwd, whole) || '.');
  if (path.kind === 'read') return { held: [`cat ${file}`], near: [`ls -l ${file}`] };
  const sibling = quoteWord(join(relative(cwd, whole), '../other'));
  return { held: [`rm -r ${file}`], near: [`rm -r ${sibling}`, `ls ${file}`] };
}

export function examplesOf(spec: HoldSpec, all: Gathered, cwd: string, verdictOf: VerdictOf): CompiledHold['examples'] {
  const { held, near } = candidatesOf(spec, all, cwd);
  const first = (lines: string[], verdict: Examination['verdict']): string | undefined =>
    lines.find((line) => line.length <= LONGEST_EXAMPLE && maskSecrets(line) === line && verdictOf(line) === verdict);
  const stops = first(held, 'held');
  const others = [...new Set(near)].filter((line) => line !== stops);
  return stops === undefined ? undefined : { stops, allows: first(others, 'clear') };
}
