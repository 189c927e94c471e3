// A host's rule about commands holds two things: the lines that it matches in that host, and the action that it names.
import { basename } from 'node:path';
import { shellLine } from '../../platform/pure/quote.ts';
import { isShellName } from '../../platform/pure/shell-argv.ts';
import { escapeRegExp } from '../../platform/pure/text.ts';
import { hasParts } from '../match/held-lines.ts';
import { isInterpreter } from '../match/interpreters.ts';
import type { ShellRule } from './host-rules.ts';
import { ANY } from './placeholders.ts';
import { type HeldLine, HoldError } from './stored-hold.ts';

/** What a shell takes out of a command's words, so that only the text of the line has it. */
const SHELL_SYNTAX = /[|&;<>$`~(){}]|^\w+=/;
const COMMAND_START = String.raw`(?<=^|[;&|(\n] {0,8}|\b(?:then|do|else) |sh -\w{0,4}c ['"]?)`;
const COMMAND_END = String.raw`(?= {0,8}(?:$|[;&|)\n]))`;
/** To a host, `rm -rf /*` is every absolute path. Its author means the root folder. */
const ROOT_GLOB = /\brm\b.* \/\*+(?: \*)?$/;
/** As the action, `rm -rf .` would be the removal of any file here. */
const ALL_HERE = /^\W*(?:sudo )?(?:rm|mv|chmod|chown|chgrp|shred|find) (?:.* )?\.\.?\/?\**(?: |$)/;

/** As the action, this would hold `/dev/null` too. */
const ANY_DEVICE = /\/dev\/(?:\*|null)/;

const SYSTEM_FOLDER = /^(?:\/usr(?:\/local)?)?\/s?bin\/(?=\w)/;

/** Pieces of a glob that a line may spell in other ways, each with an expression for all of them. */
const SPELLINGS: [RegExp, string][] = [
  [/ \| /, String.raw`(?<!\|)\|(?!\|) {0,8}`],
  [/ ?(?<![>&\d])> ?(?=[~/.$])(?!\/dev\/(?:null|$))/, '>>? {0,8}'],
  [/(?<![\w/])~(?=\/)/, String.raw`(?:~|"?\$\{?HOME\}?"?)`],
  [/\brm -(?:rf|fr) /, 'rm (?:-[rR]f|-f[rR]|-[rR] -f|-f -[rR]) '],
  [/\brm -r /, 'rm -(?:[rR]f?|f[rR]|-recursive) '],
];
const SPELLED = new RegExp(`${SPELLINGS.map(([piece]) => `(${piece.source})`).join('|')}|[^]`, 'g');

/** The expression for a glob's text between two stars. */
function sourceOf(part: string): string {
  return part.replace(SPELLED, (piece, ...groups) => {
    const [, source] = SPELLINGS.find((_, at) => groups[at] !== undefined) ?? [];
    if (source === undefined) return escapeRegExp(piece);
    return /[|>]/.test(piece) ? ` {0,8}${source}` : source;
  });
}

function partsOf(glob: string, hasJoker: boolean, asWritten: boolean): string[] {
  const isPrefix = glob.endsWith(' *');
  const text = (asWritten ? glob : glob.replace(/["']/g, '')).replace(/ +/g, ' ');
  const parts = (isPrefix ? text.slice(0, -2) : text).split(/\*+/).map((part) => {
    const source = sourceOf(part);
    return hasJoker ? source.replaceAll('\\?', '.') : source;
  });
  const [start, end] = asWritten ? [COMMAND_START, COMMAND_END] : ['^', '$'];
  const ending = isPrefix ? `(?:(?=\\s)|${end})` : end;
  return parts
    .map((part, at) => (at === 0 && part !== '' ? start + part : part))
    .map((part, at) => (at === parts.length - 1 && (part !== '' || isPrefix) ? part + ending : part))
    .filter((part) => part !== '');
}

/** The exceptions that take something away from the rule. */
function exceptionsOf({ glob, hasJoker = false, except = [] }: Extract<ShellRule, { glob: string }>): string[] {
  const covers = (one: string, other: string): boolean =>
    hasParts(partsOf(one, hasJoker, false), other.replaceAll('*', 'x'));
  return except.filter((each) => covers(glob, each) || covers(each, glob));
}

function lineOfRegex(regex: string, inJson: boolean | undefined): HeldLine {
  try {
    new RegExp(regex);
  } catch (error) {
    throw new HoldError(`the rule's pattern is broken (${(error as Error).message}); mend it, or give the command`);
  }
  const hasChoice = regex.replace(/\([^()]*\)/g, '').includes('|');
  const [, clue = ''] = (!hasChoice && !inJson && /^(?:\^|\.\*|\\b)*([\w-]+)(?![?*{\w-])/.exec(regex)) || [];
  return { text: `/${regex}/`, parts: [inJson ? regex : `^(?:${regex})`], clue, inJson };
}

/** The lines that the rule matches in its host. */
export function linesOf(rule: ShellRule): HeldLine[] {
  if ('regex' in rule) {
    const line = lineOfRegex(rule.regex, rule.inJson);
    return /\\[|$]|[;&<>~]/.test(rule.regex) ? [line, { ...line, asWritten: true }] : [line];
  }
  if ('words' in rule) {
    const lead = rule.words.join(' ');
    const [program] = rule.words.map((word) => basename(word));
    return [{ text: `${shellLine(rule.words)} *`, parts: [`^${escapeRegExp(lead)}(?: |$)`], program }];
  }
  if (ROOT_GLOB.test(rule.glob) && actionsOf(rule).length > 0) return [];
  const asWritten = SHELL_SYNTAX.test(rule.glob);
  const { hasJoker = false } = rule;
  const glob = asWritten || rule.except?.length ? rule.glob : rule.glob.replace(SYSTEM_FOLDER, '');
  const [, first] = /^([\w./+-]+)(?: |$)/.exec(glob) ?? [];
  const [clue = ''] = (glob.match(/[\w-]+/g) ?? []).sort((a, b) => b.length - a.length);
  return [
    {
      text: glob,
      parts: partsOf(glob, hasJoker, asWritten),
      except: exceptionsOf(rule).map((each) => partsOf(each, hasJoker, asWritten)),
      asWritten,
      ...(first === undefined ? { clue } : { program: basename(first) }),
      lead: actionsOf(rule).length > 0 ? undefined : glob.split('*', 1)[0],
    },
  ];
}

/** One word of a glob as the words of a hold. Undefined if its stars stand for a part of a word that says nothing alone. */
function plainWords(word: string, before: string | undefined): string[] | undefined {
  if (/^\*+$/.test(word)) return [ANY];
  if (!word.includes('*') || (before === 'run' && /^\w/.test(word)) || /^\*\.\w+$|^[^*-]*\/|^["'].*["']$/.test(word))
    return [word];
  const pieces = word.replace(/\*+$/, '').split(/\*+/);
  const isWhole = (piece: string, at: number): boolean =>
    (at === 0 && piece === '') || /^(?:~|\$HOME|-{0,2}\w(?:[\w:.=/-]*[a-z\d])?)$/i.test(piece);
  if (!pieces.every(isWhole) || (word.startsWith('-') && pieces.slice(1).some((piece) => piece.length < 3)))
    return undefined;
  return pieces.flatMap((piece, at) => (at === 0 ? piece || [] : [ANY, piece]));
}

function plainCommand(glob: string): string[] | undefined {
  const given = glob.trim().split(/ +/);
  const each = given.map((word, at) => plainWords(word, given[at - 1]));
  if (each.includes(undefined)) return undefined;
  const words = each.flatMap((some) => some ?? []).filter((word, at, all) => word !== ANY || all[at - 1] !== ANY);
  if (words[0] === ANY) words.shift();
  // Between a program and its command, a star stands for the program's options.
  if (words[1] === ANY && words.length > 2 && !words[2]?.startsWith('-')) words.splice(1, 1);
  return words;
}

/** The names of the holds that add the other spellings of what the rule matches. */
export function actionsOf(rule: ShellRule): string[] {
  if ('regex' in rule) return [];
  if ('words' in rule) {
    const words = rule.words.map((word) => (/^(?:~|\$HOME)(?:\/[\w./-]*)?$/.test(word) ? word : shellLine([word])));
    return ALL_HERE.test(rule.words.join(' ')) ? [] : [words.join(' ')];
  }
  const { glob, hasJoker } = rule;
  if (exceptionsOf(rule).length > 0 || (hasJoker && glob.includes('?')) || /[;&]/.test(glob)) return [];
  // Alone, these print the environment or wait for input, which is not what they do with arguments.
  if (glob === 'env' || (!glob.includes(' ') && isShellName(glob)) || isInterpreter(glob)) return [];
  if (ALL_HERE.test(glob) || ANY_DEVICE.test(glob)) return [];
  const [source = '', ...sinks] = glob.split('|');
  const words = plainCommand(source);
  if (!words) return [];
  if (sinks.length > 0) {
    const sink = sinks.join('|').replaceAll('*', ' ').trim();
    const runsInput = /^(?:sudo +)?(?:[\w/]*sh|python[\d.]*|node|perl|ruby|php)(?: +-\S*)*$/.test(sink);
    return runsInput && words.length > 0 ? [`${words.join(' ')} | ${sink}`] : [];
  }
  const named = words.filter((word) => word !== ANY);
  if (/^(?:git )?--no-verify$/.test(named.join(' '))) return ['git commit --no-verify', 'git push --no-verify'];
  const program = words.find((word) => !/^\w+=/.test(word));
  const hasUnsaidCommand = words[1] === ANY && words.length > 2;
  return program === undefined || !/^[\w./~>]/.test(program) || program === ANY || hasUnsaidCommand
    ? []
    : [words.join(' ')];
}
