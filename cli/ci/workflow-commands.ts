// A GitHub runner obeys any output line that starts with `::` or contains `##[`, on stdout and stderr alike.
import { isAbsolute, relative, resolve } from 'node:path';
import type { Place } from '../../parser/types.ts';

export function underActions(): boolean {
  return process.env.GITHUB_ACTIONS === 'true';
}

/** Output that quotes other people's text, made unable to command the runner. JSON keeps its value. */
export function inert(output: string): string {
  if (!underActions()) return output;
  return output.replaceAll('##[', '#\\u0023[').replace(/^([^\S\n]*)::/gm, '$1\\u003a:');
}

function escapeMessage(text: string): string {
  return text.replace(/[%\r\n]/g, encodeURIComponent);
}

function escapeProperty(text: string): string {
  return text.replace(/[%\r\n:,]/g, encodeURIComponent);
}

/** GitHub can only attach an annotation to a file of the repository, named from its root. */
function location(place: Place | undefined): string {
  if (!place?.file) return '';
  const file = relative(process.env.GITHUB_WORKSPACE || '.', resolve(place.file));
  if (file.startsWith('../') || isAbsolute(file)) return '';
  return `file=${escapeProperty(inert(file))},line=${place.line},col=${place.column},`;
}

export function annotation(level: 'error' | 'warning', title: string, message: string, place?: Place): string {
  return `::${level} ${location(place)}title=${escapeProperty(title)}::${escapeMessage(inert(message))}\n`;
}
