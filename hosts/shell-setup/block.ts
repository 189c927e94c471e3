// Our marked block in a file of the user's. Texts are latin1, one character a byte, so every other byte stays as it is.
import { Failure } from '../../platform/failure.ts';
import { count } from '../../platform/pure/text.ts';

const BEGIN = '# >>> agency-hold >>>';
const END = '# <<< agency-hold <<<';
/** Also what is left of a damaged one. */
const MARKER = /# *[<>]+ *agency-hold|# *agency-hold *[<>]{3}/;
const PURPOSE = '# Starts agent hosts supervised. `agency-hold setup shell --undo` removes this block';
const ADDED = /removes this block, and (?:(the newline)|this file(?: and (\d+) folders?)?)/;

/** What came with the block, and goes with it. The block itself says so, since nothing else is stored. */
export interface Added {
  newline?: boolean;
  /** Set when the file was made: how many folders were made for it. */
  folders?: number;
}

export interface Split {
  before: string;
  after: string;
  /** Undefined when the file has no block. */
  added?: Added;
}

/** Lines end in LF even in a CRLF file, since a shell takes a CR for part of a word. */
export function block(script: string, { newline, folders }: Added = {}): string {
  const withFolders = folders ? ` and ${count(folders, 'folder')} made for it` : '';
  const also = newline ? ', and the newline before it' : folders === undefined ? '' : `, and this file${withFolders}`;
  return `${BEGIN}\n${PURPOSE}${also}.\n${script}${END}\n`;
}

/** Throws unless the markers are one whole pair or absent, since the user's lines could not be told from ours. */
export function splitAtBlock(text: string, file: string): Split {
  const lines = text.split(/(?<=\n)/);
  const marks = lines.flatMap((line, at) => (MARKER.test(line) ? at : []));
  const [first = lines.findIndex((line) => line.startsWith(PURPOSE)), last = first] = marks;
  if (first < 0) return { before: text, after: '' };
  if (marks.length !== 2 || lines[first]?.trim() !== BEGIN || lines[last]?.trim() !== END) {
    throw new Failure(
      `nothing was changed: the block at line ${first + 1} of ${file} is damaged; it needs one line "${BEGIN}" before it and one line "${END}" after it, so restore those or delete the block`,
    );
  }
  const [isNoted, newline, folders = 0] = lines[first + 1]?.match(ADDED) ?? [];
  const added = newline ? { newline: true } : isNoted ? { folders: Number(folders) } : {};
  return { before: lines.slice(0, first).join(''), after: lines.slice(last + 1).join(''), added };
}

export function withoutBlock({ before, after, added }: Split): string {
  return added?.newline && after === '' ? before.replace(/\n$/, '') : before + after;
}
