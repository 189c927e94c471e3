// Finds a held command among the arguments of a program that may run it, here or somewhere else.

import { basename } from 'node:path';
import type { Elsewhere, Word } from '../../parser/types.ts';
import { spelling } from '../../parser/values.ts';
import { known, spells, textOf } from '../../parser/words.ts';
import { isShellName } from '../../platform/pure/shell-argv.ts';
import { anyOf } from '../../platform/pure/text.ts';
import { startOf } from '../grammar/words.ts';
import { isProduct } from './built-in-holds.ts';
import { isHandOff, isHandOffProgram } from './hand-offs.ts';
import type { HoldSet } from './hold-set.ts';
import { isInterpreter } from './interpreters.ts';
import type { Mentions } from './mentions.ts';
import type { Run } from './runs.ts';

type Carried = { argv: Word[] } | { text: string };

/** To these an argument is text, or the name of a file or a process. Leaving one out costs doubt, never a miss. */
const RUNS_NO_ARGUMENT = anyOf(`
  echo printf true false test \\[ expr yes logger notify-send say figlet cowsay wall
  man info tldr cheat whatis apropos help which whereis type
  [efz]?grep rg ag ack g?sed jq yq tr cut sort uniq comm paste column fold fmt nl wc
  cat tac bat less more head tail od xxd hexdump strings base64 (md5|sha\\d*|b2|ck)sum diff cmp patch
  ls tree stat file du realpath readlink basename dirname ldd find fd locate
  cp mv ln rm rmdir unlink shred mkdir touch tee install truncate chmod chown chgrp zip unzip gzip gunzip
  ps pgrep pkill pidof killall lsof
  nano code shellcheck shfmt prettier eslint biome black ruff flake8 pylint mypy rubocop py_compile compileall`);

/** These take files by name, but have options whose value is a command line, as `rsync -e` and `vim -c` do. */
const RUNS_ONLY_LINES = anyOf('tar scp rsync n?vim? emacs');
const AWK = anyOf('[gmn]?awk');
/** What code needs in order to start a program. */
export const STARTS_PROGRAMS =
  /system|popen|spawn|exec|subprocess|child_process|passthru|getline|Command|`|%x|\bqx\b|\| *"/;
const LITERAL = /"([^"\n]*)"|'([^'\n]*)'|`([^`\n]*)`/g;
const LIST_OF_LITERALS = /(?:"[^"\n]*"|'[^'\n]*')(?:\s*,\s*\[?\s*(?:"[^"\n]*"|'[^'\n]*'))+/g;

/** The same for some subcommands of programs that do run commands. */
const TEXT_SUBCOMMANDS = new Map([
  [
    'git',
    anyOf(
      'add blame branch checkout commit config diff grep help log ls-files merge mv notes restore rev-list rm shortlog show stash status tag update-index',
    ),
  ],
  ['gh', anyOf('issue pr release gist search label')],
  ['glab', anyOf('issue mr release snippet label')],
]);

const OF_PACKAGES = anyOf('(un|re)?install add remove purge upgrade update info show search list');
const PROSE_OPTION = '(-m|--(message|msg|body|title|subject|summary|description|notes?|comment|reason|grep|search))';
const [BEFORE_PROSE, WITH_PROSE] = [anyOf(PROSE_OPTION), new RegExp(`^${PROSE_OPTION}(=|$)`)];
/** Where a command may start inside a longer argument, as in `--run=x`, `["x"]` and `do script "x"`. */
const INNER_TEXT = /^[\w.-]+=(.+)$|"([^"]+)"|'([^']+)'/gs;

/** One word and its options before a command, as in `shell git push`. After more words it is a sentence. */
const AFTER_ONE_WORD = /^\s*([\w./-]+)(?:\s+-\S*)*\s+((\S+).*)$/s;

/** Whether the word is an option whose value is prose in any program, or is that value. */
export function isProse(word: Word, before: Word | undefined): boolean {
  return spells(before, BEFORE_PROSE) || WITH_PROSE.test(startOf(word));
}

export function runsNoArgument({ names, call }: Run): boolean {
  const isOperand = (word: Word, at: number): boolean =>
    spells(word, /^(?!-)/) && !spells(call.args[at - 1], /^-[CcR]$/);
  const verb = call.args.find(isOperand);
  // These mostly show a message or a file.
  if (/^(osascript|open)$/.test(call.program)) {
    const texts = [...call.args, ...(call.stdin.from === 'text' ? [call.stdin.text] : [])].map(spelling);
    return !texts.includes('--args') && !isHandOff([call.program, ...texts]);
  }
  const takesText = (name: string): boolean => {
    const subcommands = TEXT_SUBCOMMANDS.get(name);
    return textOf(verb) === 'help' || (subcommands !== undefined && spells(verb, subcommands));
  };
  return names.some((name) => RUNS_NO_ARGUMENT.test(name) || isProduct(name) || takesText(name));
}

