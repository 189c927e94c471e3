// What the words of a program with no grammar say that it does to files. That is doubt at most: the gate sees the truth.
import { basename } from 'node:path';
import picomatch from 'picomatch';
import { textOf } from '../../parser/words.ts';
import { isWithin } from '../../platform/pure/paths.ts';
import { unknownPathFindings } from '../effects/match-effects.ts';
import type { PlainEffect } from '../grammar/action.ts';
import { absolute, destination, listBelow } from '../locations.ts';
import type { World } from '../types.ts';
import type { Finding } from './finding.ts';
import type { HoldSet } from './hold-set.ts';
import type { Run } from './runs.ts';

const MAX_SEARCHED_NAMES = 20_000;
/** As a program's name, a subcommand or an option. */
const REMOVING =
  /^-{0,2}(s?rm|rimraf|del|delete|remove|trash|erase|wipe|purge|unlink|mv|move|rename)(-(files?|put|cli|source-files))?$/;
const REWRITING = /^(--(in-?place|write|fix)(=.*)?|sponge|patch|touch|ed|ex|dos2unix|unix2dos|chown|chgrp)$/;
const COMPRESSORS = /^(g(un)?zip|pigz|b(un)?zip2|(un)?xz|(un)?lzma|(un)?compress)$/;
/** For each of these, the short option with which it removes or rewrites its operands. */
const LETTERS = new Map<string, [RegExp, PlainEffect['kind']]>([
  ['zip', [/^-[a-zA-Z]*m[a-zA-Z]*$/, 'delete']],
  ['perl', [/^-[pnlaws\d]*i/, 'write']],
  ['ruby', [/^-[pnlaws\d]*i/, 'write']],
  ['yq', [/^-i$/, 'write']],
  ['gofmt', [/^-w$/, 'write']],
  ['clang-format', [/^-i$/, 'write']],
]);

function kindOf(program: string, words: string[]): PlainEffect['kind'] | undefined {
  const options = words.filter((word) => word.startsWith('-'));
  const telling = [program, words[0] ?? '', ...options];
  if (COMPRESSORS.test(program))
    return options.some((word) => /^(-\w*[cklt]\w*|--(keep|stdout|list|test))$/.test(word)) ? undefined : 'delete';
  if (/^g?awk$/.test(program) && words.includes('inplace')) return 'write';
  const [letter, kind] = LETTERS.get(program) ?? [];
  if (options.some((word) => letter?.test(word))) return kind;
  if (telling.some((word) => REMOVING.test(word))) return 'delete';
  return telling.some((word) => REWRITING.test(word)) ? 'write' : undefined;
}

/** What `find … -delete` may remove among the held paths. Of its tests, only a plain `-name` narrows that. */
function foundByFind(words: string[], cwd: string | undefined, set: HoldSet, world: World): string[] {
  const rest = words.slice(words.findIndex((word) => !/^-([HLP]|O\d)$/.test(word)));
  const given = rest.slice(
    0,
    rest.findIndex((word) => /^(-.|[(!]$)/.test(word)),
  );
  const roots = (given.length > 0 ? given : ['.']).flatMap((word) => absolute(word, cwd) ?? []);
  const real = roots.map((root) => destination(root, world));
  const at = words.findIndex((word) => /^-i?name$/.test(word));
  const isNarrowed =
    at >= 0 && at < words.indexOf('-delete') && !words.some((word) => /^(-o|-or|-not|[!,])$/.test(word));
  const pattern = isNarrowed ? words[at + 1] : undefined;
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
const CALLS: [RegExp, PlainEffect['kind']][] = [
  [/\b(?:rm(?:tree|dir|_rf?)?|remove|unlink|rename|move)(?:Sync)?\s*\(?\s*["']([^"'\n]+)["']/g, 'delete'],
  [/\(\s*["']([^"'\n]+)["']\s*\)\.(?:unlink|rmdir|rename)\(/g, 'delete'],
  [/\b(?:writeFile|appendFile|truncate|File\.write|file_put_contents)(?:Sync)?\(\s*["']([^"'\n]+)["']/g, 'write'],
  [/\(\s*["']([^"'\n]+)["']\s*(?:,\s*(?:mode=)?["'][wax]b?\+?["']|\)\.write_(?:text|bytes)\()/g, 'write'],
];

function likelyEffects(
  { call, text }: Run,
  hasGrammar: boolean,
  set: HoldSet,
  world: World,
): Omit<PlainEffect, 'deep'>[] {
  const { program, args, cwd } = call;
  const words = args.map((word) => textOf(word) ?? '');
  const operands = words.filter((word) => word !== '' && !word.startsWith('-'));
  const on = (kind: PlainEffect['kind'], names: string[]): Omit<PlainEffect, 'deep'>[] =>
    names
      .flatMap((name) => absolute(name, cwd) ?? [])
      .filter((path) => world.lstat(path))
      .map((path) => ({ kind, path: destination(path, world) }));
  if (text !== undefined)
    return CALLS.flatMap(([pattern, kind]) =>
      on(
        kind,
        [...text.matchAll(pattern)].map(([, path = '']) => path),
      ),
    );
  if (program === 'find')
    return words.includes('-delete')
      ? foundByFind(words, cwd, set, world).map((path) => ({ kind: 'delete', path }))
      : [];
  // What `--delete` removes depends on the source, which may be on another machine.
  if (
    program === 'rsync' &&
    words.some((word) => word.startsWith('--del')) &&
    !words.some((word) => /^(--dry-run|-[a-zA-Z]*n[a-zA-Z]*)$/.test(word))
  ) {
    const [target = '', ...sources] = operands.toReversed();
    return on(
      'delete',
      sources.map((source) => (source.endsWith('/') ? target : `${target}/${basename(source)}`)),
    );
  }
  const kind = hasGrammar ? undefined : kindOf(program, words);
  return kind ? on(kind, operands) : [];
}

/** An in-place edit of files that the words do not show, as when `xargs` takes them from a pipe. */
function unknownEdits({ call }: Run, set: HoldSet, world: World): Finding[] {
  const words = call.args.map((word) => textOf(word) ?? '');
  if (kindOf(call.program, words) !== 'write' || /^ch(own|grp)$/.test(call.program)) return [];
  return call.args.flatMap((word, at) =>
    word.known || /^-\w*e$/.test(words[at - 1] ?? '') ? [] : unknownPathFindings(word, 'write', call.cwd, set, world),
  );
}

export function likelyEffectFindings(run: Run, hasGrammar: boolean, set: HoldSet, world: World): Finding[] {
  if (set.paths.roots.length === 0) return [];
  const named = likelyEffects(run, hasGrammar, set, world).flatMap(({ kind, path }) =>
    set.paths.hits({ operation: kind === 'delete' ? 'delete' : 'write', path, deep: true }).map(
      ({ holdId }): Finding => ({
        holdId,
        result: 'unknown word',
        why: `${run.call.program || 'its code'} may ${kind === 'delete' ? 'remove' : 'rewrite'} ${path}`,
        seenBy: 'kernel',
        isUnfounded: true,
      }),
    ),
  );
  return hasGrammar ? named : [...named, ...unknownEdits(run, set, world)];
}
