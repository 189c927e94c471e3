// Text that the parser could not read mostly comes to the gate later, exec by exec. This finds the holds that such
// text could break with no exec to show it.
import { basename, dirname, resolve } from 'node:path';
import type { Invocation, UnknownText, UnknownWord } from '../../parser/types.ts';
import { showWord, showWords } from '../../parser/words.ts';
import { placeName } from '../holds/stored-hold.ts';
import type { Held } from './command-index.ts';
import type { HoldSet } from './hold-set.ts';

export interface TextAround {
  /** The text in which it stands, if that was kept. */
  text: string | undefined;
  /** All the commands of that parse, in order. */
  invocations: Invocation[];
  /** The command that sends it to a service, unless a later exec will show that command better. */
  sender: Invocation | undefined;
}

function wholeText({ argv, stdin, redirects }: Invocation): string {
  const input = stdin.from === 'text' ? [stdin.text] : stdin.from === 'file' ? [stdin.path] : [];
  return showWords([...argv, ...input, ...redirects.map(({ target }) => target)]);
}

function inRemoteText({ kind, elsewhere, within }: UnknownText, sender: Invocation, set: HoldSet): Held[] {
  const isFed = within?.stdin.from === 'pipe' || (within?.stdin.from === 'file' && within.script !== undefined);
  if (kind === 'pasted') return set.commands.all;
  if (isFed && (kind === 'input' || (kind === 'script' && within.argv.length === 1))) return set.commands.all;
  // A script on the other machine is treated like any program there: only the words that start it are judged.
  if (kind === 'script' || kind === 'sourced') return [];
  const target = placeName(elsewhere?.target);
  const onTarget = set.commands.all.filter(({ on }) => on !== undefined && on === target);
  return [...onTarget, ...set.mentions.commandsIn(wholeText(sender))];
}

function couldName({ prefix, suffix }: UnknownWord, path: string, cwd: string | undefined): boolean {
  const ending = basename(suffix.endsWith('/') ? '' : suffix);
  if (suffix.includes('/') ? basename(path) !== ending : !path.endsWith(ending)) return false;
  if (cwd === undefined && !prefix.startsWith('/')) return true;
  return prefix === '' || path.startsWith(resolve(cwd ?? '/', `${prefix}x`).slice(0, -1));
}

function inSourcedName(name: UnknownWord, { place, within }: UnknownText, { text }: TextAround, set: HoldSet): Held[] {
  const fitting = set.commands.scripts.filter(({ file }) => !file || couldName(name, file.path, within?.cwd));
  if (place.file === undefined || !/^(\.\/)?$/.test(name.prefix)) return fitting;
  // Scripts source computed names all the time, as `configure` and profiles do. Something must point at the held one.
  const named = text === undefined ? [] : set.mentions.scriptsIn(text);
  const folder = `${dirname(place.file)}/`;
  return fitting.filter((held) => named.includes(held) || (name.suffix !== '' && held.file?.path.startsWith(folder)));
}

function commandsBefore(invocation: Invocation, all: Invocation[]): Invocation[] {
  return all.slice(0, Math.max(0, all.indexOf(invocation))).filter(({ children }) => children.length === 0);
}

/** The commands of its pipeline that come before this one. */
function upstreamOf(invocation: Invocation, all: Invocation[]): Invocation[] {
  const before = commandsBefore(invocation, all);
  return invocation.downstream ? before.slice(before.findLastIndex(({ downstream }) => !downstream)) : [];
}

/** Held scripts whose code a local shell may run with no exec that names them. */
function inLocalText(unknown: UnknownText, around: TextAround, set: HoldSet): Held[] {
  const { kind, file, within } = unknown;
  if (kind === 'unread') return around.text === undefined ? [] : set.mentions.sourcedIn(around.text);
  if (kind === 'script' || !within) return [];
  if (kind === 'sourced' && file?.known === false) return inSourcedName(file, unknown, around, set);
  const makers = file?.known
    ? commandsBefore(within, around.invocations)
        .map(wholeText)
        .filter((text) => text.includes(basename(file.text)))
    : [
        ...within.argv.filter((word) => !word.known).map(showWord),
        ...(kind === 'input' ? upstreamOf(within, around.invocations).map(wholeText) : []),
      ];
  return set.mentions.scriptsIn(makers.join('\n'));
}

export function unseenHolds(unknown: UnknownText, around: TextAround, set: HoldSet): Held[] {
  if (unknown.elsewhere) return around.sender ? inRemoteText(unknown, around.sender, set) : [];
  return set.commands.scripts.length > 0 ? inLocalText(unknown, around, set) : [];
}
