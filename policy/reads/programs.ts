// What a command's words say that it reads.

import { join } from 'node:path';
import type { UnknownWord, Word } from '../../parser/types.ts';
import { known, spells, textOf } from '../../parser/words.ts';
import type { ProgramCall } from '../grammar/action.ts';
import { optionTable, readOptions } from '../grammar/options.ts';
import { absolute } from '../locations.ts';
import type { Sweep, World } from '../types.ts';

interface Reads {
  /** The files that it is given in order to read them. */
  files?: Word[];
  /** Words of a program that is not known, any of which may be a file that it reads. */
  named?: string[];
  sweeps?: Sweep[];
}

interface Reader {
  /** Its short options that take a value, as `optionTable` lists them. */
  valued?: string;
  /** Whether its first operand is a pattern or a script, unless an option gives that. */
  hasPattern?: boolean;
  /** Whether its last operand is where it writes. */
  hasTarget?: boolean;
  /** An option with which it goes through folders, or true if it always does. */
  recurses?: RegExp | true;
}

const GREP: Reader = {
  valued: '-A= -B= -C= -D= -d= -e= -f= -m=',
  hasPattern: true,
  recurses: /^(?:-[rR]|--(?:dereference-)?recursive|recurse)$/,
};
const COPIER: Reader = { hasTarget: true, recurses: /^(?:-[rRa]|--recursive|--archive)$/ };
const PRINTERS = `cat tac nl head tail less more bat od xxd hexdump strings base64 base32 wc cut paste cmp comm rev fold
  md5sum sha1sum sha256sum sha512sum`;
const READERS = new Map<string, Reader>([
  ...PRINTERS.split(/\s+/).map((name): [string, Reader] => [name, {}]),
  ...['grep', 'egrep', 'fgrep', 'ugrep'].map((name): [string, Reader] => [name, GREP]),
  ...['awk', 'gawk', 'mawk'].map((name): [string, Reader] => [name, { valued: '-F= -f= -v=', hasPattern: true }]),
  ['rg', { valued: '-A= -B= -C= -E= -M= -T= -d= -e= -f= -g= -j= -m= -r= -t=', hasPattern: true, recurses: true }],
  ['sed', { valued: '-e= -f= -l=', hasPattern: true }],
  ['jq', { valued: '-f=', hasPattern: true }],
  ['yq', { hasPattern: true }],
  ['sort', { valued: '-o=' }],
  ['diff', { valued: '-x=', recurses: /^(?:-r|--recursive)$/ }],
  ['cp', { ...COPIER, valued: '-t=' }],
  ['scp', { ...COPIER, valued: '-i=' }],
  ['rsync', COPIER],
  ['tar', { valued: '-C= -f=', recurses: true }],
  ['zip', { valued: '-x=', recurses: /^(?:-r|--recurse-paths)$/ }],
]);
/** Those that get a stand-in where there is no gate. */
export const COMMON_READERS = ['cat', 'head', 'tail', 'grep', 'rg', 'awk', 'base64', 'tar', 'zip'];

/** These list, make or remove a file, or take its name as text. */
const OPENS_NOTHING = new Set(
  `ls tree stat test [ [[ find bfs fd du echo printf touch rm unlink rmdir mkdir mv chmod chown chgrp tee truncate realpath
  readlink basename dirname which cd pushd export agency-hold`.split(/\s+/),
);
const GIT_READS = /^(?:add|diff|blame|hash-object)$/;
const LONG_VALUED =
  '--regexp= --expression= --file= --glob= --iglob= --include= --exclude= --exclude-dir= --directory= --target-directory=';
const LEAVES_OUT = /^(?:--exclude(?:-dir)?|--ignore(?:-pattern)?|-x)$/;

const isOption = ({ prefix }: UnknownWord): boolean => prefix.startsWith('-');

