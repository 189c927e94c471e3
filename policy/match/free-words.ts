// Which words of a call cannot concern any hold, so that one verdict serves for every call that starts in the same way.
import { basename } from 'node:path';
import type { Action } from '../grammar/action.ts';
import type { Layer, World } from '../types.ts';
import type { HoldSet } from './hold-set.ts';
import { isText, linkNames } from './program-files.ts';

/**
 * After the `fixed` first words may come any `words`, or only `files`: plain names of regular files with one link, or of
 * missing ones, that are away from the set's watched paths. In either case none may contain one of its watched words.
 */
export interface FreeWords {
  fixed: number;
  rest: 'words' | 'files';
}

/** With no option but `-f`, these change only what their operands name, unless one of those is a folder or a link. */
const CHANGES_OPERANDS = /^(rm|cp|mv)$/;

/** Whether removing a file that is away from the watched paths, without recursion, can be this held action. */
function mayBeAnyRemoval({ family, targets, qualifiers }: Action, { watch }: HoldSet): boolean {
  if (family !== 'rm') return true;
  if (qualifiers.includes('recursive')) return false;
  return (
    !targets.path?.length ||
    targets.path.some((each) => each.kind !== 'path' || each.glob || !watch.paths.includes(each.value))
  );
}

export function freeWordsOf({ path, file, argv }: Layer<'exec'>, set: HoldSet, world: World): FreeWords | undefined {
  const [name, first] = [basename(file), argv[1]];
  const grammar = set.grammars.find([name])?.grammar;
  if (first === undefined || !grammar || !(grammar.isUnminded || CHANGES_OPERANDS.test(name))) return undefined;
  // Under another name, or as a script, it may do anything with its words.
  if ([basename(argv[0] ?? path), ...linkNames(path, world)].some((each) => each !== name) || isText(file, world))
    return undefined;
  if (set.holdsReads || set.hosts.length > 0 || set.heldNames.has(name) || set.lines.hasClue(name)) return undefined;
  if (grammar.source !== undefined || set.formerGrammars([name], grammar).length > 0) return undefined;

  const named = set.commands.find({ names: [name], path }).map(({ held }) => held);
  const near = [...named, ...set.commands.byFamily.get(grammar.family)];
  if (near.some(({ actions }) => !actions?.length || actions.some(({ family }) => family !== grammar.family)))
    return undefined;
  const actions = near.flatMap((held) => held.actions ?? []);
  if (grammar.isUnminded) return grammar.isUnminded(first, actions) ? { fixed: 2, rest: 'words' } : undefined;
  const fixed = first === '-f' ? 2 : 1;
  const isPlain = argv.slice(fixed).every((word) => !word.startsWith('-'));
  return isPlain && !actions.some((each) => mayBeAnyRemoval(each, set)) ? { fixed, rest: 'files' } : undefined;
}
