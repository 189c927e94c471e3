// Where mv, cp and rsync put things.
import { posix } from 'node:path';
import type { Word } from '../../parser/types.ts';
import type { World } from '../types.ts';
import type { PlainEffect, Target } from './action.ts';
import type { CommandLine } from './line.ts';
import { isOn, optionValue } from './options.ts';
import { isFolder, pathTarget } from './targets.ts';
import { known, textOf } from './words.ts';

export interface Transfer {
  from: Word;
  /** Absent in a hold that names only what is taken. */
  to?: Word;
}

const MOST_MERGED_ENTRIES = 2000;

/** The place that `source` gets inside `folder`. */
export function inside(folder: Word, source: Word, wholePath = false): Word {
  const name = source.known ? `/${wholePath ? source.text : posix.basename(source.text)}` : '';
  if (!folder.known) return { ...folder, suffix: source.known ? folder.suffix + name : '' };
  if (source.known) return known(folder.text + name);
  return { ...source, prefix: `${folder.text}/`, suffix: source.suffix.replace(/^.*\//s, ''), splits: false };
}

export function transfers(line: CommandLine): Transfer[] {
  const { options } = line;
  const folder = optionValue(options, '--target-directory');
  const last = folder ?? options.operands.at(-1);
  const sources = folder ? options.operands : options.operands.slice(0, -1);
  if (!last) return [];
  if (sources.length === 0) return folder ? [] : [{ from: last, to: last.known || !last.splits ? undefined : last }];
  const isInto =
    !isOn(options, '--no-target-directory') &&
    (folder !== undefined || sources.length > 1 || isFolder(line, last) || namesMissingFolder(line, sources, last));
  const found = sources.map((from) => ({ from, to: isInto ? inside(last, from, isOn(options, '--parents')) : last }));
  // What is there already stays, so nothing happens.
  const keeps = line.purpose === 'attempt' && isOn(options, '--no-clobber');
  return keeps ? found.filter(({ to }) => !isTakenByFile(line, to)) : found;
}

/** `cp file new/` can only work once `new` is a folder, whereas `cp -r folder new/` makes it. */
function namesMissingFolder(line: CommandLine, [source]: Word[], last: Word): boolean {
  return !!textOf(last)?.endsWith('/') && source !== undefined && !isFolder(line, source);
}

function isTakenByFile(line: CommandLine, word: Word): boolean {
  const target = pathTarget(line, word);
  return target.kind === 'path' && line.world.stat(target.value)?.kind === 'file';
}

/** A folder copied onto a folder is merged into it, which leaves the other files there alone. */
export function writtenBy(world: World, from: Target, to: Target): PlainEffect[] {
  if (to.kind !== 'path') return [];
  if (from.kind !== 'path') return to.deep ? [] : [{ kind: 'write', path: to.value, deep: false }];
  const effects: PlainEffect[] = [];
  const pending = [''];
  for (const rest of pending) {
    const path = posix.join(to.value, rest);
    const source = posix.join(from.value, rest);
    const deep = from.deep && world.lstat(source)?.kind === 'folder';
    const names = deep && world.stat(path)?.kind === 'folder' ? world.readFolder(source) : undefined;
    if (!names) effects.push({ kind: 'write', path, deep });
    else pending.push(...names.slice(0, MOST_MERGED_ENTRIES - pending.length).map((name) => posix.join(rest, name)));
  }
  return effects;
}
