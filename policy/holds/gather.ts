// Turns the parts of a name into the commands, paths, hosts and tools that they stand for.
import { maskSecrets } from '../../platform/pure/secrets/mask.ts';
import { compilePath } from '../effects/held-paths.ts';
import { parseHeldHost } from '../effects/hosts.ts';
import { readBareSql } from '../programs/sql/session.ts';
import { CommandCompiler } from './compile-command.ts';
import { isSql, type NamedSpec, type Setting } from './read-name.ts';
import { type HeldThings, HoldError } from './stored-hold.ts';

const EXAMPLES = {
  command: 'git push origin main',
  path: 'config/prod.yml',
  host: 'example.com:443',
  tool: 'WebFetch',
  read: '.env',
};

/** What a name holds, before it is described. `free` are the steps of its line that stay free. */
export type Gathered = HeldThings & Pick<CommandCompiler, 'lines' | 'named' | 'steps'> & { free: string[] };

/** Undefined if the work finds that its text is no hold. */
export function unlessRefused<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof HoldError) return undefined;
    throw error;
  }
}

export function gather(specs: NamedSpec[], setting: Setting): Gathered {
  const { origin, world } = setting;
  const compiler = new CommandCompiler(setting);
  const { commands, paths, lines, named, steps } = compiler;
  const all: Gathered = { commands, paths, lines, named, steps, hosts: [], tools: [], free: [] };
  for (const { kind, value, line, widens } of specs) {
    const name = value.trim();
    if (name === '') throw new HoldError(`the hold is empty; give a ${kind}, such as \`${EXAMPLES[kind]}\``);
    if (kind === 'tool' && /\s/.test(name))
      throw new HoldError(`a tool's name has no spaces; give one name, such as ${EXAMPLES.tool}`);
    if (line) lines.push(line);
    else if (kind === 'host') all.hosts.push(parseHeldHost(name));
    else if (kind === 'tool') all.tools.push(name);
    else if (kind !== 'command') paths.push(...compilePath(kind === 'read' ? kind : 'change', value, origin, world));
    else if (isSql(value))
      commands.push({ text: maskSecrets(value), name: 'psql', words: [value], actions: readBareSql(value, world) });
    else if (!widens) all.free.push(...compiler.compile(value));
    // A host's pattern holds its own lines, even if the spelling that would widen it is no command.
    else if (specs.some((each) => each.line)) unlessRefused(() => compiler.compile(value, true));
    else compiler.compile(value, true);
  }
  return all;
}
