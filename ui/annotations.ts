// GitHub Actions' annotations: the only workflow commands that this program prints.

import { isAbsolute, relative, resolve } from 'node:path';
import type { Verdict } from '../client/views.ts';
import { plainLine } from '../platform/plain-text.ts';

export type TextPosition = NonNullable<Verdict['opaque'][number]['place']>;

/** A held action, or a stretch of opaque text. Its words are safe to print. */
export interface Finding {
  kind: 'held' | 'opaque';
  place?: TextPosition;
  /** The file's name from the root of its repository, where that is known. */
  path?: string;
  headline: string;
  details: string[];
}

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
function location({ place, path }: Finding): string {
  if (!place?.file) return '';
  const file = path ?? relative(process.env.GITHUB_WORKSPACE || '.', resolve(place.file));
  if (file.startsWith('../') || isAbsolute(file)) return '';
  return `file=${plainLine(escapeProperty(file))},line=${place.line},col=${place.column},`;
}

export function annotation(finding: Finding): string {
  const { kind, headline, details } = finding;
  const properties = `${location(finding)}title=${escapeProperty(`agency-hold: ${kind}`)}`;
  return `::${kind === 'held' ? 'error' : 'warning'} ${properties}::${escapeMessage([headline, ...details].join('\n'))}\n`;
}