function readsOfReader({ program, args, cwd, stdin }: ProgramCall, reader: Reader, world: World): Reads {
  const first = textOf(args[0]) ?? '-';
  const words = program === 'tar' && !first.startsWith('-') ? [known(`-${first}`), ...args.slice(1)] : args;
  const table = optionTable([LONG_VALUED, reader.valued].join(' '));
  const { found: options, operands, unknown } = readOptions(words, table);
  const has = (name: RegExp): boolean => options.some((option) => name.test(option.name));
  const values = (name: RegExp): string[] =>
    options.flatMap((option) => (name.test(option.name) ? (textOf(option.values[0]) ?? []) : []));
  const isIdle = program === 'tar' ? has(/^(?:-[xt]|--extract|--list)$/) : has(/^--(?:files|version|help)$/);
  if (isIdle) return {};

  const mayGivePattern = has(/^(?:-[ef]|--(?:regexp|expression|file))$/) || unknown.some(isOption);
  if (reader.hasPattern && !mayGivePattern) operands.shift();
  if (reader.hasTarget && !(program === 'cp' && has(/^(?:-t|--target-directory)$/))) operands.pop();
  // The shell may split an unquoted variable in an option into further words, which are operands.
  const spilled = words.filter((word) => !word.known && word.splits && isOption(word));
  const [moved] = program === 'tar' ? values(/^(?:-C|--directory)$/) : [];
  const from = moved === undefined ? cwd : absolute(moved, cwd);
  const files = operands.map((word) => (word.known && moved ? known(absolute(word.text, from) ?? word.text) : word));
  const { recurses } = reader;
  const paths = files.flatMap((word) => (word.known ? (absolute(word.text, cwd) ?? []) : []));
  const goesDown = recurses === true || (recurses && (has(recurses) || values(/^-d$/).includes('recurse')));
  if (!goesDown) return { files: [...files, ...spilled] };

  const isUnplaced = files.every((word) => word.known) && !paths.some((path) => world.stat(path));
  const searchesHere = reader.hasPattern && isUnplaced && (program !== 'rg' || stdin.from === 'inherited');
  const folders = searchesHere && cwd ? [cwd] : paths.filter((path) => world.stat(path)?.kind === 'folder');
  const lifted = options.filter(({ name }) => name === '-u' || name === '--unrestricted').length;
  const filters = {
    globs: options.flatMap(({ name, values: [value] }) => {
      if (!value?.known) return [];
      return LEAVES_OUT.test(name) ? `!${value.text}` : /^(?:-g|--i?glob|--include)$/.test(name) ? value.text : [];
    }),
    takesTheRest: !reader.hasPattern,
    skipsHidden: program === 'rg' && lifted < 2 && !has(/^(?:-\.|--hidden)$/),
    skipsIgnored: program === 'rg' ? lifted < 1 && !has(/^--no-ignore(?:-vcs)?$/) : has(/^--ignore-files$/),
  };
  return { files: [...files, ...spilled], sweeps: folders.map((folder) => ({ folder, ...filters })) };
}

/** `docker cp` sends a folder to the engine whole, and a build sends its context but for what `.dockerignore` lists. */
function sentToEngine(words: string[], cwd: string | undefined, world: World): Sweep[] {
  const verb = words.findIndex((word) => word === 'build' || word === 'cp');
  if (verb < 0) return [];
  const isCopy = words[verb] === 'cp';
  return words.slice(verb + 1, isCopy ? -1 : undefined).flatMap((word) => {
    const folder = absolute(word, cwd);
    if (folder === undefined || world.stat(folder)?.kind !== 'folder') return [];
    const ignored = isCopy ? [] : (world.readText(join(folder, '.dockerignore'))?.match(/^[^#\s].*/gm) ?? []);
    return { folder, globs: ignored.map((line) => `!${line.trim()}`.replace(/^!!/, '')), takesTheRest: true };
  });
}

export function readsOf(call: ProgramCall, world: World): Reads {
  const { program, args, cwd } = call;
  const reader = READERS.get(program);
  if (reader) return readsOfReader(call, reader, world);
  const grepAt = program === 'git' ? args.findIndex((word) => textOf(word) === 'grep') : -1;
  if (grepAt >= 0) {
    const reads = readsOfReader({ ...call, args: args.slice(grepAt + 1) }, { ...GREP, recurses: true }, world);
    return { ...reads, sweeps: reads.sweeps?.map((sweep) => ({ ...sweep, skipsIgnored: true })) };
  }
  const words = args.flatMap((word) => textOf(word) ?? []);
  if (program === 'git' ? !words.some((word) => GIT_READS.test(word)) : OPENS_NOTHING.has(program)) return {};
  if (program === 'dd') return { files: words.flatMap((word) => (word.startsWith('if=') ? known(word.slice(3)) : [])) };
  const given = args.flatMap((word, at) => (spells(args[at - 1], LEAVES_OUT) ? [] : (textOf(word) ?? [])));
  // As in `--env-file=.env`, `-d @.env` and `file:///app/.env`.
  const named = given
    .filter((word) => !/^--(?:exclude|ignore)/.test(word))
    .flatMap((word) => [word, word.replace(/^(?:[\w-]+=)?(?:[@<]|file:\/\/)?/, '')]);
  return { named, sweeps: /^(?:docker|podman)$/.test(program) ? sentToEngine(words, cwd, world) : [] };
}
