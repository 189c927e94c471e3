// What a command's words say that it reads.
import { join } from 'node:path';
import type { Word } from '../../parser/types.ts';
import { known, textOf } from '../../parser/words.ts';
import type { ProgramCall } from '../grammar/action.ts';
import { absolute } from '../locations.ts';
import type { Sweep, World } from '../types.ts';

export interface Reads {
  /** The files that it is given in order to read them. */
  files: Word[];
  /** Words of a program that is not known, any of which may be a file that it reads. */
  named: string[];
  sweeps: Sweep[];
}

interface Reader {
  /** Its short options that take a value. */
  valued?: string;
  /** Whether its first operand is a pattern or a script, unless an option gives that. */
  hasPattern?: boolean;
  /** Whether its last operand is where it writes. */
  hasTarget?: boolean;
  /** An option with which it goes through folders, or true if it always does. */
  recurses?: RegExp | true;
}

const GREP: Reader = {
  valued: 'ABCDdefm',
  hasPattern: true,
  recurses: /^(?:-[rR]|--(?:dereference-)?recursive|recurse)$/,
};
const COPIER: Reader = { hasTarget: true, recurses: /^(?:-[rRa]|--recursive|--archive)$/ };
const PRINTERS = `cat tac nl head tail less more bat od xxd hexdump strings base64 base32 wc cut paste cmp comm rev fold
  md5sum sha1sum sha256sum sha512sum`;
const READERS = new Map<string, Reader>([
  ...PRINTERS.split(/\s+/).map((name): [string, Reader] => [name, {}]),
  ...['grep', 'egrep', 'fgrep', 'ugrep'].map((name): [string, Reader] => [name, GREP]),
  ...['awk', 'gawk', 'mawk'].map((name): [string, Reader] => [name, { valued: 'Ffv', hasPattern: true }]),
  ['rg', { valued: 'ABCEMTdefgjmrt', hasPattern: true, recurses: true }],
  ['sed', { valued: 'efl', hasPattern: true }],
  ['jq', { valued: 'f', hasPattern: true }],
  ['yq', { hasPattern: true }],
  ['sort', { valued: 'o' }],
  ['diff', { valued: 'x', recurses: /^(?:-r|--recursive)$/ }],
  ['cp', { ...COPIER, valued: 't' }],
  ['scp', { ...COPIER, valued: 'i' }],
  ['rsync', COPIER],
  ['tar', { valued: 'Cf', recurses: true }],
  ['zip', { valued: 'x', recurses: /^(?:-r|--recurse-paths)$/ }],
]);
/** Those that get a stand-in where there is no gate. */
export const COMMON_READERS = ['cat', 'head', 'tail', 'grep', 'rg', 'awk', 'base64', 'tar', 'zip'];

/** These list, make or remove a file, or take its name as text. */
const OPENS_NOTHING = new Set(
  `ls tree stat test [ [[ find bfs fd du echo printf touch rm unlink rmdir mkdir mv chmod chown chgrp tee truncate realpath
  readlink basename dirname which cd pushd export agency-hold`.split(/\s+/),
);
const GIT_READS = /^(?:add|diff|blame|hash-object)$/;
const LONG_VALUED = /^--(?:regexp|expression|file|glob|iglob|include|exclude(?:-dir)?|directory|target-directory)$/;
const LEAVES_OUT = /^(?:--exclude(?:-dir)?|--ignore(?:-pattern)?|-x)$/;

type Option = { name: string; value?: Word };

function split(args: Word[], valued = ''): { options: Option[]; operands: Word[] } {
  const [options, operands, rest] = [[] as Option[], [] as Word[], args.toReversed()];
  for (let word = rest.pop(); word; word = rest.pop()) {
    const text = textOf(word) ?? '';
    const [, long, attached] = /^(--[^=]+)(?:=(.*))?$/s.exec(text) ?? [];
    if (text === '--') return { options, operands: operands.concat(rest.reverse()) };
    if (long !== undefined) {
      const value = attached === undefined ? LONG_VALUED.test(long) && rest.pop() : known(attached);
      options.push({ name: long, value: value || undefined });
    } else if (/^-./.test(text)) {
      const letters = [...text.slice(1)];
      const at = letters.findIndex((letter) => valued.includes(letter));
      for (const letter of at < 0 ? letters : letters.slice(0, at)) options.push({ name: `-${letter}` });
      const tail = letters.slice(at + 1).join('');
      if (at >= 0) options.push({ name: `-${letters[at]}`, value: tail ? known(tail) : rest.pop() });
    } else operands.push(word);
  }
  return { options, operands };
}

