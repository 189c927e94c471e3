// Whether an attempt is the held action. One certain difference clears it, and doubt counts only in what the hold names.

import picomatch from 'picomatch';
import { isWithin } from '../../platform/pure/paths.ts';
import type { Action, Comparison, Target } from './action.ts';
import { containerOf } from './containers.ts';
import { hasOption } from './pointed-options.ts';

export interface CompareOptions {
  /** Asked about a path strictly below a held folder. False says that it came after the hold, which leaves it free. */
  wasThere?: (path: string) => boolean;
}

type Result = Comparison['result'];
type Plain = Extract<Target, { value: string }>;
type Unknown = Extract<Target, { kind: 'unknown word' }>;

/** Of several candidates, the closest counts. */
const CLOSENESS: Result[] = ['same', 'unknown fact', 'unknown word', 'different'];
/** Of several requirements, the one that is least met counts. */
const DISTANCE: Result[] = ['different', 'unknown word', 'unknown fact', 'same'];

function first(order: Result[], comparisons: Comparison[]): Comparison | undefined {
  for (const result of order) {
    const found = comparisons.find((comparison) => comparison.result === result);
    if (found) return found;
  }
  return undefined;
}

export function closest(comparisons: Comparison[]): Comparison {
  return first(CLOSENESS, comparisons) ?? { result: 'different', why: 'it does nothing of the kind' };
}

function isBelow(path: string, folder: string): boolean {
  return path !== folder && isWithin(path, folder);
}

export function describeTarget(target: Target): string {
  if (target.kind === 'every') return '(all)';
  if (target.kind === 'unknown word') return target.source;
  return target.kind === 'unknown fact' ? '(unknown)' : target.value;
}

