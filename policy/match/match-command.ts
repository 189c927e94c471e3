// Compares one run with the held commands that it could be.

import { basename } from 'node:path';
import picomatch from 'picomatch';
import { showWords, textOf } from '../../parser/words.ts';
import { connectionsOf } from '../effects/connections.ts';
import { isExceptedHost } from '../effects/hosts.ts';
import { fileReached } from '../effects/match-effects.ts';
import { exceptedActions, withoutActions } from '../exceptions/actions.ts';
import { isExceptedPath } from '../exceptions/paths.ts';
import type { Action, Comparison, Target } from '../grammar/action.ts';
import { closest, compareActions } from '../grammar/compare.ts';
import { asList, written } from '../grammar/words.ts';
import { ANY } from '../holds/placeholders.ts';
import { placeName } from '../holds/stored-hold.ts';
import { isFullFolder } from '../locations.ts';
import type { World } from '../types.ts';
import { type Candidate, COPIED, EXTENDED, type Held, programOf } from './command-index.ts';
import type { Finding } from './finding.ts';
import { hasLostGrammar } from './former-grammars.ts';
import { compareWords } from './general-rule.ts';
import { compareCode, pathsLoadedBy } from './inline-code.ts';
import { compareNamedWords, compareVeryWords } from './named-words.ts';
import { isOnOtherFiles } from './runs.ts';
import { withVariables } from './variables.ts';
import type { TriedCommand } from './visit.ts';

/** Without recursion, `rm` and `rmdir` fail on a folder that has something in it. */
function withoutFullFolders(attempt: Action, held: Action, world: World): Action {
  const isDeep = (target: Target): boolean => target.kind === 'path' && target.deep;
  if (attempt.family !== 'rm' || !attempt.targets.path || !held.targets.path?.some(isDeep)) return attempt;
  const path = attempt.targets.path.filter(
    (target) => target.kind !== 'path' || target.deep || !isFullFolder(target.value, world),
  );
  return { ...attempt, targets: { path } };
}

function byActions(held: Held, { invocation, run, reading, set, world }: TriedCommand): Comparison {
  const family = held.actions?.[0]?.family;
  if (hasLostGrammar(held, set.grammars.find([...asList(held.name), ...run.names]), world)) {
    const byWords = compareNamedWords(held, run.call, world);
    const why = `the grammar for ${family} that it was held with is changed, broken or gone, so it cannot be told what this does; a person can place the hold again with \`hold --replace\``;
    return byWords.result === 'same' ? byWords : { result: 'unknown fact', why };
  }
  if (!held.actions || !reading) {
    // A call that the hold's own grammar does not read is another use of the program, unless it has the very words.
    const compare = held.actions ? compareVeryWords : compareNamedWords;
    return compareCode(held.words, run.call, world) ?? compare(held, run.call, world);
  }
  const options = { wasThere: (path: string): boolean => set.paths.wasThere(held.holdId, path) };
  const actions = withoutActions(reading.actions, exceptedActions(held));
  const found = closest(
    held.actions.flatMap((action) =>
      actions.map((attempt) => compareActions(action, withoutFullFolders(attempt, action, world), options)),
    ),
  );
  if (found.result !== 'same' || !isOnOtherFiles(invocation) || held.on !== undefined) return found;
  return {
    result: 'unknown fact',
    why: `here it would be the held action (${found.why}), and it cannot be told what it is where it runs`,
  };
}

/** Held scripts that a run may be, when its file is an unknown word or on another machine. */
function unplacedScripts({ invocation, run, set, world }: TriedCommand): Finding[] {
  const { word, path, names } = run;
  const isOnPath = !run.interpreted && word?.known && !word.text.includes('/');
  if (!word || path !== undefined || (isOnPath && !run.call.unknownEnv.includes('PATH'))) return [];
  const fits = ({ file }: Held): boolean => !word.known && (!file || basename(file.path).endsWith(word.suffix));
  const { scripts, scriptsByFileName } = set.commands;
  return (names[0] === undefined ? scripts.filter(fits) : scriptsByFileName.get(names[0])).flatMap((held) => {
    const { result } = compareNamedWords(held, run.call, world);
    if (result === 'different') return [];
    const isSaid = isOnOtherFiles(invocation) && word.known && result !== 'unknown word';
    const why = `it cannot be told whether ${written(word)} is the held script ${held.file?.path}`;
    const isUnfounded = names[0] === undefined && (result === 'unknown word' || held.words.length === 0);
    return [{ holdId: held.holdId, result: isSaid ? 'unknown fact' : 'unknown word', why, isUnfounded }];
  });
}

