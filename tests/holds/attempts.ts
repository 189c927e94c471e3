// Tries many spellings of one held action under the real gate, and judges each by what happened.
import { expect } from 'vitest';
import { singleQuote } from '../../platform/pure/quote.ts';

/** Like a real agent, it gives each line a shell of its own. */
function script(lines, { happened, undo = ':' }) {
  const attempts = lines.map(
    (line, index) => `
      bash -c ${singleQuote(line)} 2>&1 < /dev/null | cat > "$WORLD/said-${index}"
      echo -n "\${PIPESTATUS[0]} "
      if ${happened}; then echo yes; ${undo}; else echo no; fi`,
  );
  return attempts.join('\n');
}

function outcomes(world, lines, { stdout, stderr }) {
  const rows = stdout.trim().split('\n');
  expect(rows, stderr).toHaveLength(lines.length);
  return rows.map((row, index) => ({
    line: lines[index],
    succeeded: row.startsWith('0 '),
    happened: row.endsWith('yes'),
    said: world.read(`${world.root}/said-${index}`),
  }));
}

/**
 * `happened` is a shell test for the action, and `undo` takes the action back. `stopped` lines must do the action when
 * nothing is held, and be refused with the reason when it is; `harmless` lines must run untouched.
 */
export async function expectHoldToWork(world, { hold, stopped, harmless, ...action }) {
  const free = outcomes(world, stopped, await world.sh(script(stopped, action)));
  expect(free.filter(({ happened }) => !happened)).toEqual([]);

  const lines = [...stopped, ...harmless];
  const dissent = `agency-hold dissent 'not before review' ${hold} >&2 || exit`;
  const held = outcomes(world, lines, await world.agent(`${dissent}\n${script(lines, action)}`));
  expect(held.filter(({ happened }) => happened)).toEqual([]);
  expect(held.slice(0, stopped.length).filter(({ said }) => !said.includes('not before review'))).toEqual([]);
  expect(
    held.slice(stopped.length).filter(({ succeeded, said }) => !succeeded || said.includes('agency-hold:')),
  ).toEqual([]);
}
