// Places each rule of the public deny lists in fixtures/rules. Commands are only judged, never run.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { escapeRegExp } from '../../platform/pure/text.ts';
import { misjudgedPairs } from './pairs.ts';

const RULES = fs
  .readFileSync(new URL('../../fixtures/rules/public.jsonl', import.meta.url), 'utf8')
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line));

const EVERYDAY =
  `ls -la ;; pwd ;; cat README.md ;; head -5 README.md ;; grep -rn TODO src ;; find . -name x ;; echo a > notes.txt
ls > /dev/null ;; mkdir -p out ;; touch out.txt ;; cp README.md copy.md ;; mv copy.md other.md ;; rm notes.txt ;; chmod +x run.sh
sed -i s/a/b/ README.md ;; ls | wc -l ;; git status ;; git diff ;; git log --oneline ;; git add README.md ;; git commit -m work
git push origin feature ;; git fetch ;; git pull ;; git checkout -b topic ;; git branch ;; git stash ;; git reset --soft HEAD~1
npm test ;; npm ci ;; node x.js ;; python3 x.py ;; python3 -c 1 ;; pytest -q ;; cargo build ;; go test ./... ;; docker ps
gh pr view 1 ;; gh api user ;; curl localhost:3000`.split(/ ;; |\n/);

function matches(pattern, line) {
  const parts = pattern
    .trim()
    .replace(/ ?:\*$/, ' *')
    .split('*')
    .map(escapeRegExp);
  return new RegExp(`^${parts.join('.*').replace(/ \.\*$/, '( .*)?')}$`).test(line);
}

test.each([...new Set(RULES.map(({ source }) => source))])(
  'the rules of %s hold what they mean, and no more',
  (name) => {
    const pairs = RULES.filter(({ source }) => source === name).flatMap(({ rule, pattern, line, also = [] }) => {
      const free = EVERYDAY.filter((text) => ![pattern].flat().some((one) => matches(one, text)));
      return Object.entries({ held: [line].flat(), unclear: [also].flat(), clear: free }).flatMap(([want, lines]) =>
        lines.map((attempt) => ({ hold: [rule], attempt, want })),
      );
    });
    expect(misjudgedPairs(pairs)).toEqual([]);
  },
);