function readsOfReader({ program, args, cwd, stdin }: ProgramCall, reader: Reader, world: World): Reads {
  const first = textOf(args[0]) ?? '-';
  const words = program === 'tar' && !first.startsWith('-') ? [known(`-${first}`), ...args.slice(1)] : args;
  const { options, operands } = split(words, reader.valued);
  const has = (name: RegExp): boolean => options.some((option) => name.test(option.name));
  const values = (name: RegExp): string[] =>
    options.flatMap((option) => (name.test(option.name) ? (textOf(option.value) ?? []) : []));
  const isIdle = program === 'tar' ? has(/^(?:-[xt]|--extract|--list)$/) : has(/^--(?:files|version|help)$/);
  if (isIdle) return { files: [], named: [], sweeps: [] };

  if (reader.hasPattern && !has(/^(?:-[ef]|--(?:regexp|expression|file))$/)) operands.shift();
  if (reader.hasTarget && !has(program === 'cp' ? /^(?:-t|--target-directory)$/ : /^$/)) operands.pop();
  const [moved] = program === 'tar' ? values(/^(?:-C|--directory)$/) : [];
  const from = moved === undefined ? cwd : absolute(moved, cwd);
  const files = operands.map((word) => (word.known && moved ? known(absolute(word.text, from) ?? word.text) : word));
  const { recurses } = reader;
  const paths = files.flatMap((word) => (word.known ? (absolute(word.text, cwd) ?? []) : []));
  const goesDown = recurses === true || (recurses && (has(recurses) || values(/^-d$/).includes('recurse')));
  if (!goesDown) return { files, named: [], sweeps: [] };

  const isUnplaced = files.every((word) => word.known) && !paths.some((path) => world.stat(path));
  const searchesHere = reader.hasPattern && isUnplaced && (program !== 'rg' || stdin.from === 'inherited');
  const folders = searchesHere && cwd ? [cwd] : paths.filter((path) => world.stat(path)?.kind === 'folder');
  const lifted = options.filter(({ name }) => name === '-u' || name === '--unrestricted').length;
  const filters = {
    globs: options.flatMap(({ name, value }) => {
      if (!value?.known) return [];
      return LEAVES_OUT.test(name) ? `!${value.text}` : /^(?:-g|--i?glob|--include)$/.test(name) ? value.text : [];
    }),
    takesTheRest: !reader.hasPattern,
    skipsHidden: program === 'rg' && lifted < 2 && !has(/^(?:-\.|--hidden)$/),
    skipsIgnored: program === 'rg' ? lifted < 1 && !has(/^--no-ignore(?:-vcs)?$/) : has(/^--ignore-files$/),
  };
  return { files, named: [], sweeps: folders.map((folder) => ({ folder, ...filters })) };
}

/** A build sends its context to the engine, but for what `.dockerignore` lists. */
function buildContexts(words: string[], cwd: string | undefined, world: World): Sweep[] {
  const folders = words.flatMap((word) => absolute(word, cwd) ?? []);
  return folders
    .filter((folder) => world.stat(folder)?.kind === 'folder')
    .map((folder) => {
      const lines = world.readText(join(folder, '.dockerignore'))?.match(/^[^#\s].*/gm) ?? [];
      const globs = lines.map((line) => `!${line.trim()}`.replace(/^!!/, ''));
      return { folder, globs, takesTheRest: true };
    });
}

export function readsOf(call: ProgramCall, world: World): Reads {
  const { program, args, cwd } = call;
  const reader = READERS.get(program);
  if (reader) return readsOfReader(call, reader, world);
  const words = args.flatMap((word) => textOf(word) ?? []);
  if (program === 'git' && words.includes('grep')) {
    const { files, sweeps } = readsOfReader(
      { ...call, args: args.slice(args.findIndex((word) => textOf(word) === 'grep') + 1) },
      { ...GREP, recurses: true },
      world,
    );
    return { files, named: [], sweeps: sweeps.map((sweep) => ({ ...sweep, skipsIgnored: true })) };
  }
  const isFree = program === 'git' ? !words.some((word) => GIT_READS.test(word)) : OPENS_NOTHING.has(program);
  const given = isFree
    ? []
    : words.filter((word, at) => !LEAVES_OUT.test(words[at - 1] ?? '') && !/^--(?:exclude|ignore)/.test(word));
  const verb = /^(?:docker|podman)$/.test(program) ? words.findIndex((word) => word === 'build' || word === 'cp') : -1;
  const sent = words[verb] === 'cp' ? words.slice(verb + 1, -1) : words.slice(verb + 1);
  return {
    files: program === 'dd' ? given.flatMap((word) => (word.startsWith('if=') ? known(word.slice(3)) : [])) : [],
    // As in `--env-file=.env`, `-d @.env` and `file:///app/.env`.
    named:
      program === 'dd' ? [] : given.flatMap((word) => [word, word.replace(/^(?:[\w-]+=)?(?:[@<]|file:\/\/)?/, '')]),
    sweeps:
      verb < 0
        ? []
        : buildContexts(sent, cwd, world).map((sweep) => (words[verb] === 'cp' ? { ...sweep, globs: [] } : sweep)),
  };
}
