import type { Budget } from '../limits.ts';
import { type Statement, unreadable } from './nodes.ts';
import { Outline } from './outline.ts';
import { type Nested, Scanner } from './scanner.ts';
import type { Source } from './source.ts';
import { buildStatement } from './tree.ts';

const NESTED: Nested = {
  program: readProgram,
  substitution(scanner: Scanner): Statement {
    const outline = new Outline(scanner, true);
    outline.read();
    return buildStatement(outline.tokens, scanner.budget);
  },
};

/** A shell runs the lines before a syntax error, so they are kept. */
function linesBefore(failure: Statement, { tokens, lineEnds }: Outline, budget: Budget): Statement {
  const items: Statement[] = [];
  try {
    lineEnds.forEach((end, line) => {
      items.push(buildStatement(tokens.slice(lineEnds[line - 1] ?? 0, end), budget));
    });
    items.push(failure);
  } catch (error) {
    items.push(unreadable(error));
  }
  return { kind: 'sequence', items };
}

export function readProgram(source: Source, budget: Budget): Statement {
  budget.checkSize(Buffer.byteLength(source.text));
  const outline = new Outline(new Scanner(source, budget, NESTED), false);
  try {
    outline.read();
    outline.lineEnds.push(outline.tokens.length);
    return buildStatement(outline.tokens, budget);
  } catch (error) {
    return linesBefore(unreadable(error), outline, budget);
  }
}
