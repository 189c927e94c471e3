// Finds what writers put in the place of a value, such as `<branch>`, `{id}` or `BRANCH_NAME`.
import { ANY_PACKAGE } from '../programs/any-package.ts';
import { outsideQuotes, quotedParts } from './decorations.ts';

const SLOT = String.raw`<[A-Za-z](?:[\w ./|-]{0,40}\w)?>(?!\w)|(?<![$@^%{])\{[A-Za-z][\w-]{0,40}\}(?!\})|(?<!\$)\{\{ ?[A-Za-z][\w-]{0,40} ?\}\}`;
const LONE_SLOT = new RegExp(
  String.raw`(?<=^|\s)(?:(["']?)(?:${SLOT})\1(?:\.\.\.|…)?|\[(?:${SLOT}|[a-z-]{4,})(?: ?\.\.\.)?\](?:\.\.\.)?|…)(?=$|[\s;])`,
  'g',
);
const INNER_SLOT = new RegExp(String.raw`(?<!<)(?:${SLOT})|…|(?<=:\/\/\S{1,200}\/)\.\.\.`, 'g');
const QUOTED_WITH_SLOTS = new RegExp(`^.(?:(?:${SLOT}).$|\\w+://|(?:drop|truncate|delete|update|alter|insert) )`, 'i');

const THING =
  'BRANCH|REMOTE|REPO|TAG|VERSION|COMMIT|FILE|DIR|FOLDER|PATH|URL|HOST|SERVER|IMAGE|CONTAINER|VOLUME|POD|NAMESPACE|' +
  'CLUSTER|RELEASE|SERVICE|DEPLOYMENT|STACK|APP|PROJECT|PACKAGE|BUCKET|INSTANCE|DATABASE|DB|TABLE|USER|ENV|PR|ISSUE';
/** A placeholder with no brackets: `BRANCH`, `BRANCH_NAME`, `TARGET_BRANCH`, `YOUR_KEY`, `branch-name` or `your-app`. */
const BARE_SLOT = new RegExp(
  String.raw`(?<=[\s/:=@])(?<![<>]\s?)(?:${[
    `(?:[A-Z]+[_-]){0,3}(?:(?:${THING})?NAME|ID|PID|NUMBER|SHA|HASH)`,
    // `docs/RELEASE.md` and `app/VERSION` are files, even before they are made.
    String.raw`(?!(?<=/)(?:VERSION|RELEASE))(?:[A-Z]+[_-]){0,3}(?:${THING})(?!\.)`,
    '(?:YOUR|your)(?:[_-][A-Za-z]+){1,3}',
    `(?:${THING.toLowerCase()})[_-]name`,
  ].join('|')})(?=$|[\s/:;@]|\.\w)`,
  'g',
);
/** In these commands a word such as `DB_NAME` is the real name of a variable or key, or is searched for. */
const NAMES_VARIABLES =
  /(?:^|[\s:]|\w-)(?:secrets?|variables?|vars?|parameters?|env|config|unset|export|printenv|vault|redis-cli|[ef]?grep|rg)(?:$|[\s:])/;
/** Even there, these are placeholders: `SECRET_NAME`, and the value of an option that does not name the variable. */
const NO_VARIABLE =
  /(?:\s(?:YOUR_\w+|(?:SECRET|VAR|VARIABLE|KEY|PARAMETER)_NAME)|\s-(?!-(?:names?|key|secret-id)\b)[\w-]+[ =]\S+)$/;

/** Without its package, an install is another command: it installs what the project already lists. */
const PACKAGE_SLOT = new RegExp(
  String.raw`(?<=\b(?:p?npm|yarn|bun|pip3?) (?:install|i|add)(?: (?!-[rce] |--(?:requirement|constraint|editable) )-[\w-]+){0,8} )(["']?)(?:${SLOT})\1(?:\.\.\.|…)?(?=$|[\s;])`,
  'g',
);

/** The word that stands for any words, or none. */
export const ANY = '...';
export const isAnything = (word: string | undefined): boolean => word === ANY || word === '*';

/** Puts `<…>` around each placeholder that has no brackets. `isReal` says whether a word names something here. */
function withBrackets(text: string, isReal: (word: string) => boolean): string {
  const namesVariables = NAMES_VARIABLES.test(text);
  const bracketed = (word: string, at: number, part: string): string => {
    const marked = word.replace(BARE_SLOT, '<$&>');
    if (marked === word) return word;
    const isVariable = namesVariables && !NO_VARIABLE.test(part.slice(Math.max(0, at - 40), at + word.length));
    return isVariable || isReal(word.trim()) ? word : marked;
  };
  return outsideQuotes(text, (part) => part.replace(/[<>]?\s?[^\s<>]+/g, bracketed));
}

/** A placeholder that is a word becomes `...`, and one inside a word `*`. */
export function withPlainPlaceholders(text: string, isReal: (word: string) => boolean): string {
  return quotedParts(withBrackets(text, isReal).replace(PACKAGE_SLOT, '\0'))
    .map((part, at) => {
      if (at % 2 === 0) return part.replace(LONE_SLOT, ANY).replace(INNER_SLOT, '*');
      return QUOTED_WITH_SLOTS.test(part) && !/^'\{/.test(part) ? part.replace(INNER_SLOT, '*') : part;
    })
    .join('')
    .replaceAll('\0', `'${ANY_PACKAGE}'`)
    .replace(/(?<=\s)(["'])\*\1(?=$|\s)/g, (word) => (text.includes(word) ? word : ANY))
    .replace(/(?<= run [\w:-]+):\*$/, '*')
    .replace(/(?<=\w| --):\*$/, ` ${ANY}`);
}
