// A verdict in words: one finding for each held action and each stretch of opaque text.

import { relative, resolve } from 'node:path';
import type { Author, HoldView, Verdict } from '../client/views.ts';
import { plainLine } from '../platform/plain-text.ts';
import { shortened } from '../platform/pure/text.ts';
import { annotation, type Finding, type TextPosition, underActions } from './annotations.ts';

const MAX_QUOTED_LENGTH = 400;
const MAX_FINDINGS = 100;

export function quoted(text: string): string {
  return plainLine(shortened(text, MAX_QUOTED_LENGTH));
}

function nameOf(author: Author): string {
  if (author.kind === 'agent') return `${author.agent} (instance ${author.instance})`;
  return author.kind === 'person' ? author.user : `${author.name} (from the holds file)`;
}

export function describeHold(hold: HoldView): string[] {
  const { releasedElsewhere: elsewhere } = hold;
  return [
    `hold ${hold.id} on ${hold.kind === 'command' ? '' : `${hold.kind} `}\`${hold.value}\`, placed by ${nameOf(hold.by)}${hold.by.machine ? ` on ${hold.by.machine}` : ''}`,
    ...(hold.reason ? [`reason: ${hold.reason}`] : []),
    ...(elsewhere ? [`the holds file says that ${elsewhere.by} released it; that is not confirmed here`] : []),
  ].map(quoted);
}

function findingsOf({ matches, opaque }: Verdict): Finding[] {
  return [
    ...matches.map(({ place, path, recognised, hold, why }): Finding => {
      const details = [...describeHold(hold), `why: ${quoted(why)}`];
      return { kind: 'held', place, path, headline: quoted(recognised), details };
    }),
    ...opaque.map(({ place, reason }): Finding => ({ kind: 'opaque', place, headline: quoted(reason), details: [] })),
  ];
}

export function describePlace(place: TextPosition | undefined): string {
  if (!place) return '';
  if (!place.file) return `${place.line}:${place.column}: `;
  const near = relative('.', resolve(place.file));
  return `${plainLine(near.startsWith('../') ? place.file : near)}:${place.line}:${place.column}: `;
}

export function describeFindings(verdict: Verdict): string {
  const findings = findingsOf(verdict);
  const lines = findings
    .slice(0, MAX_FINDINGS)
    .flatMap(({ kind, place, headline, details }) => [
      `${describePlace(place)}${kind}: ${headline}`,
      ...details.map((detail) => `  ${detail}`),
    ]);
  if (findings.length > MAX_FINDINGS)
    lines.push(`and ${findings.length - MAX_FINDINGS} more, which \`check --json\` lists`);
  return lines.map((line) => `${line}\n`).join('');
}

/** Empty outside GitHub Actions. `at` replaces the places that name no file. */
export function annotationsOf(verdict: Verdict, at?: TextPosition): string {
  if (!underActions()) return '';
  return findingsOf(verdict)
    .slice(0, MAX_FINDINGS)
    .map((finding) => annotation(finding.place?.file ? finding : { ...finding, place: at }))
    .join('');
}

export const CONCLUSIONS: Record<Verdict['verdict'], string> = {
  clear: 'clear',
  held: 'held: only a person can let this run, with `agency-hold release ID`',
  opaque: 'opaque: the text does not show whether it does something held',
};

export const DIFF_CONCLUSIONS: typeof CONCLUSIONS = {
  clear: 'clear',
  held: 'held: undo those changes, or have a person run `agency-hold release ID` (for the holds file, on the target branch)',
  opaque: 'opaque: this clone does not show whether a held path is changed',
};
