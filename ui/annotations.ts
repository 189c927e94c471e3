// GitHub Actions' annotations: the only workflow commands that this program prints.

import { isAbsolute, relative, resolve } from 'node:path';
import type { Verdict } from '../client/views.ts';
import { plainLine } from '../platform/plain-text.ts';

export type Place = NonNullable<Verdict['opaque'][number]['place']>;

export function underActions(): boolean {
  return process.env.GITHUB_ACTIONS === 'true';
}

function escapeMessage(text: string): string {
  return text.replace(/[%\r\n]/g, encodeURIComponent);
}

function escapeProperty(text: string): string {
  return text.replace(/[%\r\n:,]/g, encodeURIComponent);
}

/** GitHub can only attach an annotation to a file of the repository, named from its root. */
function location(place: Place | undefined, path: string | undefined): string {
  if (!place?.file) return '';
  const file = path ?? relative(process.env.GITHUB_WORKSPACE || '.', resolve(place.file));
  if (file.startsWith('../') || isAbsolute(file)) return '';
  return `file=${plainLine(escapeProperty(file))},line=${place.line},col=${place.column},`;
}

/** `message` must be printable already. `path` is the place's file as git names it, where that is known. */
export function annotation(
  level: 'error' | 'warning',
  title: string,
  message: string,
  place?: Place,
  path?: string,
): string {
  return `::${level} ${location(place, path)}title=${escapeProperty(title)}::${escapeMessage(message)}\n`;
}
