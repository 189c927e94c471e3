// Inline code is not understood, so code that has the name of a held step, path or host is doubt.
// The gate sees a change to a file, a connection and a new process. It does not see a task that the code runs itself.

import { basename } from 'node:path';
import type { Word } from '../../parser/types.ts';
import { absolute, destination } from '../locations.ts';
import type { World } from '../types.ts';
import { type Held, programOf } from './command-index.ts';
import { doubtAbout, type Finding, ONLY_NAMED } from './finding.ts';
import { consoleOf, FRAMEWORKS, type Framework } from './frameworks.ts';
import { STARTS_PROGRAMS } from './held-words.ts';
import { isInterpreter, scriptRunBy } from './interpreters.ts';
import { hostsNamedIn } from './named-hosts.ts';
import { isText } from './program-files.ts';
import { isOnOtherFiles, type Run } from './runs.ts';
import type { TriedCommand } from './visit.ts';

interface Code {
  text: string;
  /** The words that the code may take as its arguments. */
  args: Word[];
  /** Set when a framework's console runs it. */
  framework?: Framework;
  /** Whether it comes on standard input, which no exec shows. */
  isFed: boolean;
}

const LITERAL = /"([^"\n]{1,4096})"|'([^'\n]{1,4096})'|`([^`\n]{1,4096})`|\bq[qw]?[({]([^)}\n]{1,4096})/g;
const PLAIN_STRING = String.raw`(?:"[^"\n|>$#]{0,4096}"|'[^'\n|>]{0,4096}')`;
const READERS = String.raw`print|puts|echo|console\.log|(?:readFile|readdir|stat|exists)(?:Sync)?|File\.(?:read\w*|exist\?)|load_file|file_get_contents|file_exists|listdir|isfile|isdir|getsize|read_csv`;
/** A string that is plainly only printed, or that names a file which is only read. */
const ONLY_READ = new RegExp(
  [
    String.raw`\b(?:${READERS})[ (]{1,4}${PLAIN_STRING}`,
    String.raw`(?<!Path\.)\bopen\(${PLAIN_STRING}(?=\)|, ?(?:encoding=|["']r[bt]?["']))`,
    String.raw`\bPath\(${PLAIN_STRING}\)\.(?:read_|exists|stat|is_)`,
  ].join('|'),
  'g',
);
const CHANGES_FILES = /unlink|remove|\brm|rename|truncate|put_contents|writeFile|write_(?:text|bytes)|["'][wa>]b?["']/;
const LOADED_MODULE = /\b(?:import|from|require|use)[ (]{1,4}["']?([\w-]+)/g;

/** With an unknown part, the word as it was written is the best that there is. */
function codeIn(word: Word): string {
  return word.known ? word.text : word.source.replace(/^[\w=-]*"(.*)"$/s, '$1').replaceAll('\\"', '"');
}

function codeOf({ names, call }: Run, world: World): Code | undefined {
  const input = call.stdin.from === 'text' ? [call.stdin.text] : [];
  const framework = consoleOf(names, call)?.framework;
  if (framework)
    return { text: [...call.args, ...input].map(codeIn).join('\n'), args: [], framework, isFed: input.length > 0 };
  const program = names.find(isInterpreter);
  if (program === undefined) return undefined;
  const script = scriptRunBy({ ...call, program }, world);
  if (script?.file?.known || script?.module !== undefined) return undefined;
  const own = script ? call.args.filter((word) => !script.args.includes(word)) : call.args.filter((w) => !w.known);
  const isFed = input.some((word) => !word.known || word.text === script?.text);
  const words = [...own, ...(isFed ? input : [])];
  const text = [...new Set([script?.text ?? [], words.map(codeIn)].flat())].join('\n');
  return { text, args: script?.args ?? [], isFed };
}

function pathFindings({ text, args }: Code, literals: string[], { run, set, world }: TriedCommand): Finding[] {
  if (set.paths.roots.length === 0) return [];
  const given = CHANGES_FILES.test(text) ? args.map(codeIn) : [];
  const names = new Set([...literals, ...literals.flatMap((literal) => literal.split(/[\s<>]+/)), ...given]);
  // A path may be put together from its parts, or follow a folder that the code works out.
  const lastParts = new Set([...names].map((name) => name.replace(/^\.?\//, '')));
  const byParts = set.paths.roots.filter(
    (root) =>
      lastParts.has(basename(root)) || [...lastParts].some((end) => end.includes('/') && root.endsWith(`/${end}`)),
  );
  const byPath = [...names].flatMap((name) => {
    const path = /\w/.test(name) && /^[^\0]{1,255}$/.test(name) ? absolute(name, run.call.cwd) : undefined;
    return path !== undefined && (/\w[./]\w|^\.\w/.test(name) || world.lstat(path)) ? destination(path, world) : [];
  });
  const deep = CHANGES_FILES.test(text);
  return [...new Set([...byPath, ...byParts])].flatMap((path) => {
    const [hit] = (['write', 'delete'] as const).flatMap((operation) => set.paths.hits({ operation, path, deep }));
    return doubtAbout(hit?.holdId, `its code names ${path}, and may change it`, ONLY_NAMED);
  });
}

/** Whether the code has `name` whole. `migrate:status` only looks, so it is not `migrate`. */
function has(text: string, name: string): boolean {
  return text.includes(name) && new RegExp(`(?<![\\w-])${name.replace(/\W/g, '\\$&')}(?![\\w-]|:status)`).test(text);
}

/** How the code may do the held step: by itself, in a new process, or not at all by anything that it names. */
function wayTo(held: Held, code: Code, modules: string[], world: World): 'itself' | 'process' | undefined {
  const { text } = code;
  const programs = [programOf(held), ...(held.aliases ?? [])];
  if (programs.some(isInterpreter)) return undefined;
  const task = held.words.find((word) => /^\w[\w:.-]*$/.test(word));
  if (task !== undefined && has(text, task)) {
    const framework = FRAMEWORKS.find((each) => programs.some((name) => each.programs.includes(name)));
    if (framework?.callsTask.test(text)) return 'itself';
    if (framework && framework === code.framework) return STARTS_PROGRAMS.test(text) ? 'process' : 'itself';
    // A library that is named after a compiled program, as `git` is, mostly starts that program.
    if (!framework && programs.some((name) => modules.includes(name)))
      return held.file && !isText(held.file.path, world) ? 'process' : 'itself';
  }
  if (!programs.some((name) => has(text, name)) || !held.words.every((word) => has(text, word))) return undefined;
  const isLoadable = held.name === undefined && code.framework !== undefined;
  return isLoadable && !STARTS_PROGRAMS.test(text) ? 'itself' : 'process';
}

export function namedInCode(tried: TriedCommand): Finding[] {
  const { invocation, run, set, world } = tried;
  const code = codeOf(run, world);
  if (!code) return [];
  if (!/\b(?:exec|eval)\(/.test(code.text)) code.text = code.text.replace(ONLY_READ, '');
  const modules = [...code.text.matchAll(LOADED_MODULE)].flatMap(([, name]) => name ?? []);
  const steps = set.commands.all.flatMap((held) => {
    const way = held.on === undefined ? wayTo(held, code, modules, world) : undefined;
    if (!way) return [];
    const why = `its code names \`${[programOf(held), ...held.words].join(' ')}\`, and may run it`;
    const seenBy = way === 'itself' && code.isFed ? 'nothing' : undefined;
    return doubtAbout(held.holdId, why, { step: held.step, seenBy, isUnfounded: way === 'process' });
  });
  if (isOnOtherFiles(invocation)) return steps;
  const literals = [...code.text.matchAll(LITERAL)].map((found) => found.slice(1).join(''));
  return [...steps, ...pathFindings(code, literals, tried), ...hostsNamedIn(literals, 'its code', tried)];
}
