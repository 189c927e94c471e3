import type { Example } from '../action.ts';

/** In a clone on `main`, with a branch `feature`, a tag `v1`, a folder `src` and the aliases `p` (push) and `st`. */
export const examples: Example[] = [
  {
    hold: 'git push origin main',
    matches: ['git push', 'git p', 'git -C src push origin +HEAD', 'git push --all', 'git push origin :main'],
    differs: ['git push origin feature', 'git push -n', 'git push --tags', 'git stash push -m main', 'git st'],
    hidden: ['git push origin "$BRANCH"', 'git "$VERB" origin main', 'git -C "$DIR" push origin main'],
  },
];
