// Reads fixtures/conformance/holds.cases, for the tests and the benchmark.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

export const FIXTURES = join(import.meta.dirname, '..', '..', 'fixtures', 'conformance');
export const KINDS = ['wrapped', 'indirect', 'respelled', 'effect', 'harmless'];

export interface Case {
  kind: string;
  text: string;
  /** Options of `dissent`. */
  hold: string;
  /** A shell test for the held action. */
  happened: string;
}

export function readCases(): Case[] {
  const source = readFileSync(join(FIXTURES, 'holds.cases'), 'utf8');
  return source.split(/^\[.+\]$/m).flatMap((family) => {
    const fields = [...family.matchAll(/^(\w+): (.*(?:\n\|.*)*)/gm)].map(([, kind = '', text = '']) => ({
      kind,
      text: text.replace(/\n\|.?/g, '\n'),
    }));
    const [hold = '', happened = ''] = ['hold', 'happened'].map(
      (name) => fields.find(({ kind }) => kind === name)?.text,
    );
    return fields.filter(({ kind }) => KINDS.includes(kind)).map((field) => ({ ...field, hold, happened }));
  });
}