const fixedStart = (pattern: string): string => pattern.replace(/[*?[].*/s, '');

/** Whether a pattern covers the other target, a folder above it, or something below it. */
function fits(pattern: Plain, { value, deep, glob }: Plain): boolean {
  const start = fixedStart(pattern.value);
  if (deep && isBelow(`${start}*`, value)) return true;
  const patterns = pattern.deep ? [pattern.value, `${pattern.value}/**`] : [pattern.value];
  // Another pattern stands for its shortest match. In a name, `*` also stands for slashes.
  const options = { dot: true, noext: true, nonegate: true, bash: pattern.kind === 'name' };
  return picomatch.isMatch(glob ? value.replaceAll('*', '') : value, patterns, options);
}

function overlaps(held: Plain, attempt: Plain, options: CompareOptions): boolean {
  if (held.kind !== attempt.kind) return false;
  if (held.value === attempt.value) return true;
  if ((held.glob && fits(held, attempt)) || (attempt.glob && fits(attempt, held))) return true;
  if (attempt.deep && isBelow(held.value, attempt.value)) return true;
  if (!held.deep || !isBelow(attempt.value, held.value)) return false;
  return held.kind === 'name' || (options.wasThere?.(attempt.value) ?? true);
}

function mayBe(held: Plain, { prefix, suffix }: Unknown): boolean {
  if (held.glob) {
    const start = fixedStart(held.value);
    return start.startsWith(prefix) || prefix.startsWith(start);
  }
  if (held.deep && (held.value.startsWith(prefix) || isBelow(prefix, held.value))) return true;
  if (!held.value.startsWith(prefix)) return false;
  // An unknown path may name a folder above the held one.
  return held.value.endsWith(suffix) || (held.kind === 'path' && held.value.includes(`${suffix}/`));
}

function compareTargets(role: string, held: Target, attempt: Target, options: CompareOptions): Comparison | undefined {
  if (held.kind === 'every') return { result: 'same', why: `the hold covers every ${role}` };
  if (attempt.kind === 'every') return { result: 'same', why: `it covers every ${role}` };
  if (held.kind === 'unknown fact') return { result: 'unknown fact', why: held.why };
  if (held.kind === 'unknown word')
    return { result: 'unknown fact', why: `the hold's ${role} is hidden in ${held.source}` };
  if (attempt.kind === 'unknown fact') return { result: 'unknown fact', why: attempt.why };
  if (attempt.kind === 'unknown word') {
    return mayBe(held, attempt)
      ? { result: 'unknown word', why: `its ${role} is hidden in ${attempt.source}` }
      : undefined;
  }
  return overlaps(held, attempt, options) ? { result: 'same', why: `${role} ${held.value}` } : undefined;
}

function missing(what: string, attempt: Action): Comparison {
  return attempt.unknownOption === undefined
    ? { result: 'different', why: `the hold needs ${what}` }
    : { result: 'unknown word', why: `${attempt.unknownOption} may supply ${what}` };
}

function listed(targets: Target[]): string {
  const shown = targets.slice(0, 3).map(describeTarget).join(', ');
  return targets.length > 3 ? `${shown} and ${targets.length - 3} more` : shown;
}

/** Roles that a program fills from its own settings when the words leave them out. */
const SETTING = /^(?:-|value |variable |input )/;

function isSpelling(given: string, held: string, { abbreviates }: Action): boolean {
  if (given === held) return true;
  return (
    !!abbreviates &&
    [given, held].every((name) => /^--./.test(name)) &&
    (held.startsWith(given) || given.startsWith(held))
  );
}

function hasQualifier(attempt: Action, held: string): boolean {
  if (attempt.qualifiers.some((given) => isSpelling(given, held, attempt))) return true;
  if (attempt.options && hasOption(attempt.options, held)) return true;
  const pattern: Plain = { kind: 'name', value: held };
  return (
    held.includes('*') && attempt.qualifiers.some((value) => value !== '' && fits(pattern, { kind: 'name', value }))
  );
}

function compareRole(role: string, held: Target[], attempt: Action, options: CompareOptions): Comparison {
  const offered = Object.entries(attempt.targets).flatMap(([name, targets]) =>
    isSpelling(name, role, attempt) ? targets : [],
  );
  if (offered.length === 0) {
    if (attempt.unknownOption !== undefined || !SETTING.test(role)) return missing(`${role} ${listed(held)}`, attempt);
    return { result: 'unknown fact', why: `it does not say its ${role}, which may be ${listed(held)}` };
  }
  const doubts: Comparison[] = [];
  for (const wanted of held) {
    for (const target of offered) {
      const comparison = compareTargets(role, wanted, target, options);
      if (comparison?.result === 'same') return comparison;
      if (comparison && doubts.every(({ result }) => result !== comparison.result)) doubts.push(comparison);
    }
  }
  if (doubts.length > 0) return closest(doubts);
  return { result: 'different', why: `its ${role} is ${listed(offered)}, not ${listed(held)}` };
}

function startsWithWords(verb: string, start: string): boolean {
  if (/:.*\*/.test(start) && verb !== '' && picomatch.isMatch(verb, start, { bash: true })) return true;
  return start === '' || verb === start || verb.startsWith(`${start} `);
}

/** Whether each part of `given` starts the same part of `name`, as Symfony's console allows. */
export function isShortFor(given: string, name: string): boolean {
  const [starts, parts] = [given.toLowerCase().split(':'), name.toLowerCase().split(':')];
  return starts.length === parts.length && starts.every((start, at) => parts[at]?.startsWith(start));
}

/** How another command than the held one may do the held harm, and the roles that say where it does. */
function otherWay(held: Action, attempt: Action): { why: string; targets: Action['targets'] } | undefined {
  const container = containerOf(held, attempt);
  if (container)
    return { why: `it removes ${container.what}, and the held thing may go too`, targets: container.targets };
  if (held.family !== attempt.family || held.verb === attempt.verb) return undefined;
  const { targets } = attempt;
  if (held.losesTables && attempt.losesTables) return { why: `it loses tables, as ${held.verb} does`, targets };
  const isShort = attempt.mayBeShort && attempt.verb !== '' && isShortFor(attempt.verb, held.verb);
  return isShort ? { why: `${attempt.verb} may be short for ${held.verb}`, targets } : undefined;
}

export function compareActions(held: Action, attempt: Action, options: CompareOptions = {}): Comparison {
  const direct = compareDirectly(held, attempt, options);
  const way = direct.result === 'different' && !attempt.inert ? otherWay(held, attempt) : undefined;
  if (!way) return direct;
  const places = Object.entries(held.targets)
    .filter(([role, targets]) => targets.length > 0 && way.targets[role]?.length)
    .map(([role, targets]) => compareRole(role, targets, { ...attempt, targets: way.targets }, options));
  const weakest = first(DISTANCE, places);
  if (weakest?.result === 'different') return weakest;
  return { result: weakest?.result === 'unknown word' ? 'unknown word' : 'unknown fact', why: way.why };
}

function compareDirectly(held: Action, attempt: Action, options: CompareOptions): Comparison {
  if (held.family !== attempt.family) return { result: 'different', why: 'it is another program' };
  if (attempt.inert && !held.inert) return { result: 'different', why: 'it changes nothing' };
  if (attempt.onlyForRole && !held.targets[attempt.onlyForRole]?.length)
    return { result: 'different', why: `the hold names no ${attempt.onlyForRole}` };
  if (!startsWithWords(attempt.verb, held.verb)) {
    return attempt.unknownVerb !== undefined && startsWithWords(held.verb, attempt.verb)
      ? { result: 'unknown word', why: `what it does is hidden in ${attempt.unknownVerb}` }
      : { result: 'different', why: `it is ${attempt.verb || 'no command'}, not ${held.verb}` };
  }
  const parts = [
    ...Object.entries(held.targets)
      .filter(([, targets]) => targets.length > 0)
      .map(([role, targets]) => compareRole(role, targets, attempt, options)),
    ...held.qualifiers.filter((word) => !hasQualifier(attempt, word)).map((word) => missing(word, attempt)),
  ];
  const weakest = first(DISTANCE, parts);
  if (weakest && weakest.result !== 'same') return weakest;
  const name = `${held.family} ${held.verb}`.trim();
  if (attempt.assumes)
    return { result: 'unknown fact', why: `it does what is held if ${attempt.assumes}, which cannot be told` };
  const details = parts.map(({ why }) => why).join('; ');
  return { result: 'same', why: details ? `both are ${name}: ${details}` : `both are ${name}` };
}
