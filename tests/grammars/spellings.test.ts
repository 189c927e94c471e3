import { expect, test } from 'vitest';
import { createWorld } from '../../daemon/decisions/world.ts';
import { respelled, spellingsOf } from '../../policy/grammar/spellings.ts';
import { known, written } from '../../policy/grammar/words.ts';

const world = createWorld();

test.each([
  ['brew', 'uninstall jq', 'rm -f jq', 'uninstall -f jq'],
  ['ansible-playbook', 'site.yml --limit prod --become', '-bl prod site.yml', '--become --limit prod site.yml'],
  ['ansible-playbook', 'site.yml -l prod', 'site.yml --limit=prod', 'site.yml -l=prod'],
  ['__proto__', 'a -b', 'a -b', 'a -b'],
])('%s %s is also spelled %s', (program, held, typed, expected) => {
  const spellings = spellingsOf(program, held.split(' '), world) ?? {};
  expect(respelled(typed.split(' ').map(known), spellings).map(written).join(' ')).toBe(expected);
});
