import { expect, test } from 'vitest';
import { now } from '../../platform/clock.ts';
import { applyReleases } from '../../policy/admission.ts';
import { createProject } from './project.ts';

const SET_UP = `for name in acme ssh docker psql; do cp /bin/true ../bin/$name; echo $name >> ../bin/$name; done
  printf '#!/bin/sh\\nwhile ! acme deploy; do :; done\\n' > retry.sh
  printf '#!/bin/sh\\necho deploying\\n' > deploy.sh; chmod +x *.sh
  echo '{"scripts":{"ship":"acme build && acme deploy"}}' > package.json`;

/** The lines that one pass on the hold covers. Each of them is held without it. */
function covered(value, lines, mode) {
  const { holds, text, exec } = createProject(SET_UP).hold(value);
  const hold = { placed: { ...holds[0], value }, pass: { steps: [1], uses: [] } };
  const state = { holds: new Map([['h0', hold]]) };
  const attempt = mode === 'gate' ? { layer: 'exec' } : { layer: 'foresight', sees: 'nothing' };
  return lines.filter((line) => {
    const found = Array.isArray(line) ? exec(line) : text(line, mode);
    expect(found.matches, String(line)).not.toEqual([]);
    return applyReleases(new Map([[{}, found]]), attempt, { state, now }).refused.length === 0;
  });
}

const ONCE = ['acme deploy', 'f() { acme deploy; }; f', 'for x in 1; do acme deploy; done', 'trap "acme deploy" EXIT'];
const OFTEN = [
  'acme deploy; acme deploy web',
  'for x in 1 2; do acme deploy; done',
  'for x in $(ls); do acme deploy; done',
  'until acme deploy; do sleep 1; done',
  'f() { acme deploy; }; f; f',
  'f() { acme deploy || f; }; f',
  'ls | xargs -n1 acme deploy',
  'parallel acme deploy ::: a b',
  'parallel --retries 3 acme deploy ::: a',
  'find . -exec acme deploy {} \\;',
  'watch acme deploy',
  'trap "acme deploy" USR1',
];

test('without the gate, a pass covers only a step that cannot repeat', () => {
  expect(covered('acme deploy', [...ONCE, ...OFTEN, './retry.sh'], 'step')).toEqual(ONCE);
  expect(covered('npm run ship', ['npm run ship', 'npm run ship; acme deploy'], 'step')).toEqual(['npm run ship']);
});

test.each(['ssh prod', 'docker exec box sh -c'])('nor does it cover repeats behind %s', (handOff) => {
  const sent = (lines) => lines.map((line) => [...handOff.split(' '), line]);
  expect(covered('acme deploy', sent([...ONCE, ...OFTEN, 'acme deploy; $NEXT']), 'gate')).toEqual(sent(ONCE));
});

test('the gate counts execs, so it lets their loop start, but not a shell whose admission would cover them', () => {
  const counted = ['for x in 1 2; do ./deploy.sh; done', '. ./deploy.sh'];
  const uncounted = ['. ./deploy.sh; ./deploy.sh', '. ./deploy.sh; while sleep 1; do ./deploy.sh; done'];
  expect(covered('./deploy.sh', [...counted, ...uncounted], 'gate')).toEqual(counted);
});

test('an SQL script may have a released statement once', () => {
  const once = ['psql -c "begin; delete from users; commit"', 'psql -c "drop table users"'];
  const often = ['psql -c "delete from users; delete from users"'];
  expect(covered('DELETE FROM users', [...once, ...often], 'step')).toEqual(once);
});
