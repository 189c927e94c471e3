// Finds the commands in README.md and docs/*.md.
import fs from 'node:fs';
import { join } from 'node:path';
import { projectRoot } from '../../support/install.ts';

export const read = (path) => fs.readFileSync(join(projectRoot, path), 'utf8');
const docs = fs.readdirSync(join(projectRoot, 'docs')).filter((name) => name.endsWith('.md'));
export const PAGES = ['README.md', ...docs.map((name) => `docs/${name}`)];

const BLOCK = /^ *```(\w*)\n(.*?)^ *```$/gms;
const INLINE_COMMAND = /^(agency-hold |npm (install -[gD]|run (build &&|demo|bench)))/;
const withoutComment = (line) => line.replace(/\s+# .*/, '').trim();

/** Each `code span` outside the blocks. */
export const spansOf = (text) =>
  [...text.replace(BLOCK, '').matchAll(/`([^`]+)`/g)].map(([, span]) =>
    span.replaceAll('\\|', '|').replace(/\s*\n\s*/g, ' '),
  );

function commandsOfBlock(language, body) {
  const text = body.replace(/\\\n\s*/g, '');
  if (language === 'console') {
    const parts = text.split(/^ *\$ /m).slice(1);
    return parts.map((part) => {
      const [line, ...shown] = part.trimEnd().split('\n');
      return { line: withoutComment(line), shown };
    });
  }
  if (language !== 'sh' && language !== 'bash') return [];
  const lines = text.split('\n').map(withoutComment);
  return lines.filter((line) => line !== '' && !line.startsWith('#')).map((line) => ({ line, shown: [] }));
}

/** The rows of each table whose last column is headed `agency-hold COMMAND …`. */
const commandsOfTables = (text) =>
  [...text.matchAll(/`(agency-hold [^`]*)…` \|\n\|[-| ]+\n((?:\|.*\n)+)/g)].flatMap(([, start, rows]) =>
    [...rows.matchAll(/`([^`]+)` \|$/gm)].map(([, rest]) => start + rest),
  );

/** The commands of the blocks in order, each with the lines shown below it; then those of the text and the tables. */
export function commandsOf(text) {
  const spans = spansOf(text).filter((span) => INLINE_COMMAND.test(span) && !span.endsWith('…'));
  return [
    ...[...text.matchAll(BLOCK)].flatMap(([, language, body]) => commandsOfBlock(language, body)),
    ...[...new Set([...spans, ...commandsOfTables(text)])].map((line) => ({ line, shown: [], isInline: true })),
  ];
}

/** Matches output that has these lines in order. `…` is any text, an id is any id, and lines may be left out. */
export function patternOf(shown) {
  const patterns = shown.map((line) =>
    line
      .trim()
      .replace(/[.*+?^${}()|[\]\\]/g, '\\$&')
      .replace(/\b([0-9a-f]{8}|ID)\b/g, '[0-9a-f]{8}')
      .replace(/\s+/g, '\\s+')
      .replaceAll('…', '.*?'),
  );
  return new RegExp(patterns.join('.*?'), 's');
}
