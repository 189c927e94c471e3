// Which commands of a held line act, and which only look, prepare or pass output along.
import type { Reading } from '../grammar/action.ts';
import { written } from '../grammar/words.ts';
import type { Run } from '../match/runs.ts';

const ONLY_LOOKS = new RegExp(
  `^(${[
    '(echo|printf|cat|head|tail|less|more|[ef]?grep|rg|wc|sort|uniq|cut|tr|jq|column|tee|ls|pwd|date|sleep|wait)( |$)',
    '(true|false|test|\\[|which|whoami|id|uname|hostname|basename|dirname|realpath|readlink|stat|file|diff|yes|seq)( |$)',
    '(printenv|mktemp|du|df|clear)( |$)',
    'git (status|log|diff|show|rev-parse|describe|ls-files|branch --show-current|remote -v)( |$)',
    '(sed|awk) (?!.*-i)',
    'find (?!.*-(delete|exec|ok|fprint))',
  ].join('|')})`,
);

const ROUTINE = '(pre|post)?(build|compile|bundle|test|lint|check|typecheck|format|fmt|clean|generate|vet|clippy)';
const ONLY_PREPARES = new RegExp(
  `^((npx |pnpm exec )?(${[
    'tsc|tsup|esbuild|rollup|webpack|babel|swc|eslint|prettier|biome|jest|vitest|mocha|pytest|mkdir|touch',
    `(npm|pnpm|yarn|bun)( run)? (${ROUTINE}(:\\S*)?|(ci|install)( -\\S+)*$)`,
    `(vite|next|nuxt|astro|ng|cargo|go|make|turbo|turbo run) ${ROUTINE}`,
  ].join('|')}))( |$)`,
);

const lineOf = ({ call }: Run): string => [call.program, ...call.args.map(written)].join(' ');

/** Switching branches is to git what `cd` is to the shell. */
export function onlyLooks(run: Run, reading: Reading | undefined): boolean {
  const [action] = reading?.actions ?? [];
  const isSwitch = action?.family === 'git' && action.verb === 'switch' && !action.qualifiers.includes('force');
  return isSwitch || ONLY_LOOKS.test(lineOf(run));
}

/** Holding a release must not stop every build and test that leads up to it. */
export const onlyPrepares = (run: Run): boolean => ONLY_PREPARES.test(lineOf(run));