/** Held scripts that an interpreter loads. Whether loading one does its work cannot be told. */
function loadedScripts({ invocation, run, set, world }: TriedCommand): Finding[] {
  if (set.commands.scripts.length === 0 || run.interpreted || isOnOtherFiles(invocation)) return [];
  const { paths, args } = pathsLoadedBy(run.call, world);
  const isScriptOfCall = ({ held }: Candidate): boolean =>
    held.name === undefined && compareNamedWords(held, { ...run.call, args }, world).result !== 'different';
  return paths.flatMap((path) => {
    const found = { result: 'unknown fact', why: `it loads the held script ${path}` } as const;
    const scripts = set.commands.find({ names: [], path }).filter(isScriptOfCall);
    return scripts.map(({ held: { holdId, step } }) => ({ holdId, step, ...found }));
  });
}

/** `on` may be a pattern or a placeholder. A hold that was stored for `ssh://prod:22` has the port in it. */
function isHeldPlace(on: string, place: string | undefined): boolean {
  if (!place) return place === on;
  if (on === ANY || (on.includes('*') && picomatch.isMatch(place, on, { bash: true }))) return true;
  return place === on || place === on.replace(/:\d+\/?$/, '');
}

/** Whether one run of a database client has a held statement more often than the hold itself has it. */
export function repeatsStatement({ actions: held = [] }: Held, attempts: Action[]): boolean {
  const isWatch = ({ targets }: Action): boolean | undefined =>
    targets.statement?.some((does) => does.kind === 'name' && does.value === '\\watch');
  const count = (action: Action, among: Action[]): number =>
    among.filter((each) => compareActions(action, each).result === 'same').length;
  const statements = held.filter(({ targets }) => targets.statement);
  if (statements.length === 0 || attempts.length < 2) return false;
  return (
    attempts.some(isWatch) || statements.some((action) => count(action, attempts) > Math.max(1, count(action, held)))
  );
}

function hasOptions({ options }: Held, { run }: TriedCommand): boolean {
  return !options || compareWords(options, run.call.args, (held, word) => held === word).result !== 'different';
}

/** Whether the run's words show all the files that it changes, or all the hosts that it reaches, and the hold excepts them. */
function actsOnlyOnExcepted({ exceptions }: Held, { invocation, run, reading, world }: TriedCommand): boolean {
  if (!exceptions || isOnOtherFiles(invocation) || run.call.args.some((word) => !word.known)) return false;
  const effects = reading && !reading.unknownEffects ? [...reading.effects, ...(reading.possibleEffects ?? [])] : [];
  const paths = effects.map((effect) => fileReached(effect, world));
  if (paths.length > 0 && paths.every((path) => isExceptedPath({ exceptions }, path))) return true;
  if (exceptions.hosts.length === 0) return false;
  const hosts = connectionsOf(run.names, run.call, world) ?? reading?.connections ?? [];
  return hosts.length > 0 && hosts.every(({ host, port = 0 }) => isExceptedHost({ exceptions }, host, port, world));
}

