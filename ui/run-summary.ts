// What a run did, in the same words at its end and in `show`.

import type { FilesUnknown, InstanceView, RunSummary } from '../client/views.ts';
import { moveTitle, processName } from '../model/phrases.ts';
import { plainLine } from '../platform/plain-text.ts';
import { count, shortened } from '../platform/pure/text.ts';
import { shortId } from '../platform/short-id.ts';
import { quoted } from './notices.ts';

const ITEM_LENGTH = 100;

const WHY_UNKNOWN: Record<FilesUnknown['unknown'], string> = {
  'no-repository': 'this is no git repository',
  'no-git': 'git could not be started',
  'git-failed': 'git could not read the repository',
  'too-slow': 'git was too slow',
  pending: 'git is slow here, and has not answered yet',
  'not-recorded': 'they were not recorded, or have been pruned',
};

/** A heading, some of the things that it is about, and how many there are in all. */
type HeadedList = [heading: string, items: string[], total: number];

const short = (text: string): string => plainLine(shortened(text, ITEM_LENGTH));
const partOf = (heading: string, items: string[]): HeadedList[] =>
  items.length > 0 ? [[heading, items, items.length]] : [];

function filesPart({ files, sharedWith }: RunSummary): HeadedList[] {
  if ('unknown' in files) return [[`files changed: unknown, because ${WHY_UNKNOWN[files.unknown]}`, [], 0]];
  if (files.count === 0 && !files.isRough) return [];
  const others = `${sharedWith.slice(0, 3).map(shortId).join(', ')}${sharedWith.length > 3 ? ' and others' : ''}`;
  const heading = [
    `${count(files.count, 'file')} changed`,
    ...(sharedWith.length > 0 ? [`perhaps also by instance ${others}, which shared this worktree`] : []),
    ...(files.isRough ? ['which may be inexact: git could not list the worktree before it changed'] : []),
  ];
  return [[heading.join(', '), files.listed.map(({ change, path }) => `${change} ${short(path)}`), files.count]];
}

function partsOf({ leftovers, endedBy }: InstanceView, summary: RunSummary): HeadedList[] {
  const { refusals, refused, openMoves, handedOff, containers } = summary;
  const processes = leftovers.length === 1 ? '1 process' : `${leftovers.length} processes`;
  const moves = openMoves.map((move) => `${moveTitle(move)}${move.text ? `: ${quoted(move.text)}` : ''}`);
  return [
    ...filesPart(summary),
    ...partOf(count(refusals, 'refusal'), refused.map(({ what }) => short(what)).reverse()),
    ...partOf(count(moves.length, 'open move'), moves),
    ...partOf('handed to an outside service, so possibly still running there', handedOff.map(short)),
    ...partOf('the agent started these, and they still ran at its end', containers.map(short)),
    ...partOf(
      `ended ${processes}${endedBy ? '' : ' that the agent left running'}`,
      leftovers.map((each) => short(processName(each))),
    ),
  ];
}

/** Safe to print, and empty if nothing happened. Each heading has up to `most` items below it. */
export function runSummaryLines(
  instance: InstanceView,
  summary: RunSummary,
  most = Number.POSITIVE_INFINITY,
): string[] {
  return partsOf(instance, summary).flatMap(([heading, items, total]) => {
    const shown = items.slice(0, most);
    const rest = total > shown.length ? [`and ${total - shown.length} more`] : [];
    return [total > 0 ? `${heading}:` : heading, ...[...shown, ...rest].map((item) => `  ${item}`)];
  });
}
