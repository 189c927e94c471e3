// What the words of a program with no grammar say that it does to files. That is doubt at most: the gate sees the truth.

import { basename } from 'node:path';
import picomatch from 'picomatch';
import { spells, textOf } from '../../parser/words.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import { unknownPathFindings } from '../effects/match-effects.ts';
import type { ProgramCall } from '../grammar/action.ts';
import { absolute, destination, listBelow } from '../locations.ts';
import { doubtAbout, type Finding, ONLY_NAMED } from './finding.ts';
import type { TriedCommand } from './visit.ts';

type Operation = 'delete' | 'write';

const MAX_SEARCHED_NAMES = 20_000;
/** As a program's name, a subcommand or an option. */
const REMOVING =
  /^-{0,2}(s?rm|rimraf|del|delete|remove|trash|erase|wipe|purge|unlink|mv|move|rename)(-(files?|put|cli|source-files))?$/;
const REWRITING = /^(--(in-?place|write|fix)(=.*)?|sponge|patch|touch|ed|ex|dos2unix|unix2dos|chown|chgrp)$/;
const COMPRESSORS = /^(g(un)?zip|pigz|b(un)?zip2|(un)?xz|(un)?lzma|(un)?compress)$/;
/** For each of these, the short option with which it removes or rewrites its operands. */
const LETTERS = new Map<string, [RegExp, Operation]>([
  ['zip', [/^-[a-zA-Z]*m[a-zA-Z]*$/, 'delete']],
  ['perl', [/^-[pnlaws\d]*i/, 'write']],
  ['ruby', [/^-[pnlaws\d]*i/, 'write']],
  ['yq', [/^-i$/, 'write']],
  ['gofmt', [/^-w$/, 'write']],
  ['clang-format', [/^-i$/, 'write']],
]);

function operationOf({ program, args }: ProgramCall): Operation | undefined {
  const options = args.filter((word) => spells(word, /^-/));
  const hasOption = (pattern: RegExp): boolean => options.some((word) => spells(word, pattern));
  const says = (pattern: RegExp): boolean => pattern.test(program) || spells(args[0], pattern) || hasOption(pattern);
  if (COMPRESSORS.test(program)) return hasOption(/^(-\w*[cklt]\w*|--(keep|stdout|list|test))$/) ? undefined : 'delete';
  if (/^g?awk$/.test(program) && args.some((word) => textOf(word) === 'inplace')) return 'write';
  const [letter, operation] = LETTERS.get(program) ?? [];
  if (letter && hasOption(letter)) return operation;
  if (says(REMOVING)) return 'delete';
  return says(REWRITING) ? 'write' : undefined;
}