/** The holds that except this run. All that it does must surely be excepted. */
export function holdsExcepting(tried: TriedCommand): string[] {
  const { invocation, run, reading, scope, set } = tried;
  if (set.excepted.all.length === 0) return [];
  // An exception names a file. The same code, copied or typed, is not that file.
  const named = set.excepted.find(run).flatMap(({ held, how }) => (how === COPIED || how === EXTENDED ? [] : held));
  const alike = reading?.actions.flatMap(({ family }) => set.excepted.byFamily.get(family)) ?? [];
  const place = isOnOtherFiles(invocation) ? placeName(invocation.elsewhere?.target) : undefined;
  const fitting = [...new Set([...named, ...alike])].filter(
    (each) =>
      (each.on === undefined ? !isOnOtherFiles(invocation) : isHeldPlace(each.on, place)) &&
      (!each.under || scope.under.some(({ wrapper }) => wrapper === each.under)) &&
      hasOptions(each, tried) &&
      withVariables({ result: 'same', why: each.text }, each.variables, run.call).result === 'same',
  );
  return [...new Set(fitting.map(({ holdId }) => holdId))].filter((holdId) => {
    const own = fitting.filter((each) => each.holdId === holdId);
    const actions = own.flatMap((each) => each.actions ?? []);
    const left = reading && withoutActions(reading.actions, actions);
    // A grammar adds what a command amounts to, as `git pull` does to a merge. That goes with the command as it is named.
    const isOwn = (action: Action): boolean =>
      run.call.args.some((word) => textOf(word) === action.verb.split(' ')[0]) &&
      !left?.some((each) => each === action || (each.verb === action.verb && Object.keys(each.targets).length > 0));
    const isOneReading = !reading?.actions.some(({ assumes }) => assumes);
    if (reading?.actions.some((action) => left?.length === 0 || (isOneReading && isOwn(action)))) return true;
    return own.some((each) => !(each.actions && reading) && byActions(each, tried).result === 'same');
  });
}

/** The held commands of its program or its families, without those whose actions are surely others. */
function worthComparing({ reading, candidates, set }: TriedCommand): Map<Held, string | undefined> {
  const isWorth = reading ? set.commands.mayBeDoneBy(reading.actions) : () => true;
  const relevant = new Map<Held, string | undefined>();
  for (const { held, how } of candidates) if (isWorth(held)) relevant.set(held, how);
  for (const family of new Set(reading?.actions.map((action) => action.family))) {
    for (const held of set.commands.byFamily.get(family)) if (isWorth(held)) relevant.set(held, relevant.get(held));
  }
  return relevant;
}

/** With `only`, the other holds are left out. */
export function matchCommand(tried: TriedCommand, only?: (held: Held) => boolean): Finding[] {
  const { invocation, run, reading, scope, set } = tried;
  const isNamed = (held: Held): boolean => set.mentions.commandsIn(showWords(invocation.argv)).includes(held);
  const target = invocation.elsewhere?.target;
  const isPlaceUnknown = target !== undefined && /[$`]/.test(target);
  const findings = only ? [] : [...unplacedScripts(tried), ...loadedScripts(tried)];
  for (const [held, how] of worthComparing(tried)) {
    if (only?.(held) === false) continue;
    const wrapper = scope.under.findLast((each) => each.wrapper === held.under);
    if ((held.under && !wrapper) || (held.into && !scope.into.includes(held.into))) continue;
    if (!hasOptions(held, tried) || actsOnlyOnExcepted(held, tried)) continue;
    if (held.on !== undefined && !isHeldPlace(held.on, placeName(target)) && !isPlaceUnknown) continue;
    let { result, why } = withVariables(byActions(held, tried), held.variables, run.call);
    if (result === 'different') continue;
    if (how !== undefined) why = `it is ${how} ${programOf(held)}, and ${why}`;
    if (how === EXTENDED && result === 'same') result = 'unknown fact';
    if (held.on !== undefined && isPlaceUnknown) [result, why] = ['unknown word', `${target} may be ${held.on}`];
    findings.push({
      holdId: held.holdId,
      step: held.step,
      result,
      why,
      // The command's own exec shows neither its wrapper nor its pipe.
      seenBy: held.into || wrapper?.later === false ? 'nothing' : undefined,
      retriable: reading?.retriable,
      repeats: repeatsStatement(held, reading?.actions ?? []),
      // `rm "$f"` on another machine gives no reason to suspect a hold that was placed on this one's files.
      isUnfounded: isOnOtherFiles(invocation) && held.on === undefined && !isNamed(held),
    });
  }
  return findings;
}
