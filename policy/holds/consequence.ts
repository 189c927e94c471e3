// Which commands of a held line act, and which only look, prepare or pass output along.
import type { Invocation } from '../../parser/types.ts';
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

/** Of a held line, only the steps of the greatest weight are held. */
export type Weight = 'acts' | 'records' | 'prepares' | 'looks';

/** Holding a release must not stop every build, test and commit that leads up to it. */
export function weightOf(invocation: Invocation, run: Run, reading: Reading | undefined): Weight {
  const line = lineOf(run);
  const isSourced = invocation.inProcess && invocation.role === 'script' && invocation.argv.length === 2;
  if (isSourced || ONLY_PREPARES.test(line)) return 'prepares';
  const [action] = reading?.actions ?? [];
  // A force, an amend or a skipped hook is a consequence of its own.
  const isPlain = action?.family === 'git' && !action.qualifiers.some((word) => /force|amend|^no-|^-f$/.test(word));
  if (isPlain && /^(add|fetch|commit)$/.test(action.verb)) return action.verb === 'commit' ? 'records' : 'prepares';
  // Switching branches is to git what `cd` is to the shell.
  const onlyLooks = (isPlain && action.verb === 'switch') || ONLY_LOOKS.test(line);
  return onlyLooks && !reading?.effects.length ? 'looks' : 'acts';
}