/** What `find … -delete` may remove among the held paths. Of its tests, only a plain `-name` narrows that. */
function foundByFind({ run, set, world }: TriedCommand): string[] {
  const { args, cwd } = run.call;
  const placeOf = (pattern: RegExp): number => args.findIndex((word) => spells(word, pattern));
  if (placeOf(/^-delete$/) < 0) return [];
  const rest = args.slice(args.findIndex((word) => !spells(word, /^-([HLP]|O\d)$/)));
  const testsAt = rest.findIndex((word) => spells(word, /^(-.|[(!]$)/));
  // An unknown starting point is taken for the working folder.
  const given = testsAt > 0 ? rest.slice(0, testsAt).map((word) => textOf(word) ?? '.') : ['.'];
  const real = given.flatMap((word) => absolute(word, cwd) ?? []).map((root) => destination(root, world));
  const at = placeOf(/^-i?name$/);
  const isNarrowed = at >= 0 && at < placeOf(/^-delete$/) && placeOf(/^(-o|-or|-not|[!,])$/) < 0;
  const pattern = isNarrowed ? textOf(args[at + 1]) : undefined;
  if (!pattern) return real;
  const isMatch = picomatch(pattern, { dot: true, nocase: true, nobrace: true, noextglob: true, nonegate: true });
  const overlaps = real.flatMap((root) =>
    set.paths.roots.flatMap((held) => (isWithin(held, root) ? held : isWithin(root, held) ? root : [])),
  );
  return overlaps.flatMap((folder) => {
    const { paths, complete } = listBelow(folder, world, MAX_SEARCHED_NAMES);
    return complete ? [folder, ...paths].filter((path) => isMatch(basename(path))) : [folder];
  });
}

/** In a script's code: a call that removes or rewrites the path that it is given as a string. */
const CALLS: [RegExp, Operation][] = [
  [/\b(?:rm(?:tree|dir|_rf?)?|remove|unlink|rename|move)(?:Sync)?\s*\(?\s*["']([^"'\n]+)["']/g, 'delete'],
  [/\(\s*["']([^"'\n]+)["']\s*\)\.(?:unlink|rmdir|rename)\(/g, 'delete'],
  [/\b(?:writeFile|appendFile|truncate|File\.write|file_put_contents)(?:Sync)?\(\s*["']([^"'\n]+)["']/g, 'write'],
  [/\(\s*["']([^"'\n]+)["']\s*(?:,\s*(?:mode=)?["'][wax]b?\+?["']|\)\.write_(?:text|bytes)\()/g, 'write'],
];

function likelyChanges(tried: TriedCommand, hasGrammar: boolean): { operation: Operation; path: string }[] {
  const { call, text } = tried.run;
  const words = call.args.flatMap((word) => textOf(word) || []);
  const operands = words.filter((word) => !word.startsWith('-'));
  const on = (operation: Operation, name: string | undefined): ReturnType<typeof likelyChanges> => {
    const path = name && absolute(name, call.cwd);
    return path && tried.world.lstat(path) ? [{ operation, path: destination(path, tried.world) }] : [];
  };
  if (text !== undefined)
    return CALLS.flatMap(([code, operation]) => [...text.matchAll(code)].flatMap(([, name]) => on(operation, name)));
  if (call.program === 'find') return foundByFind(tried).map((path) => ({ operation: 'delete', path }));
  const has = (option: RegExp): boolean => words.some((word) => option.test(word));
  // What `--delete` removes depends on the source, which may be on another machine.
  if (call.program === 'rsync' && has(/^--del/) && !has(/^(--dry-run|-[a-zA-Z]*n[a-zA-Z]*)$/)) {
    const [target, ...sources] = operands.toReversed();
    return sources.flatMap((source) => on('delete', source.endsWith('/') ? target : `${target}/${basename(source)}`));
  }
  const operation = hasGrammar ? undefined : operationOf(call);
  return operation ? operands.flatMap((name) => on(operation, name)) : [];
}

/** An in-place edit of files that the words do not show, as when `xargs` takes them from a pipe. */
function unknownEdits({ run: { call }, set, world }: TriedCommand): Finding[] {
  if (operationOf(call) !== 'write' || /^ch(own|grp)$/.test(call.program)) return [];
  const files = call.args.filter((word, at) => !word.known && !spells(call.args[at - 1], /^-\w*e$/));
  return files.flatMap((word) => unknownPathFindings(word, 'write', { set, world, cwd: call.cwd }));
}

export function likelyEffectFindings(tried: TriedCommand, hasGrammar: boolean): Finding[] {
  const { run, set } = tried;
  if (set.paths.roots.length === 0) return [];
  const named = likelyChanges(tried, hasGrammar).flatMap(({ operation, path }) => {
    const why = `${run.call.program || 'its code'} may ${operation === 'delete' ? 'remove' : 'rewrite'} ${path}`;
    return set.paths.hits({ operation, path, deep: true }).flatMap(({ holdId }) => doubtAbout(holdId, why, ONLY_NAMED));
  });
  return hasGrammar ? named : [...named, ...unknownEdits(tried)];
}
