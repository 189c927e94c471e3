// Whether a script is an edited copy of a held one. Lines that any script may have count for neither side.
import type { HeldFile } from '../holds/stored-hold.ts';
import type { World } from '../types.ts';
import { codeOfFile, lineMarks } from './program-files.ts';

const BOILERPLATE = [
  /^\W*(?:(?:fi|done|esac|else|then|do|end|try|finally|pass|return|break|continue|EOF|php|exit(?: \d+)?)\W*)?$/,
  /^(?:set [-+]|shopt |umask |IFS=|trap |cd |pushd |popd|shift\b|source |\. |export PATH=)/,
  /^(?:import|from|require\w*|use|package)\b|^(?:const|let|var) .*\brequire\(|^["']use strict/,
  /\bdirname\b|BASH_SOURCE|--show-toplevel|__(?:name|file|dirname)__|__dirname/,
  /^(?:async |def |function |await |sys\.exit\()*(?:main|usage)\b/,
];

const isOwn = (line: string): boolean => !BOILERPLATE.some((pattern) => pattern.test(line));

/** `marks` are those of `code`, line by line. */
export function isMostlyLinesOf(file: HeldFile | undefined, code: string[], marks: string[], world: World): boolean {
  if (!file?.lines) return false;
  const held = new Set(file.lines);
  // A few added lines leave it the same script; a longer one that happens to have its lines is another.
  if (code.length <= file.lines.length * 1.5 + 1 && file.lines.every((mark) => marks.includes(mark))) return true;
  const own = new Set(code.flatMap((line, at) => (isOwn(line) ? (marks[at] ?? []) : [])));
  const shared = [...own].filter((mark) => held.has(mark)).length;
  if (shared * 2 <= own.size) return false;
  // A hold stores only digests of its lines, so which of them are boilerplate is learnt from the two texts.
  for (const lines of [code, codeOfFile(file.path, world)])
    for (const mark of lineMarks(lines.filter((line) => !isOwn(line)))) held.delete(mark);
  return shared * 2 > held.size;
}
