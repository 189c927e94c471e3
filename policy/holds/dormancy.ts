// Whether anything here could match a hold. A dormant hold is matched like any other: this decides what is said of it.

import { basename, dirname, join } from 'node:path';
import type { Dormancy } from '../../model/hold.ts';
import { textOf } from '../../parser/words.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import { shellLine } from '../../platform/pure/quote.ts';
import type { Action } from '../grammar/action.ts';
import { endsInPhrase } from '../grammar/table.ts';
import { written } from '../grammar/words.ts';
import { sharedGitFolder } from '../match/command-index.ts';
import { isOnOtherFiles } from '../match/runs.ts';
import type { NamedCommand } from './compile-command.ts';
import { isProgram, type Setting } from './read-name.ts';
import type { HeldPath } from './stored-hold.ts';
import { makeTargets, namesakes } from './suggestions.ts';

export type Lack = Pick<Dormancy, 'why' | 'awaits'>;
/** Whether the hold stops a line. */
export type Stops = (line: string) => boolean;

const ONLY_IN_PROSE =
  /^(?:the|an|my|our|your|their|this|that|these|those|please|until|unless|without|anything|something|never|don'?t)$/i;
/** Some programs take these too, so they count only between other words, in a name without options. */
const MOSTLY_IN_PROSE = /^(?:a|to|into|from|on|in|of|for|with|and|or|any|not|is|are|before|after|while|if)$/i;

export const AS_PROSE: Lack = { why: 'it reads as prose, not as a command', awaits: [] };

/** Where the words stop being a command, or -1. */
function proseAt(words: readonly string[]): number {
  const hasOptions = words.some((word) => /^-./.test(word));
  return words.findIndex((word, at) => {
    if (words[at - 1]?.startsWith('-')) return false;
    return ONLY_IN_PROSE.test(word) || (!hasOptions && at < words.length - 1 && MOSTLY_IN_PROSE.test(word));
  });
}

/** For text that may not be valid shell. */
export function readsAsProse(text: string): boolean {
  const words = text.split(/\s+/);
  return !/[|&;$<>"]| '/.test(text) && words.length > 1 && (proseAt(words) >= 0 || /^do not /i.test(text));
}

function namesIn({ targets }: Action, role: string): string[] {
  return (targets[role] ?? []).flatMap((target) => (target.kind === 'name' && !target.glob ? target.value : []));
}

/** Where a program of this name would be. */
function onPath(name: string, { origin }: Setting): Lack['awaits'] {
  const folders = [...(origin.env.PATH?.split(':') ?? []), join(origin.root, 'node_modules/.bin')];
  const possible = /^[\w.+-]+$/.test(name) ? folders.filter((folder) => folder.startsWith('/')) : [];
  return possible.map((folder) => ({ path: join(folder, name) }));
}

function lackOfProgram({ run, invocation, reading }: NamedCommand, setting: Setting): Lack | undefined {
  const { world } = setting;
  const name = textOf(run.word);
  if (name === undefined || reading || (invocation.inProcess && !run.interpreted)) return undefined;
  if (run.path !== undefined) {
    if (world.stat(run.path) || isProgram(basename(name), setting)) return undefined;
    return { why: `there is no file ${name}`, awaits: [{ path: run.path }] };
  }
  if (run.interpreted || isProgram(name, setting)) return undefined;
  return { why: `there is no program called ${name} here`, awaits: onPath(name, setting) };
}

/** git keeps a file for each of its commands in a folder near its own. */
function isNoGitCommand(verb: string, git: string | undefined, setting: Setting): boolean {
  const { world } = setting;
  const file = git && world.realPath(git);
  if (!file) return false;
  const prefix = join(file, '../..');
  const own = ['lib', 'libexec'].map((name) => join(prefix, name, 'git-core')).find((folder) => world.stat(folder));
  return own !== undefined && !world.stat(join(own, `git-${verb}`)) && !isProgram(`git-${verb}`, setting);
}

/** What the action names that the project lacks. Null if the project has it; undefined if nothing was looked for. */
function lackOfSubject({ run, reading }: NamedCommand, setting: Setting): Lack | null | undefined {
  const { origin, world } = setting;
  const [action] = reading?.actions ?? [];
  const cwd = run.call.cwd ?? origin.cwd;
  if (!reading || !action) return undefined;
  if (reading.delegations.length > 0 || reading.effects.some(({ path }) => world.lstat(path))) return null;
  const [script] = action.verb === 'run' && !action.targets.folder ? namesIn(action, 'script') : [];
  if (script !== undefined && script !== 'start') {
    const awaits = [cwd, origin.root].map((at) => ({ path: join(at, 'package.json'), has: JSON.stringify(script) }));
    return { why: `there is no package script ${script}`, awaits };
  }
  const goals = action.family === 'make' && !action.targets.makefile ? namesIn(action, 'goal') : [];
  if (goals.length > 0) {
    const { path, names, isOpenEnded } = makeTargets(cwd, world);
    if (goals.some((goal) => names.includes(goal))) return null;
    const awaits = goals.map((goal) => ({ path, has: `${goal}:` }));
    return isOpenEnded ? undefined : { why: `there is no make target ${goals.join(' ')}`, awaits };
  }
  const [verb = ''] = action.verb.split(' ');
  if (run.call.program === 'git' && verb === textOf(run.call.args[0]) && isNoGitCommand(verb, run.path, setting))
    return { why: `git has no command ${verb}`, awaits: onPath(`git-${verb}`, setting) };
  // A remote that git knows is stored as its URL or folder, and any other by its name.
  const [remote] = action.family === 'git' && action.verb === 'push' ? namesIn(action, 'remote') : [];
  if (remote !== undefined && (remote.startsWith('/') ? !world.stat(remote) : !remote.includes('/'))) {
    const config = join(sharedGitFolder(origin.root, world) ?? join(origin.root, '.git'), 'config');
    const name = remote.replace(`${origin.root}/`, '');
    const awaited = remote.startsWith('/') ? { path: remote } : { path: config, has: `[remote "${remote}"]` };
    return { why: `there is no remote ${name}`, awaits: [awaited] };
  }
  const removed = reading.effects.filter(({ kind }) => kind === 'delete');
  const lacks = removed.map(({ path }) => lackOfPath({ kind: 'change', path }, setting));
  return lacks.every(Boolean) ? lacks[0] : undefined;
}

export function lackOfCommand(named: NamedCommand, setting: Setting, stops: Stops): Lack | undefined {
  if (isOnOtherFiles(named.invocation)) return undefined;
  const program = named.isProvided && !named.run.interpreted ? undefined : lackOfProgram(named, setting);
  const subject = lackOfSubject(named, setting);
  const words = named.invocation.argv.map(written);
  const prose = endsInPhrase(words) ? -1 : proseAt(words);
  // A name that starts with a command that the hold stops is not dormant for the prose that follows.
  if (prose < 0 || subject === null || (!program && stops(shellLine(words.slice(0, prose)))))
    return program ?? subject ?? undefined;
  return { ...AS_PROSE, awaits: program?.awaits ?? subject?.awaits ?? [] };
}

/** A path that is not there yet is held from being made, unless the project has its name elsewhere. */
export function lackOfPath(held: HeldPath, setting: Setting): Lack | undefined {
  const { origin, world } = setting;
  if (world.lstat(held.path)) return undefined;
  if (isWithin(held.path, origin.cwd) && !world.lstat(origin.cwd))
    return { why: `there is no folder ${origin.cwd}`, awaits: [{ path: origin.cwd }] };
  const awaits = [{ path: held.path }];
  const isInside = isWithin(held.path, origin.root);
  const name = isInside ? held.path.slice(origin.root.length + 1) : held.path;
  if (isInside && name.includes(' ') && !/\.\w+$/.test(name))
    return { why: 'it reads as prose, not as a path', awaits };
  // A path from another machine's clone has a folder that is missing here.
  if (!isInside && world.lstat(dirname(held.path))) return undefined;
  const [elsewhere] = namesakes(isInside ? name : name.split('/').slice(-2).join('/'), setting);
  return elsewhere === undefined ? undefined : { why: `there is no ${name}, but there is ${elsewhere}`, awaits };
}
