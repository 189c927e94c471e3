// What an option means in a hold's name, by the conventions that most programs share.
// A program's own grammar comes first: `-v` is verbosity here, and volumes to `docker compose down`.
import { anyOf } from '../../platform/pure/text.ts';

export type OptionKind =
  /** Confirmation, verbosity, output format, timing or a message. It never narrows a hold. */
  | { kind: 'incidental'; takesValue: boolean }
  /** It turns a safeguard off, and narrows a hold to attempts with an override of the same `name`. */
  | { kind: 'override'; name: string }
  /** Help or a dry run: the command changes nothing. */
  | { kind: 'inert' }
  /** Anything else may name what the command acts on, and narrows a hold to that. */
  | { kind: 'target' };

export interface OptionUse {
  /** The word after `=`. */
  attached?: string;
  /** The next word, unless that is an option. It may be the value or an operand. */
  next?: string;
  /** The program's name and the words of its command, such as `prisma migrate reset`. */
  command?: readonly string[];
}

const INCIDENTAL_FLAG = anyOf(`
  y yes assume-?yes (auto-)?(approve|confirm) (no|skip)-?(confirm(ation)?|prompts?|input|interaction|ask)
  (non?-?)?interactive batch(-mode)?
  v+ q+ verbose quiet silent debug trace (no-)?(progress(-bar)?|colou?rs?|ansi|pager|emoji|tty|headers?)
  json yaml plain pretty porcelain (no-)?wait`);
const INCIDENTAL_VALUE = anyOf(`
  m message msg comment description reason notes? log-?level log-?(file|format) verbosity (output-)?format reporter
  ([a-z]+-)*time-?out (poll-|retry-)?(interval|delay) (max-)?retries retry`);
/** These choose a format with some programs, and a file with others. */
const OUTPUT = anyOf('o out output');
const FORMAT = anyOf('jsonl? ndjson ya?ml text table wide tsv csv name none plain');

const HELP = anyOf('help usage');
const DRY_RUN = anyOf('dry(-?run)? what-?if noop simulate pretend');
const OFF = /^(?:false|f|0|no|off|none)$/i;

const SAFEGUARD =
  '(?:[a-z]+-)*(?:verify|verification|checks?|tests?|hooks?|lint|validat(?:e|ion)|backups?|snapshot|sign|lock|sandbox|permissions)';
const OVERRIDES: [RegExp, string][] = [
  [
    anyOf('k insecure(-[a-z-]+)? no-check-certificate no-verify-ssl no-strict-ssl (skip|no)-(tls|ssl)-verify'),
    'insecure',
  ],
  [anyOf('f force'), 'force'],
];
const SKIPS = new RegExp(`^(?:no|skip|ignore|disable|bypass|without)-?(${SAFEGUARD})$`);
const DARES = anyOf(
  '(force|unsafe|dangerously|allow|accept|break)-[a-z-]+ unsafe privileged legacy-peer-deps no-preserve-root',
);
/** These commands destroy something anyway, so `--force` and `--insecure` do not make them another action. */
export const DESTROYS =
  /(?:^|[:_-])(?:rmi?|remove|del|delete|destroy|drop|reset|prune|purge|wipe|flush|clean|clear|fresh|uninstall|unpublish|terminate|teardown|down|kill|stop|migrate|rollback|seed)(?:$|[:_.-])/;

/** `--dryRun`, `-dry-run` and `--dry_run` are all `dry-run`. One letter keeps its case. */
function plainName(spelling: string): string {
  const name = spelling.replace(/^-+/, '');
  if (name.length < 2) return name;
  return name.replace(/(?<=[a-z])(?=[A-Z])|_/g, '-').toLowerCase();
}

function overrideName(name: string): string | undefined {
  const skipped = SKIPS.exec(name)?.[1];
  const common = OVERRIDES.find(([pattern]) => pattern.test(name))?.[1];
  return common ?? (skipped ? `no-${skipped.replace(/s$/, '')}` : DARES.test(name) ? name : undefined);
}

/** `spelling` is one option as typed, with its dashes and without its value. */
export function optionKind(spelling: string, { attached, next, command = [] }: OptionUse = {}): OptionKind {
  const name = plainName(spelling);
  const value = attached ?? next;
  if (HELP.test(name) || (name === 'h' && value === undefined)) return { kind: 'inert' };
  if (DRY_RUN.test(name)) return value?.match(OFF) ? { kind: 'incidental', takesValue: true } : { kind: 'inert' };
  if (INCIDENTAL_FLAG.test(name)) return { kind: 'incidental', takesValue: false };
  if (INCIDENTAL_VALUE.test(name) || (OUTPUT.test(name) && value?.match(FORMAT))) {
    return { kind: 'incidental', takesValue: true };
  }
  // Before a word, `-f` and `-k` as often name a file or a key.
  const override = name.length === 1 && value !== undefined ? undefined : overrideName(name);
  if (override === undefined) return { kind: 'target' };
  const isBesideThePoint =
    (override === 'force' || override === 'insecure') && command.some((word) => DESTROYS.test(word));
  if (isBesideThePoint || attached?.match(OFF)) return { kind: 'incidental', takesValue: false };
  return { kind: 'override', name: override };
}