function* textsIn(text: string, mentions: Mentions): Generator<Carried> {
  if (!/[\s/]/.test(text) || mentions.programsIn(text).length === 0) return;
  // Editors and database clients mark a shell command with `!`.
  if (/\s|^\.?\//.test(text)) yield { text: text.replace(/^[\s:+\\]*!+/, '') };
  const [, wrapper, rest, program] = AFTER_ONE_WORD.exec(text) ?? [];
  if (wrapper && rest && program && !RUNS_NO_ARGUMENT.test(wrapper) && mentions.byProgram.has(basename(program)))
    yield { text: rest };
  for (const found of text.matchAll(INNER_TEXT)) yield* textsIn(found.slice(1).join(''), mentions);
}

/** The strings of code that can start programs, each alone and as lists of words. */
function* commandsInCode(code: string, mentions: Mentions): Generator<Carried> {
  if (mentions.programsIn(code).length === 0 || !STARTS_PROGRAMS.test(code)) return;
  const literalsOf = (text: string): string[] => [...text.matchAll(LITERAL)].map(([literal]) => literal.slice(1, -1));
  for (const literal of literalsOf(code)) yield* textsIn(literal, mentions);
  for (const [list] of code.matchAll(LIST_OF_LITERALS))
    if (mentions.programsIn(list).length > 0) yield { argv: literalsOf(list).map(known) };
}

function* commandsAmong(run: Run, mentions: Mentions): Generator<Carried> {
  const { args, stdin } = run.call;
  if (run.text !== undefined) yield* commandsInCode(run.text, mentions);
  if (run.names.some((name) => AWK.test(name))) return yield* commandsInCode(args.map(textOf).join('\n'), mentions);
  // The options of shells and interpreters are known, and their script is a run of its own.
  if (runsNoArgument(run) || run.names.some((name) => isShellName(name) || isInterpreter(name))) return;
  if (stdin.from === 'text' && stdin.text.known) yield* textsIn(stdin.text.text, mentions);
  const takesFiles = run.names.some((name) => RUNS_ONLY_LINES.test(name));
  if (run.path === undefined && run.word?.known && /\s/.test(run.word.text)) yield { text: run.word.text };
  for (const [at, word] of args.entries()) {
    const before = textOf(args[at - 1]);
    const text = startOf(word);
    if (text === '--help') return;
    if (isProse(word, args[at - 1]) || (takesFiles && !/\s/.test(text))) continue;
    const held = word.known && !/[\s=]/.test(text) ? mentions.byProgram.get(basename(text)) : [];
    if (held.length === 0) {
      if (/[\s="']/.test(text)) yield* textsIn(text, mentions);
    } else if (before && (isShellName(before) || isInterpreter(basename(before)))) yield { argv: args.slice(at - 1) };
    else {
      // One bare name, as in `apt install terraform`, is not yet a command.
      const isCommand = /^\.{0,2}\//.test(text) || before === '--' || run.names.some(isHandOffProgram);
      const hasOperand = spells(args[at + 1], /^\w/) && !args.some((arg) => spells(arg, OF_PACKAGES));
      if (!isCommand && !hasOperand && held.every(({ words }) => words.length === 0)) continue;
      const isBareScript = !text.includes('/') && held.every(({ name }) => name === undefined);
      yield { argv: [isBareScript ? known(`./${text}`) : word, ...args.slice(at + 1)] };
    }
  }
}

/** The commands that a run's arguments would be if its program ran them: here, and on each held host that they name. */
export function* carriedBy(run: Run, set: HoldSet): Generator<{ carried: Carried; elsewhere?: Elsewhere }> {
  for (const carried of commandsAmong(run, set.mentions)) {
    yield { carried };
    const words = run.call.args.map(textOf).join(' ').toLowerCase();
    for (const target of new Set(set.commands.all.map(({ on }) => on))) {
      if (target && words.includes(target))
        yield { carried, elsewhere: { service: run.call.program, target, sameFiles: false } };
    }
  }
}

/** Sockets on which the C library asks for names, and logs. */
const LOOKUP_SOCKET =
  /^(\/dev\/log$|(\/var)?\/run\/(nscd|nslcd|systemd\/(resolve|userdb|journal))\/|\/var\/lib\/sss\/pipes\/)/;
const DNS_PORT = 53;

/** Whether a connection is one that any program makes, and that cannot run a command. */
export function isOnlyLookup(address: string, port: number): boolean {
  return port === DNS_PORT || LOOKUP_SOCKET.test(address);
}
